"""Compares a face with itself: what it showed while it was watched, and what just before."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from fer_ros.labels import ACTIONS, UNKNOWN

UNCHANGED = "unchanged"

Value = TypeVar("Value")


@dataclass(frozen=True)
class Reaction:
    """How one face changed while it was watched."""

    face_id: str
    word: str  # the new label that lasted longest, or `unchanged`
    before: str  # its last label before the watch
    seconds: Mapping[str, float]  # how long each label lasted during the watch
    rises: Mapping[str, float]  # for each action, its peak during the watch less its peak before


class Timeline(Generic[Value]):
    """Recent frames, each a value by face id. A frame lasts until the next, unless that is late."""

    def __init__(self, max_age_seconds: float) -> None:
        self._max_age_seconds = max_age_seconds
        self._frames: deque[tuple[float, Mapping[str, Value]]] = deque()

    def add(self, now: float, values: Mapping[str, Value], keep_from: float) -> None:
        self._frames.append((now, values))
        while len(self._frames) > 1 and self._frames[1][0] <= keep_from:
            self._frames.popleft()

    def spans(self, face_id: str, start: float, end: float) -> list[tuple[float, Value]]:
        """The seconds and the value of each frame that shows this face between the two times."""
        times = [time for time, _ in self._frames]
        spans = []
        for (time, values), following in zip(self._frames, [*times[1:], end], strict=False):
            seconds = min(following, end) - max(time, start)
            if face_id in values and seconds > 0 and following - time <= self._max_age_seconds:
                spans.append((seconds, values[face_id]))
        return spans


def label_seconds(spans: Sequence[tuple[float, str]]) -> dict[str, float]:
    """How long each label lasted in all. `unknown` is no label."""
    totals: dict[str, float] = defaultdict(float)
    for seconds, word in spans:
        if word != UNKNOWN:
            totals[word] += seconds
    return dict(totals)


def new_label(
    before: Sequence[tuple[float, str]], during: Mapping[str, float], hold_seconds: float
) -> str:
    """The longest label of `during` that lasted `hold_seconds` and is new, or `unchanged`.

    Neither the label that prevailed before nor the last one is new. Faces pass through `neutral`
    on their way, so it counts only where nothing else does.
    """
    totals = label_seconds(before)
    old = max(totals, key=totals.__getitem__), last_label(before)
    new = [word for word, seconds in during.items() if word not in old and seconds >= hold_seconds]
    return max(new, key=lambda word: (word != "neutral", during[word]), default=UNCHANGED)


def last_label(spans: Sequence[tuple[float, str]]) -> str:
    return next(word for _, word in reversed(spans) if word != UNKNOWN)


def action_rises(
    before: Sequence[tuple[float, Mapping[str, float]]],
    during: Sequence[tuple[float, Mapping[str, float]]],
    hold_seconds: float,
) -> dict[str, float]:
    """Each action's peak during the watch, less its peak before. Empty if either was not seen."""
    if not before or not during:
        return {}
    return {
        action: _peak(during, action, hold_seconds) - _peak(before, action, hold_seconds)
        for action in ACTIONS
    }


def _peak(spans: Sequence[tuple[float, Mapping[str, float]]], action: str, hold: float) -> float:
    """The highest level that the action reached for `hold` seconds in all: no single frame's."""
    levels = sorted(((scores.get(action, 0.0), seconds) for seconds, scores in spans), reverse=True)
    total = 0.0
    for level, seconds in levels:
        total += seconds
        if total >= hold:
            return level
    return levels[-1][0]
