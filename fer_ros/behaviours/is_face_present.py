from __future__ import annotations

from py_trees.common import Status

from fer_ros.behaviours.listener import EXPRESSION_TOPIC, MAX_AGE_SECONDS, WordListener
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN


class IsFacePresent(WordListener):
    """SUCCESS while the word has been neither `nobody` nor `no_camera` for `hold_seconds`.

    `unknown` is also the word for passers-by and for darkness, in which nobody can be ruled out.
    Without `accept_unknown` it takes an addressee with a label.
    """

    def __init__(
        self,
        name: str = "Is a face present?",
        *,
        hold_seconds: float = 0.0,
        accept_unknown: bool = True,
        topic: str = EXPRESSION_TOPIC,
        max_age_seconds: float = MAX_AGE_SECONDS,
    ) -> None:
        super().__init__(name, topic, hold_seconds, max_age_seconds)
        self._accept_unknown = accept_unknown

    def accepts(self, word: str) -> bool:
        return self._accept_unknown if word == UNKNOWN else word not in (NOBODY, NO_CAMERA)

    def update(self) -> Status:
        return Status.SUCCESS if self.is_held() else Status.FAILURE
