"""What the tests of the leaves share: a clock that they set, and the node's messages by hand."""

import queue

import pytest
from graph import FakeCamera
from py_trees.behaviours import Success
from py_trees.trees import BehaviourTree
from rclpy.serialization import serialize_message
from scenes import SECOND
from std_msgs.msg import Header

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.listener import Listener

STEP_SECONDS = 0.1


class Clock:
    """Stands in for the wall's clock in every leaf, so that a busy machine changes nothing."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr(Listener, "now", staticmethod(lambda: self.now))


def tick(leaf):
    leaf.tick_once()
    return leaf.status.name


def detection(face_id, scores, position=(0.0, 0.0, 1.0)):
    """`scores` is a word, or scores by name."""
    from vision_msgs.msg import Detection2D, ObjectHypothesis, ObjectHypothesisWithPose

    scores = {scores: 1.0} if isinstance(scores, str) else scores
    results = [
        ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id=name, score=float(score)))
        for name, score in scores.items()
    ]
    point = results[0].pose.pose.position
    point.x, point.y, point.z = position
    return Detection2D(header=Header(frame_id="optical"), id=face_id, results=results)


def detections(**faces):
    from vision_msgs.msg import Detection2DArray

    return Detection2DArray(detections=[detection(*face) for face in faces.items()])


def as_heard(message):
    return Detections(serialize_message(message), type(message))


class Probe(Listener):
    """Set up after a tree, it hears each message after the tree's leaves have."""

    def __init__(self, node, **kinds):
        super().__init__("Probe", "fer/expression")
        self._kinds, self.heard = kinds, {topic: queue.Queue() for topic in kinds}
        self.setup(node=node)

    def update(self):
        raise NotImplementedError("a probe is never ticked")

    def subscribe(self):
        for topic, kind in self._kinds.items():
            self.listen(kind, self.beside(topic), self.heard[topic].put)


class Studio:
    """The real node and a tree, stepped frame by frame on one clock."""

    def __init__(self, graph, monkeypatch):
        self.graph, self.clock = graph, Clock(monkeypatch)
        self._camera = FakeCamera(graph).connected()
        self.addressee, self.faces = "", []
        self.start(BehaviourTree(Success("Nothing yet")))

    def start(self, tree):
        self._tree = tree
        tree.setup(node=self.graph.node)
        kinds = {"addressee": "Detection2D", "faces": "Detection2DArray"}
        self._probe = Probe(self.graph.node, actions="Detection2DArray", **kinds)
        topics = [self.graph.node.resolve_topic_name(f"fer/{name}") for name in self._probe.heard]
        self.graph.until(lambda: all(self.graph.node.count_subscribers(each) for each in topics))

    def show(self, picture):
        self.clock.now += STEP_SECONDS
        message = self._camera.message(picture, round((1000 + self.clock.now) * SECOND))
        self._camera.publisher.publish(message)
        last = {
            topic: self._answer(heard, message.header) for topic, heard in self._probe.heard.items()
        }
        self.addressee = last["addressee"].id
        self.faces = [face.id for face in last["faces"].detections]
        self._tree.tick()

    def show_until(self, picture, condition, seconds=30):
        for _ in range(round(seconds / STEP_SECONDS)):
            self.show(picture)
            if condition():
                return
        pytest.fail("it did not happen")

    def show_for(self, picture, seconds):
        for _ in range(round(seconds / STEP_SECONDS)):
            self.show(picture)

    def _answer(self, heard, header):
        while True:
            self.graph.until(lambda: not heard.empty())
            answer = heard.get().message
            if answer.header.stamp == header.stamp:
                return answer
