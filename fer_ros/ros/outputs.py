"""The node's own topics. A message that nobody listens to is not built."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from fer_ros.display.drawing import annotate
from fer_ros.frames.cdr import Frame
from fer_ros.labels import NO_CAMERA
from fer_ros.messages.images import compressed_image, raw_image
from fer_ros.messages.markers import marker_array, marker_frame, view_transform
from fer_ros.messages.results import TOPICS, Results
from fer_ros.ros.launch_arguments import view_frame
from fer_ros.ros.publishers import advertise, missing_package

DEPTH, EVENT_DEPTH = 10, 1000
WORD_TOPICS = ("expression", "addressee")


class Outputs:
    """Publishes whatever `results` holds at the time."""

    def __init__(self, node: Node, results: Results) -> None:
        self._results = results
        topics = TOPICS
        if missing := missing_package("vision_msgs"):
            node.get_logger().warning(f"Results other than ~/expression need {missing}")
            topics = {"expression": TOPICS["expression"]}
        self._publishers = {
            topic: advertise(node, kind, f"~/{topic}", EVENT_DEPTH if topic == "events" else DEPTH)
            for topic, kind in topics.items()
        }
        self._raw = advertise(node, "sensor_msgs/Image", "~/debug_image", 1)
        self._jpeg = advertise(node, "sensor_msgs/CompressedImage", "~/debug_image/compressed", 1)
        self._markers = None
        if missing := missing_package("visualization_msgs", "tf2_msgs"):
            node.get_logger().warning(f"~/markers needs {missing}")
        else:
            self._markers = Markers(node, results)

    def publish(self, frame: Frame | None) -> None:
        """Everything about a frame, or without one about the end of the stream."""
        for topic in self._publishers:
            if topic != "events" or self._results.seen.events:
                self._send(topic)
        if self._markers is not None:
            self._markers.publish()
        if frame is not None:
            self._draw(frame)

    def repeat_word(self) -> None:
        """The one word and its stamped twin, for the time between frames."""
        for topic in WORD_TOPICS:
            if topic in self._publishers:
                self._send(topic)

    def _send(self, topic: str) -> None:
        publisher = self._publishers[topic]
        if publisher.get_subscription_count():
            for message in self._results.messages(topic):
                publisher.publish(message)

    def _draw(self, frame: Frame) -> None:
        picture = None
        for publisher, encode in (self._raw, raw_image), (self._jpeg, compressed_image):
            if publisher.get_subscription_count():
                if picture is None:
                    picture = annotate(frame.bgr(), self._results.seen)
                publisher.publish(encode(self._results.header, picture))


class Markers:
    """The markers and, once someone watches them, a TF frame to watch them in.

    That frame has the same name for any camera, so one RViz2 configuration fits all of them.
    """

    def __init__(self, node: Node, results: Results) -> None:
        self._node, self._results = node, results
        self._markers = advertise(node, "visualization_msgs/MarkerArray", "~/markers", 1)
        self._static_tf: Any = None
        self._parent_frame = ""

    def publish(self) -> None:
        if not self._markers.get_subscription_count():
            return
        if self._results.seen.expression != NO_CAMERA:
            self._place_view_frame()
        self._markers.publish(marker_array(self._results))

    def _place_view_frame(self) -> None:
        if self._static_tf is None:
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._static_tf = advertise(self._node, "tf2_msgs/TFMessage", "/tf_static", latched)
        if self._parent_frame != marker_frame(self._results):
            self._parent_frame = marker_frame(self._results)
            name = view_frame(self._node.get_namespace())
            self._static_tf.publish(view_transform(self._results, name))
