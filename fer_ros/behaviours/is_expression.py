from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

from fer_ros.behaviours.conditions import WordCondition
from fer_ros.labels import LABELS, NO_CAMERA, NOBODY, UNKNOWN

WORDS = (*LABELS, UNKNOWN, NOBODY, NO_CAMERA)


class IsExpression(WordCondition):
    """SUCCESS while the word has been one of `labels`, without a break, for `hold_seconds`."""

    def __init__(
        self,
        labels: str | Iterable[str],
        name: str | None = None,
        *,
        custom_labels: bool = False,
        **options: Any,
    ) -> None:
        self.labels = (labels,) if isinstance(labels, str) else tuple(labels)
        if not self.labels:
            raise ValueError("labels is empty")
        for label in self.labels:
            if label not in WORDS and not custom_labels:
                raise ValueError(
                    f"the node never says {label!r}; the nearest word is "
                    f"{difflib.get_close_matches(label.lower(), WORDS, 1, 0)[0]!r}. "
                    "For a model with labels of your own, pass custom_labels=True"
                )
        super().__init__(name or f"{type(self).__name__}({', '.join(self.labels)})", **options)

    def accepts(self, word: str) -> bool:
        return word in self.labels
