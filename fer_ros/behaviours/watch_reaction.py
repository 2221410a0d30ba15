from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from py_trees.common import Access, Status

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.listener import Listener, check_seconds
from fer_ros.behaviours.reaction import (
    UNCHANGED,
    Reaction,
    Timeline,
    action_rises,
    label_seconds,
    last_label,
    new_label,
)

# `unchanged` is a claim about the whole watch, so the face must have had a label for much of it.
MIN_LABELLED_SHARE = 0.5


@dataclass(frozen=True)
class _Watch:
    face_id: str
    before: float
    start: float
    end: float


class WatchReaction(Listener):
    """Watches a face for `seconds` from its own start, and puts a Reaction on the blackboard.

    The face is compared with itself in the `before_seconds` before the start, and a change must
    last `hold_seconds` in all. FAILURE, with the key cleared, if it was seen too little to tell.
    """

    def __init__(
        self,
        name: str = "Watch the reaction",
        *,
        seconds: float = 3.0,
        before_seconds: float = 1.0,
        hold_seconds: float = 0.3,
        key: str = "fer_reaction",
        topic: str = "fer/faces",
        **options: Any,
    ) -> None:
        super().__init__(name, topic, **options)
        check_seconds(hold_seconds=hold_seconds)
        if not hold_seconds < seconds < math.inf:
            raise ValueError(f"seconds must be finite and over hold_seconds, not {seconds!r}")
        if not 0 < before_seconds < math.inf:
            raise ValueError(f"before_seconds must be finite and over 0, not {before_seconds!r}")
        self._seconds, self._before_seconds = seconds, before_seconds
        self._hold_seconds, self._key = hold_seconds, key
        self._words: Timeline[str] = Timeline(self.max_age_seconds)
        self._actions: Timeline[dict[str, float]] = Timeline(self.max_age_seconds)
        self._watch: _Watch | None = None
        self._reaction: Reaction | None = None
        self._blackboard.register_key(key, Access.WRITE)

    def subscribe(self) -> None:
        self.listen("Detection2DArray", self.topic, self.hear_faces)
        self.listen("Detection2DArray", self.beside("actions"), self.hear_actions)
        if not self.pointed:
            self.follow_addressee()

    def hear_faces(self, faces: Detections) -> None:
        self._conclude()
        self._words.add(self.now(), faces.words, self._keep_from())

    def hear_actions(self, faces: Detections) -> None:
        self._actions.add(self.now(), faces.scores, self._keep_from())

    def initialise(self) -> None:
        self.require_setup()
        self._blackboard.unset(self._key)
        with self.lock:
            now, face_id = self.now(), self.face_id()
            before = now - self._before_seconds
            self._reaction = None
            if label_seconds(self._words.spans(face_id, before, now)):
                self._watch = _Watch(face_id, before, now, now + self._seconds)
                self.feedback_message = f"watching {face_id}"
            else:
                self.feedback_message = "no labelled face to compare with"

    def update(self) -> Status:
        with self.lock:
            self._conclude()
            if self._watch is not None:
                return Status.RUNNING
        if self._reaction is None:
            return Status.FAILURE
        self._blackboard.set(self._key, self._reaction)
        return Status.SUCCESS

    def terminate(self, new_status: Status) -> None:
        with self.lock:
            self._watch = None

    def _keep_from(self) -> float:
        return self._watch.before if self._watch else self.now() - self._before_seconds

    def _conclude(self) -> None:
        """As soon as the watch is over, so that frames do not pile up until the next tick."""
        if self._watch is not None and self.now() >= self._watch.end:
            self._reaction, self._watch = self._judge(self._watch), None
            self.feedback_message = self._reaction.word if self._reaction else "seen too little"

    def _judge(self, watch: _Watch) -> Reaction | None:
        before = self._words.spans(watch.face_id, watch.before, watch.start)
        if not label_seconds(before):
            return None
        seconds = label_seconds(self._words.spans(watch.face_id, watch.start, watch.end))
        word = new_label(before, seconds, self._hold_seconds)
        if word == UNCHANGED and sum(seconds.values()) < MIN_LABELLED_SHARE * self._seconds:
            return None
        rises = action_rises(
            self._actions.spans(watch.face_id, watch.before, watch.start),
            self._actions.spans(watch.face_id, watch.start, watch.end),
            self._hold_seconds,
        )
        return Reaction(watch.face_id, word, last_label(before), seconds, rises)
