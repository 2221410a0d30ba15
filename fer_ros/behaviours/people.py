"""The leaves that put a person on the blackboard."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import PointStamped
from py_trees.common import Access, Status

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.listener import Listener, check_seconds
from fer_ros.behaviours.streaks import BLINK_SECONDS, HIDDEN_SECONDS

FORGET_SECONDS = 1200.0  # twice the longest that the node can be set to keep an unseen face's id


@dataclass(frozen=True)
class Person:
    """Someone as they were last seen. Angles are from the camera's axis, signed as in REP-103."""

    face_id: str
    word: str  # their label, or unknown
    position: Any  # geometry_msgs/PointStamped: metres in the camera's optical frame
    yaw_radians: float  # to turn towards them; positive is to the left
    pitch_radians: float  # positive is down
    message: Any  # the vision_msgs/Detection2D, with the box, the pose and its covariance

    @classmethod
    def from_message(cls, message: Any) -> Person:
        point = message.results[0].pose.pose.position
        return cls(
            message.id,
            message.results[0].hypothesis.class_id,
            PointStamped(header=message.header, point=point),
            math.atan2(-point.x, point.z),
            math.atan2(point.y, math.hypot(point.x, point.z)),
            message,
        )


@dataclass
class _Presence:
    faces: Detections  # of the last frame that showed them
    since: float  # in view, without a break
    seen: float


class PersonFinder(Listener):
    """SUCCESS puts the Person whom it chooses on the blackboard; FAILURE clears the key."""

    def __init__(self, name: str, key: str, topic: str = "fer/faces", **options: Any) -> None:
        super().__init__(name, topic, **options)
        self._key = key
        self._present: dict[str, _Presence] = {}  # in order of arrival
        self._heard = -math.inf
        self._blackboard.register_key(key, Access.WRITE)

    def choose(self, in_view: dict[str, float]) -> str | None:
        """`in_view` has the seconds that each id has been so, the longest first."""
        raise NotImplementedError

    def subscribe(self) -> None:
        self.listen("Detection2DArray", self.topic, self.hear_faces)

    def hear_faces(self, faces: Detections) -> None:
        now = self.now()
        if now - self._heard > self.max_age_seconds:
            self._present.clear()
        self._heard = now
        for face_id in faces.words:
            known = self._present.get(face_id)
            self._present[face_id] = _Presence(faces, known.since if known else now, now)
        for face_id, presence in list(self._present.items()):
            if now - presence.seen > HIDDEN_SECONDS:
                del self._present[face_id]

    def update(self) -> Status:
        self.require_setup()
        with self.lock:
            face_id = self.choose(self._in_view())
            if face_id is None:
                self._blackboard.unset(self._key)
                self.feedback_message = ""
                return Status.FAILURE
            faces = self._present[face_id].faces
        message = next(face for face in faces.message.detections if face.id == face_id)
        self._blackboard.set(self._key, Person.from_message(message))
        self.feedback_message = face_id
        return Status.SUCCESS

    def _in_view(self) -> dict[str, float]:
        if self.now() - self._heard > self.max_age_seconds:
            return {}
        return {
            face_id: presence.seen - presence.since
            for face_id, presence in self._present.items()
            if self._heard - presence.seen <= BLINK_SECONDS
        }


class LocateFace(PersonFinder):
    """Puts the addressee, or the face pointed at, on the blackboard. FAILURE if not in view."""

    def __init__(self, name: str = "Locate face", *, key: str = "fer_face", **options: Any) -> None:
        super().__init__(name, key, **options)

    def subscribe(self) -> None:
        super().subscribe()
        if not self.pointed:
            self.follow_addressee()

    def choose(self, in_view: dict[str, float]) -> str | None:
        face_id = self.face_id()
        return face_id if face_id in in_view else None


class NextVisitor(PersonFinder):
    """Hands over each visitor once, the earliest first, when they have been in view `hold_seconds`.

    It reads who is there, not who arrives, so those who came before the tree count too. Pointed
    at a face, it hands over that visitor alone, if it has not before.
    """

    def __init__(
        self,
        name: str = "Next visitor",
        *,
        key: str = "fer_visitor",
        hold_seconds: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(name, key, **options)
        check_seconds(hold_seconds=hold_seconds)
        self._hold_seconds = hold_seconds
        self._handed: dict[str, float] = {}  # when each was last seen

    def hear_faces(self, faces: Detections) -> None:
        super().hear_faces(faces)
        now = self.now()
        for face_id in faces.words:
            if face_id in self._handed:
                self._handed[face_id] = now
        self._handed = {
            face_id: seen for face_id, seen in self._handed.items() if now - seen < FORGET_SECONDS
        }

    def choose(self, in_view: dict[str, float]) -> str | None:
        for face_id, seconds in in_view.items():
            wanted = not self.pointed or face_id == self.face_id()
            if wanted and face_id not in self._handed and seconds >= self._hold_seconds:
                self._handed[face_id] = self.now()
                return face_id
        return None
