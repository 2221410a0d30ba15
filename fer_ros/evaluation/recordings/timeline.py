"""Scores what was said over time against what was true, as a robot would feel it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fer_ros.evaluation.metrics import Confusion, ratio
from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN, in_order

SILENT = (UNKNOWN, NOBODY, NO_CAMERA)
RESTING = ("neutral", *SILENT)  # words that start no reaction
GRACE_SECONDS = 0.5  # an expression reported this soon after its end still counts as caught


class Stretch(NamedTuple):
    start: float
    end: float
    truth: str
    said: str


def runs_of(changes: Sequence[tuple[float, str]], duration: float) -> list[Interval]:
    ends = [*changes, (duration, "")]
    return [Interval(start, end, word) for (start, word), (end, _) in pairwise(ends) if end > start]


class Lane:
    """Intervals in order, none overlapping."""

    def __init__(self, intervals: Sequence[Interval]) -> None:
        self.intervals = intervals
        self._starts, self._ends = [i.start for i in intervals], [i.end for i in intervals]

    def within(self, start: float, end: float) -> Sequence[Interval]:
        return self.intervals[bisect_right(self._ends, start) : bisect_left(self._starts, end)]


def stretches(truth: Sequence[Interval], said: Sequence[Interval]) -> Iterator[Stretch]:
    lane = Lane(said)
    for true in truth:
        for run in lane.within(true.start, true.end):
            yield Stretch(max(true.start, run.start), min(true.end, run.end), true.label, run.label)


@dataclass
class Tally:
    """Counts over labelled time. They add up over faces, recordings and people."""

    frames: Counter[tuple[str, str]] = field(default_factory=Counter)  # by truth and word
    seconds: float = 0.0
    unknown_seconds: float = 0.0
    faceless_seconds: float = 0.0
    delays: list[float] = field(default_factory=list)  # of the episodes that were caught
    missed: int = 0
    false_reactions: int = 0
    changes: int = 0

    @classmethod
    def of(
        cls, truth: Sequence[Interval], said: Sequence[Interval], frame_times: Sequence[float]
    ) -> Tally:
        tally, true_lane, said_lane = cls(), Lane(truth), Lane(said)
        for start, end, label, word in stretches(truth, said):
            tally.frames[label, word] += bisect_left(frame_times, end) - bisect_left(
                frame_times, start
            )
            tally.seconds += end - start
            tally.unknown_seconds += (end - start) * (word == UNKNOWN)
            tally.faceless_seconds += (end - start) * (word in (NOBODY, NO_CAMERA))
        for true in truth:
            if true.label not in RESTING:
                near = said_lane.within(true.start, true.end + GRACE_SECONDS)
                onsets = [run.start for run in near if run.label == true.label]
                tally.delays += [max(0.0, onset - true.start) for onset in onsets[:1]]
                tally.missed += not onsets
        for number, run in enumerate(said):
            tally.changes += bool(number and true_lane.within(run.start, run.start + 1e-6))
            if run.label not in RESTING and true_lane.within(run.start, run.start + 1e-6):
                near = true_lane.within(run.start - GRACE_SECONDS, run.end)
                tally.false_reactions += all(true.label != run.label for true in near)
        return tally

    @classmethod
    def total(cls, tallies: Iterable[Tally]) -> Tally:
        total = cls()
        for tally in tallies:
            for entry in fields(cls):
                setattr(total, entry.name, getattr(total, entry.name) + getattr(tally, entry.name))
        return total

    @property
    def confusion(self) -> Confusion:
        truth, said = ([pair[side] for pair in self.frames] for side in (0, 1))
        return Confusion.of(truth, said, in_order(truth), np.array([*self.frames.values()]))

    def metrics(self) -> dict[str, float]:
        confusion, minutes = self.confusion, self.seconds / 60
        abstained = sum(
            n for (true, word), n in self.frames.items() if word in SILENT and word != true
        )
        return {
            "frames": self.frames.total(),
            "labelled_seconds": self.seconds,
            "accuracy": confusion.accuracy,
            "accuracy_when_answering": float(
                ratio(confusion.counts.trace(), self.frames.total() - abstained)
            ),
            "mean_recall": confusion.mean_recall,
            "kappa": confusion.kappa,
            "unknown_share": float(ratio(self.unknown_seconds, self.seconds)),
            "no_face_share": float(ratio(self.faceless_seconds, self.seconds)),
            "episodes_caught": len(self.delays),
            "episodes_missed": self.missed,
            "median_onset_delay_s": float(np.median(self.delays)) if self.delays else np.nan,
            "false_reactions_per_minute": float(ratio(self.false_reactions, minutes)),
            "label_changes_per_minute": float(ratio(self.changes, minutes)),
        }
