from __future__ import annotations

import time
from collections import deque
from dataclasses import dataclass
from typing import Any

from py_trees.common import Access, Status

from fer_ros.behaviours.listener import Listener

DEPTH = 1000


@dataclass(frozen=True)
class FaceEvent:
    word: str  # appeared, left, or the face's new label
    face_id: str
    message: Any  # the vision_msgs/Detection2D, with the header, the box and the pose


class NextEvent(Listener):
    """Each SUCCESS puts the oldest unhandled FaceEvent on the blackboard; FAILURE clears the key.

    An event that has waited `expiry_seconds` for a tick is dropped.
    """

    def __init__(
        self,
        name: str = "Next face event",
        *,
        key: str = "fer_event",
        expiry_seconds: float = 10.0,
        topic: str = "fer/events",
    ) -> None:
        # Here, so that the other leaves work without vision_msgs.
        from vision_msgs.msg import Detection2D

        super().__init__(name, Detection2D, topic, DEPTH)
        self._key, self._expiry_seconds = key, expiry_seconds
        self._waiting: deque[tuple[float, FaceEvent]] = deque(maxlen=100 * DEPTH)
        self._blackboard = self.attach_blackboard_client()
        self._blackboard.register_key(key, Access.WRITE)

    def hear(self, message: Any) -> None:
        if message.results:
            event = FaceEvent(message.results[0].hypothesis.class_id, message.id, message)
            self._waiting.append((time.monotonic(), event))

    def update(self) -> Status:
        self.require_setup()
        while self._waiting:
            heard, event = self._waiting.popleft()
            if time.monotonic() - heard <= self._expiry_seconds:
                self._blackboard.set(self._key, event)
                self.feedback_message = f"{event.face_id} {event.word}"
                return Status.SUCCESS
        self._blackboard.unset(self._key)
        self.feedback_message = ""
        return Status.FAILURE
