from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from py_trees.common import Status

from fer_ros.behaviours.is_expression import IsExpression
from fer_ros.behaviours.listener import check_seconds
from fer_ros.labels import NO_CAMERA


class WaitForExpression(IsExpression):
    """RUNNING until IsExpression would succeed; FAILURE at the timeout, or when the data stops."""

    def __init__(
        self,
        labels: str | Iterable[str],
        name: str | None = None,
        *,
        timeout_seconds: float = 10.0,
        **options: Any,
    ) -> None:
        super().__init__(labels, name, **options)
        check_seconds(timeout_seconds=timeout_seconds)
        self._timeout_seconds = timeout_seconds
        self._started = 0.0

    def initialise(self) -> None:
        self._started = self.now()

    def update(self) -> Status:
        with self.lock:
            if self.is_held():
                return Status.SUCCESS
            if self.pointed and not self.face_id():
                return Status.FAILURE
            waited = self.now() - self._started
            # A tree that has only just started has not heard its first word yet.
            patient = self.streak().heard == -math.inf and waited <= self.max_age_seconds
            blind = self.word() in ("", NO_CAMERA) and not patient
        return Status.FAILURE if blind or waited >= self._timeout_seconds else Status.RUNNING
