from __future__ import annotations

from typing import Any

from fer_ros.behaviours.conditions import WordCondition
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN


class IsFacePresent(WordCondition):
    """SUCCESS while the word has been neither `nobody` nor `no_camera` for `hold_seconds`.

    `unknown` is also the word for passers-by and for darkness, in which nobody can be ruled out.
    Without `accept_unknown` it takes a face with a label.
    """

    def __init__(
        self, name: str = "Is a face present?", *, accept_unknown: bool = True, **options: Any
    ) -> None:
        super().__init__(name, **options)
        self._accept_unknown = accept_unknown

    def accepts(self, word: str) -> bool:
        return self._accept_unknown if word == UNKNOWN else word not in (NOBODY, NO_CAMERA)
