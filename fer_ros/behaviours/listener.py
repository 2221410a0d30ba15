"""What every leaf shares: its topics, its clock, and the face that it is asked about."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.common import Access
from std_msgs.msg import String

from fer_ros.behaviours.connection import Connection, connect
from fer_ros.behaviours.detections import Detections

EXPRESSION_TOPIC = "fer/expression"
MAX_AGE_SECONDS = 1.0  # the node speaks at least five times as often
DEPTH = 10  # short, so that a computer that falls behind drops old frames and takes none for new


def check_seconds(**durations: float) -> None:
    for name, seconds in durations.items():
        if not seconds >= 0:
            raise ValueError(f"{name} must be 0 or more, not {seconds!r}")


class Listener(Behaviour):
    """A leaf that hears the node's topics from `setup()` until `shutdown()`.

    `topic` is its main topic; the others that it needs are looked for beside that one. It is
    pointed at one face by `face_id`, or by `face_key`, a blackboard key that holds an id or
    anything with a `face_id`. Data older than `max_age_seconds` counts as none.
    """

    now = staticmethod(time.monotonic)

    def __init__(
        self,
        name: str,
        topic: str,
        *,
        face_id: str | None = None,
        face_key: str | None = None,
        max_age_seconds: float = MAX_AGE_SECONDS,
    ) -> None:
        super().__init__(name)
        if face_id is not None and face_key is not None:
            raise ValueError("give face_id or face_key, not both")
        if face_id is not None and not isinstance(face_id, str):
            raise TypeError(f"face_id must be an id of /fer/faces, which is text, not {face_id!r}")
        check_seconds(max_age_seconds=max_age_seconds)
        self.topic, self.max_age_seconds = topic, max_age_seconds
        self.pointed = face_id is not None or face_key is not None
        self.lock = threading.RLock()  # held while a message is heard
        self._blackboard = self.attach_blackboard_client()
        self._face_id, self._face_key = face_id, face_key
        if face_key is not None:
            self._blackboard.register_key(Blackboard.key(face_key), Access.READ)
        self._connection: Connection | None = None
        self._addressee = "", -math.inf  # the id, and when it was heard

    def setup(self, **kwargs: Any) -> None:
        self.shutdown()
        self._connection = connect(kwargs.get("node"), self)
        self.subscribe()

    def shutdown(self) -> None:
        if self._connection is not None:
            self._connection.leave(self)
        self._connection = None

    def subscribe(self) -> None:
        """Call `listen` for each topic."""
        raise NotImplementedError

    def require_setup(self) -> Connection:
        if self._connection is None:
            raise RuntimeError(f"{self.name} was ticked before the tree's setup()")
        return self._connection

    def beside(self, name: str) -> str:
        """The node's topic of this name."""
        folder, slash, _ = self.topic.rpartition("/")
        return folder + slash + name

    def listen(
        self, kind: str, topic: str, hear: Callable[[Any], None], depth: int = DEPTH
    ) -> None:
        """`kind` is `String`, or a message of vision_msgs by name, which comes as Detections."""

        def hear_locked(message: Any) -> None:
            with self.lock:
                hear(message)

        self.require_setup().listen(self, _message_class(kind), topic, depth, hear_locked)

    def follow_addressee(self) -> None:
        self.listen("Detection2D", self.beside("addressee"), self._hear_addressee)

    def addressee_id(self) -> str:
        """After `follow_addressee`. Empty if there is none, or the node is silent."""
        face_id, heard = self._addressee
        return face_id if self.now() - heard <= self.max_age_seconds else ""

    def face_id(self) -> str:
        """Of the face pointed at, or else of the addressee. Empty if there is none."""
        if self._face_key is None:
            return self.addressee_id() if self._face_id is None else self._face_id
        if not self._blackboard.exists(self._face_key):
            return ""
        value = self._blackboard.get(self._face_key)
        face_id = "" if value is None else getattr(value, "face_id", value)
        if not isinstance(face_id, str):
            raise TypeError(f"{self.name}: {self._face_key} holds {value!r}, which is no face id")
        return face_id

    def _hear_addressee(self, addressee: Detections) -> None:
        (face_id,) = addressee.scores
        self._addressee = face_id, self.now()


def _message_class(kind: str) -> Any:
    if kind == "String":
        return String
    # Here, so that the leaves on the one word work without vision_msgs.
    import vision_msgs.msg

    return getattr(vision_msgs.msg, kind)
