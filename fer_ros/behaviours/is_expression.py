from __future__ import annotations

import difflib
from collections.abc import Iterable

from py_trees.common import Status

from fer_ros.behaviours.listener import EXPRESSION_TOPIC, MAX_AGE_SECONDS, WordListener
from fer_ros.labels import LABELS, NO_CAMERA, NOBODY, UNKNOWN

WORDS = (*LABELS, UNKNOWN, NOBODY, NO_CAMERA)


class IsExpression(WordListener):
    """SUCCESS while the word has been one of `labels`, without a break, for `hold_seconds`."""

    def __init__(
        self,
        labels: str | Iterable[str],
        name: str | None = None,
        *,
        hold_seconds: float = 0.0,
        topic: str = EXPRESSION_TOPIC,
        max_age_seconds: float = MAX_AGE_SECONDS,
        custom_labels: bool = False,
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
        name = name or f"{type(self).__name__}({', '.join(self.labels)})"
        super().__init__(name, topic, hold_seconds, max_age_seconds)

    def accepts(self, word: str) -> bool:
        return word in self.labels

    def update(self) -> Status:
        return Status.SUCCESS if self.is_held() else Status.FAILURE
