from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any

from py_trees.common import Access, Status

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.listener import Listener, check_seconds

DEPTH = 1000  # as the node's: no event may be lost
MAX_WAITING = 100_000


@dataclass(frozen=True)
class FaceEvent:
    """One message of /fer/events."""

    word: str  # appeared, left, or the face's new label
    face_id: str
    message: Any  # the vision_msgs/Detection2D, with the header, the box and the pose


class NextEvent(Listener):
    """Each SUCCESS puts the oldest unhandled FaceEvent on the blackboard; FAILURE clears the key.

    An event that has waited `expiry_seconds` for a tick is dropped. Pointed at a face, it leaves
    the others' events waiting.
    """

    def __init__(
        self,
        name: str = "Next face event",
        *,
        key: str = "fer_event",
        expiry_seconds: float = 10.0,
        topic: str = "fer/events",
        face_id: str | None = None,
        face_key: str | None = None,
    ) -> None:
        super().__init__(name, topic, face_id=face_id, face_key=face_key)
        check_seconds(expiry_seconds=expiry_seconds)
        self._key, self._expiry_seconds = key, expiry_seconds
        self._waiting: deque[tuple[float, FaceEvent]] = deque(maxlen=MAX_WAITING)
        self._blackboard.register_key(key, Access.WRITE)

    def subscribe(self) -> None:
        self.listen("Detection2D", self.topic, self._hear, DEPTH)

    def update(self) -> Status:
        self.require_setup()
        with self.lock:
            event = self._take()
        if event is None:
            self._blackboard.unset(self._key)
            self.feedback_message = ""
            return Status.FAILURE
        self._blackboard.set(self._key, event)
        self.feedback_message = f"{event.face_id} {event.word}"
        return Status.SUCCESS

    def _hear(self, event: Detections) -> None:
        self._drop_expired()
        for face_id, word in event.words.items():
            self._waiting.append((self.now(), FaceEvent(word, face_id, event.message)))

    def _take(self) -> FaceEvent | None:
        self._drop_expired()
        face_id = self.face_id()
        for index, (_, event) in enumerate(self._waiting):
            if not self.pointed or event.face_id == face_id:
                del self._waiting[index]
                return event
        return None

    def _drop_expired(self) -> None:
        while self._waiting and self.now() - self._waiting[0][0] > self._expiry_seconds:
            self._waiting.popleft()
