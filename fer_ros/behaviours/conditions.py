"""The bases of the leaves that succeed while something has been true for a time."""

from __future__ import annotations

from typing import Any

from py_trees.common import Status

from fer_ros.behaviours.detections import Detections
from fer_ros.behaviours.listener import EXPRESSION_TOPIC, Listener, check_seconds
from fer_ros.behaviours.streaks import FaceStreaks, Streak
from fer_ros.labels import NO_CAMERA


class Condition(Listener):
    """SUCCESS while the word for a face has been one that it `accepts` for `hold_seconds`."""

    def __init__(
        self, name: str, topic: str, hold_seconds: float, grace_seconds: float, /, **options: Any
    ) -> None:
        super().__init__(name, topic, **options)
        check_seconds(hold_seconds=hold_seconds, grace_seconds=grace_seconds)
        self._blank = Streak(self.accepts, hold_seconds, self.max_age_seconds, grace_seconds)
        self._faces = FaceStreaks(self._blank)

    def accepts(self, word: str) -> bool:
        raise NotImplementedError

    def hear_faces(self, faces: Detections) -> None:
        self._faces.hear(self.now(), faces.words)

    def streak(self) -> Streak:
        """Of the face that is meant. If none is, one that has heard nothing."""
        face_id = self.face_id()
        return self._faces.of(face_id) if face_id else self._blank

    def word(self) -> str:
        """The latest word, or an empty string if it is stale."""
        with self.lock:
            return self.streak().word(self.now())

    def is_held(self) -> bool:
        self.require_setup()
        with self.lock:
            self.feedback_message = self.word() or f"nothing on {self.topic}"
            if self.pointed and not self.face_id():
                self.feedback_message = "no face id"
            return self.streak().is_held(self.now())

    def update(self) -> Status:
        return Status.SUCCESS if self.is_held() else Status.FAILURE


class WordCondition(Condition):
    """On the expression topic or, if it is pointed at a face, on that face's label."""

    def __init__(
        self, name: str, *, hold_seconds: float = 0.0, topic: str = EXPRESSION_TOPIC, **options: Any
    ) -> None:
        super().__init__(name, topic, hold_seconds, 0.0, **options)
        self._words = Streak(self.accepts, hold_seconds, self.max_age_seconds)

    def subscribe(self) -> None:
        self.listen("String", self.topic, self.hear_word)
        if self.pointed:
            self.listen("Detection2DArray", self.beside("faces"), self.hear_faces)

    def hear_word(self, message: Any) -> None:
        self._words.hear(self.now(), message.data)
        self._faces.camera_lost = message.data == NO_CAMERA
        if self._faces.camera_lost:
            self._faces.hear(self.now(), {})

    def streak(self) -> Streak:
        return super().streak() if self.pointed else self._words


class ActionCondition(Condition):
    """Whether one of a face's scores on the actions topic is `at_least` so high."""

    def __init__(
        self,
        name: str,
        action: str,
        at_least: float,
        *,
        hold_seconds: float = 0.0,
        grace_seconds: float = 0.0,
        topic: str = "fer/actions",
        **options: Any,
    ) -> None:
        super().__init__(name, topic, hold_seconds, grace_seconds, **options)
        self._action, self._at_least = action, at_least

    def subscribe(self) -> None:
        self.listen("Detection2DArray", self.topic, self.hear_actions)
        if not self.pointed:
            self.follow_addressee()

    def hear_actions(self, faces: Detections) -> None:
        words = {face_id: self._describe(scores) for face_id, scores in faces.scores.items()}
        self._faces.hear(self.now(), words)

    def _describe(self, scores: dict[str, float]) -> str:
        shown = scores.get(self._action, 0.0) >= self._at_least
        return self._action if shown else f"not {self._action}"

    def accepts(self, word: str) -> bool:
        return word == self._action
