from __future__ import annotations

from py_trees.common import Status

from fer_ros.behaviours.listener import EXPRESSION_TOPIC, MAX_AGE_SECONDS, WordListener
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN


class IsFacePresent(WordListener):
    """SUCCESS while there has been an addressee with a label for `hold_seconds`.

    `unknown` is also the word for darkness and for passers-by, so it counts only with
    `accept_unknown`.
    """

    def __init__(
        self,
        name: str = "Is a face present?",
        *,
        hold_seconds: float = 0.0,
        accept_unknown: bool = False,
        topic: str = EXPRESSION_TOPIC,
        max_age_seconds: float = MAX_AGE_SECONDS,
    ) -> None:
        super().__init__(name, topic, hold_seconds, max_age_seconds)
        self._accept_unknown = accept_unknown

    def accepts(self, word: str) -> bool:
        return self._accept_unknown if word == UNKNOWN else word not in (NOBODY, NO_CAMERA)

    def update(self) -> Status:
        return Status.SUCCESS if self.is_held() else Status.FAILURE
