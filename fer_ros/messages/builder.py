"""Observations as messages, in rclpy's classes for the node or in rosbags' for a result bag."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from fer_ros.faces.location import Intrinsics, Location, locate
from fer_ros.labels import RESERVED
from fer_ros.observation import Box, Event, Face, Observation

_NO_COVARIANCE = np.zeros(36)
_NOWHERE = Location((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))


class Messages:
    """`types` gives the class for a name such as `std_msgs/Header`; ids start with `id_prefix`."""

    def __init__(self, types: Callable[[str], Any], id_prefix: str) -> None:
        self._types, self._id_prefix = types, id_prefix
        self._nowhere = functools.cache(lambda: self._pose(_NOWHERE))
        self._confidence = 0.0  # of the addressee, when last in view

    def face_id(self, face: Face) -> str:
        return f"{self._id_prefix}{face.id}"

    def face_number(self, face_id: str) -> int | None:
        """The recognizer's number in a published id; None if the id is not one of this run."""
        match = re.fullmatch(rf"{self._id_prefix}([1-9][0-9]{{0,17}})", face_id)
        return int(match[1]) if match else None

    def header(self, stamp_ns: int, frame_id: str) -> Any:
        seconds, nanoseconds = divmod(stamp_ns, 10**9)
        stamp = self._types("builtin_interfaces/Time")(sec=seconds, nanosec=nanoseconds)
        return self._types("std_msgs/Header")(stamp=stamp, frame_id=frame_id)

    def faces(self, header: Any, seen: Observation, camera: Intrinsics | None) -> Any:
        detections = [
            self._detection(header, face, face.expression, face.confidence, camera)
            for face in seen.faces
        ]
        return self._types("vision_msgs/Detection2DArray")(header=header, detections=detections)

    def addressee(self, header: Any, seen: Observation, camera: Intrinsics | None) -> Any:
        if face := seen.addressee:
            self._confidence = face.confidence
            return self._detection(header, face, face.expression, face.confidence, camera)
        score = 0.0 if seen.expression in RESERVED else self._confidence
        face_id = "" if seen.addressee_id is None else f"{self._id_prefix}{seen.addressee_id}"
        results = [self._result(seen.expression, score, self._nowhere())]
        return self._boxed(header, results, Box(0.0, 0.0, 0.0, 0.0), face_id)

    def actions(self, header: Any, seen: Observation) -> Any:
        detections = []
        for face in seen.faces:
            scores = {**face.actions, "speaking": face.speaking, "attentive": face.attentive}
            results = [self._result(name, float(s), self._nowhere()) for name, s in scores.items()]
            detections.append(self._boxed(header, results, face.box, self.face_id(face)))
        return self._types("vision_msgs/Detection2DArray")(header=header, detections=detections)

    def event(self, header: Any, event: Event, camera: Intrinsics | None) -> Any:
        face = event.face
        score = face.confidence if event.word == face.expression else face.score
        return self._detection(header, face, event.word, score, camera)

    def _detection(
        self, header: Any, face: Face, word: str, score: float, camera: Intrinsics | None
    ) -> Any:
        nowhere = self._nowhere()
        ranked = sorted(face.probabilities.items(), key=lambda item: -item[1])
        results = [self._result(word, score, self._pose(locate(face, camera)))]
        results += [self._result(label, p, nowhere) for label, p in ranked if label != word]
        return self._boxed(header, results, face.box, self.face_id(face))

    def _boxed(self, header: Any, results: list[Any], box: Box, face_id: str) -> Any:
        types = self._types
        x, y, width, height = box
        middle = types("vision_msgs/Point2D")(x=x + width / 2, y=y + height / 2)
        centre = types("vision_msgs/Pose2D")(position=middle, theta=0.0)
        bbox = types("vision_msgs/BoundingBox2D")(center=centre, size_x=width, size_y=height)
        return types("vision_msgs/Detection2D")(
            header=header, results=results, bbox=bbox, id=face_id
        )

    def _result(self, word: str, score: float, pose: Any) -> Any:
        hypothesis = self._types("vision_msgs/ObjectHypothesis")(class_id=word, score=score)
        return self._types("vision_msgs/ObjectHypothesisWithPose")(hypothesis=hypothesis, pose=pose)

    def _pose(self, location: Location) -> Any:
        (x, y, z), (qx, qy, qz, qw) = location
        pose = self._types("geometry_msgs/Pose")(
            position=self._types("geometry_msgs/Point")(x=x, y=y, z=z),
            orientation=self._types("geometry_msgs/Quaternion")(x=qx, y=qy, z=qz, w=qw),
        )
        return self._types("geometry_msgs/PoseWithCovariance")(pose=pose, covariance=_NO_COVARIANCE)
