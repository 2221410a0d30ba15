"""The messages of the node's own topics, for the node and for result bags alike."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from operator import itemgetter

from fer_ros.faces.location import Intrinsics, Location, locate, position_covariance
from fer_ros.labels import NO_CAMERA, RESERVED
from fer_ros.messages.cdr import Header, Message, aligned_text, headed
from fer_ros.observation import Box, Event, Face, Observation

# Each topic's type. `Results.messages` gives what a frame puts on it.
TOPICS = {
    "expression": "std_msgs/String",
    "addressee": "vision_msgs/Detection2D",
    "faces": "vision_msgs/Detection2DArray",
    "actions": "vision_msgs/Detection2DArray",
    "events": "vision_msgs/Detection2D",
}

# A geometry_msgs/PoseWithCovariance. Of the 6 x 6 covariance, only the position's 3 x 3 is given.
_POSE = struct.Struct("<7d 3d24x 3d24x 3d24x 144x")
_NO_COVARIANCE = (0.0,) * 9
_NOWHERE = _POSE.pack(0, 0, 0, 0, 0, 0, 1, *_NO_COVARIANCE)
_SCORE = struct.Struct("<d")
_NO_BOX = Box(0.0, 0.0, 0.0, 0.0)

Score = tuple[str, float]


class Results:
    """The latest observation of a stream, as messages in CDR. Face ids start with `id_prefix`."""

    def __init__(self, id_prefix: str) -> None:
        self._id_prefix = id_prefix
        self._addressee_confidence = 0.0  # when they were last in view
        self.update(Header(0, ""), Observation(0, [], [], None, NO_CAMERA), None)

    def update(self, header: Header, seen: Observation, camera: Intrinsics | None) -> None:
        """Go on to the next frame. Without a `camera`, positions are zero."""
        self.header, self.seen, self.camera = header, seen, camera
        self._locations: dict[Face, Location] = {}
        if seen.addressee:
            self._addressee_confidence = seen.addressee.confidence

    def face_id(self, number: int) -> str:
        """The id under which the recognizer's face of this number is published."""
        return f"{self._id_prefix}{number}"

    def face_number(self, face_id: str) -> int | None:
        """The recognizer's number in a published id; None if the id is not one of this stream."""
        match = re.fullmatch(rf"{self._id_prefix}([1-9][0-9]{{0,17}})", face_id)
        return int(match[1]) if match else None

    def location(self, face: Face) -> Location:
        """Where the head is. It is worked out once, however many topics carry it."""
        if face not in self._locations:
            self._locations[face] = locate(face, self.camera)
        return self._locations[face]

    def messages(self, topic: str) -> list[bytes]:
        """What this frame puts on one of TOPICS: one message, or one for each event."""
        if topic == "events":
            return [self._event(event) for event in self.seen.events]
        builders = {
            "expression": self._expression,
            "addressee": self._addressee,
            "faces": self._faces,
            "actions": self._actions,
        }
        return [builders[topic]()]

    def _expression(self) -> bytes:
        message = Message()
        message.text(self.seen.expression)
        return bytes(message)

    def _addressee(self) -> bytes:
        message, seen = Message(), self.seen
        if seen.addressee:
            self._add_face(message, seen.addressee, (seen.expression, seen.addressee.confidence))
        else:
            # No old pose under a new stamp: a head that turned by it would never stop turning.
            score = 0.0 if seen.expression in RESERVED else self._addressee_confidence
            face_id = "" if seen.addressee_id is None else self.face_id(seen.addressee_id)
            self._add_detection(message, [(seen.expression, score)], _NOWHERE, _NO_BOX, face_id)
        return bytes(message)

    def _faces(self) -> bytes:
        message = headed(self.header)
        message.integers(len(self.seen.faces))
        for face in self.seen.faces:
            self._add_face(message, face, (face.expression, face.confidence))
        return bytes(message)

    def _actions(self) -> bytes:
        message = headed(self.header)
        message.integers(len(self.seen.faces))
        for face in self.seen.faces:
            states = ("speaking", face.speaking), ("attentive", face.attentive)
            scores = [*face.actions.items(), *states]
            self._add_detection(message, scores, _NOWHERE, face.box, self.face_id(face.id))
        return bytes(message)

    def _event(self, event: Event) -> bytes:
        message, face = Message(), event.face
        score = face.confidence if event.word == face.expression else face.score
        self._add_face(message, face, (event.word, score))
        return bytes(message)

    def _add_face(self, message: Message, face: Face, first: Score) -> None:
        others = [score for score in face.probabilities.items() if score[0] != first[0]]
        others.sort(key=itemgetter(1), reverse=True)
        position, orientation = self.location(face)
        covariance: Iterable[float] = _NO_COVARIANCE
        if self.camera and self.camera.approximate:
            covariance = position_covariance(position)
        pose = _POSE.pack(*position, *orientation, *covariance)
        self._add_detection(message, [first, *others], pose, face.box, self.face_id(face.id))

    def _add_detection(
        self, message: Message, scores: list[Score], first_pose: bytes, box: Box, face_id: str
    ) -> None:
        """A vision_msgs/Detection2D. Only its first result has a pose."""
        message.header(self.header)
        message.integers(len(scores))
        (name, score), *others = scores
        message.text(name)
        # Each result ends on a multiple of eight bytes, so the others need no aligning.
        rest = [aligned_text(label) + _SCORE.pack(value) + _NOWHERE for label, value in others]
        message.add(b"".join([_SCORE.pack(score), first_pose, *rest]), 8)
        x, y, width, height = box
        message.doubles(x + width / 2, y + height / 2, 0.0, width, height)
        message.text(face_id)
