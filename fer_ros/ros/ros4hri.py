"""REP-155's face topics and TF frames."""

from __future__ import annotations

import functools
from typing import Any

from rclpy.node import Node

from fer_ros.frames.cdr import Frame
from fer_ros.labels import LEFT
from fer_ros.messages.results import Results
from fer_ros.messages.ros4hri import FACE_TOPICS, FaceMessages, face_frames, ids_list
from fer_ros.ros.publishers import advertise


class Ros4hri:
    """Publishes `results` below `namespace`. A face's topics exist for the length of its visit."""

    def __init__(self, node: Node, results: Results, namespace: str) -> None:
        self._node, self._results, self.namespace = node, results, namespace
        self._tracked = advertise(node, "hri_msgs/IdsList", f"{namespace}/faces/tracked", 10)
        self._tf = advertise(node, "tf2_msgs/TFMessage", "/tf", 100)
        self._publishers: dict[int, dict[str, Any]] = {}

    def publish(self, frame: Frame | None, shape: tuple[int, ...]) -> None:
        """Publish the latest results, which are of this frame with this height and width."""
        results = self._results
        header, faces = results.header, results.seen.faces
        for face in faces:
            if face.id not in self._publishers:
                self._advertise(face.id)
        if self._tracked.get_subscription_count():
            self._tracked.publish(ids_list(header, [results.face_id(face.id) for face in faces]))
        if frame is not None:
            colours = functools.cache(frame.bgr)
            for face in faces:
                messages = FaceMessages(header, face, shape, colours)
                for topic, publisher in self._publishers[face.id].items():
                    if publisher.get_subscription_count():
                        publisher.publish(getattr(messages, topic)())
        # TF has no covariance that could mark a position as approximate.
        calibrated = results.camera is not None and not results.camera.approximate
        if calibrated and faces and header.frame_id and self._tf.get_subscription_count():
            self._tf.publish(face_frames(results))
        for event in results.seen.events:
            if event.kind == LEFT:
                self._withdraw(event.face.id)

    def close(self) -> None:
        """Say that nobody is tracked, and take all topics away."""
        self._tracked.publish(ids_list(self._results.header, []))
        for number in [*self._publishers]:
            self._withdraw(number)
        self._node.destroy_publisher(self._tracked)
        self._node.destroy_publisher(self._tf)

    def _advertise(self, number: int) -> None:
        prefix = f"{self.namespace}/faces/{self._results.face_id(number)}"
        self._publishers[number] = {
            topic: advertise(self._node, kind, f"{prefix}/{topic}", 1)
            for topic, kind in FACE_TOPICS.items()
        }

    def _withdraw(self, number: int) -> None:
        for publisher in self._publishers.pop(number, {}).values():
            self._node.destroy_publisher(publisher)
