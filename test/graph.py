"""Real nodes over real DDS, in a namespace of their own, spun by the test itself."""

import time
import uuid

import cv2
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from scenes import SECOND
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

from fer_ros.ros.images import image_message
from fer_ros.ros.node import FerNode

PATIENCE_SECONDS = 20


class Graph:
    def __init__(self):
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.executor, self.nodes = SingleThreadedExecutor(), []
        self.node = self.add(Node, "tester")

    def add(self, kind, *arguments, namespace="", **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = kind(*arguments, namespace=self.namespace + namespace, parameter_overrides=overrides)
        self.executor.add_node(node)
        self.nodes.append(node)
        return node

    def fer(self, *arguments, **parameters):
        """Unless a test is about it, a slow machine must not pass for a dead camera."""
        return self.add(FerNode, arguments, **{"camera_timeout": 60.0, **parameters})

    def listen(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 1000)
        self.until(lambda: self.node.count_publishers(self.node.resolve_topic_name(topic)))
        self.wait(0.05)
        return heard

    def words(self, topic="fer/expression"):
        heard = []
        self.node.create_subscription(String, topic, lambda m: heard.append(m.data), 1000)
        return heard

    def until(self, condition, each=lambda: None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            assert time.monotonic() < deadline, "it did not happen"
            each()
            self.executor.spin_once(timeout_sec=0.01)
        return result

    def wait(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def status(self, condition, each=lambda: None):
        """The next diagnostic of this namespace whose message or values meet the condition."""
        from diagnostic_msgs.msg import DiagnosticArray

        reports = []

        def hear(array):
            for status in array.status:
                values = {pair.key: pair.value for pair in status.values}
                report = {"message": status.message, "level": ord(status.level), **values}
                if f"/{status.name}".startswith(self.namespace) and condition(report):
                    reports.append(report)

        subscription = self.node.create_subscription(DiagnosticArray, "/diagnostics", hear, 10)
        self.until(lambda: reports, each)
        self.node.destroy_subscription(subscription)
        return reports[0]

    def close(self):
        self.executor.shutdown()
        for node in self.nodes:
            node.destroy_node()


class FakeCamera:
    """A publisher whose stamps follow the wall's time, unless it is given others."""

    def __init__(self, graph, topic="image", reliable=True, compressed=False):
        self._graph, self._compressed = graph, compressed
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self.publisher = graph.node.create_publisher(
            CompressedImage if compressed else Image, topic, QoSProfile(depth=5, reliability=policy)
        )

    def connected(self):
        """Once the node has settled on this publisher's reliability."""
        node, topic = self._graph.node, self.publisher.topic_name
        wanted = self.publisher.qos_profile.reliability
        self._graph.until(
            lambda: (
                self.publisher.get_subscription_count()
                and any(
                    i.qos_profile.reliability == wanted
                    for i in node.get_subscriptions_info_by_topic(topic)
                )
            )
        )
        self._graph.wait(0.1)
        return self

    def message(self, bgr, stamp_ns=None):
        header = Header(frame_id="optical")
        stamp_ns = time.time_ns() if stamp_ns is None else stamp_ns
        header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, SECOND)
        if not self._compressed:
            return image_message(header, bgr)
        return CompressedImage(
            header=header, format="jpeg", data=cv2.imencode(".jpg", bgr)[1].tobytes()
        )

    def send(self, bgr, stamp_ns=None):
        self.publisher.publish(self.message(bgr, stamp_ns))
        self._graph.wait(0.03)

    def show(self, bgr, until, stamp_ns=None):
        return self._graph.until(until, lambda: self.send(bgr, stamp_ns))

    def unplug(self):
        self._graph.node.destroy_publisher(self.publisher)


def publish_calibration(graph, topic="camera_info", width=640, height=480, focal=550.0):
    from rclpy.qos import DurabilityPolicy

    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    k = [focal, 0.0, width / 2, 0.0, focal, height / 2, 0.0, 0.0, 1.0]
    graph.node.create_publisher(CameraInfo, topic, latched).publish(
        CameraInfo(width=width, height=height, k=k)
    )
