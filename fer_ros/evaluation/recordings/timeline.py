"""Scores what was said over time against what was true, as a robot would feel it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from fer_ros.evaluation.metrics import Confusion, ratio
from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN, in_order
from fer_ros.recordings.episodes import Run

SILENT = (UNKNOWN, NOBODY, NO_CAMERA)
RESTING = ("neutral", *SILENT)  # words that start no reaction
GRACE_SECONDS = 0.5  # an expression reported this soon after its end still counts as caught
FINDING_SECONDS = 0.5  # a face that is there from the start is found within this time

Stretches = Sequence[Interval | Run]


class Stretch(NamedTuple):
    start: float
    end: float
    truth: str
    said: str


class Lane:
    """Intervals in order, none overlapping."""

    def __init__(self, intervals: Stretches) -> None:
        self.intervals = intervals
        self._starts, self._ends = [i.start for i in intervals], [i.end for i in intervals]

    def within(self, start: float, end: float) -> Stretches:
        return self.intervals[bisect_right(self._ends, start) : bisect_left(self._starts, end)]


def stretches(truth: Stretches, said: Stretches) -> Iterator[Stretch]:
    """Labelled time, cut wherever the truth or the word changes."""
    lane = Lane(said)
    for true in truth:
        for run in lane.within(true.start, true.end):
            yield Stretch(max(true.start, run.start), min(true.end, run.end), true.label, run.label)


def _first_settled(said: Stretches) -> int:
    """The index of the first run after the recognizer has found the face and settled on it."""
    index = int(said[0].label == NOBODY and said[0].end <= FINDING_SECONDS) if said else 0
    return index + 1 if index < len(said) and said[index].label == UNKNOWN else index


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
    def of(cls, truth: Stretches, said: Stretches, frame_times: Sequence[float]) -> Tally:
        tally, true_lane, said_lane = cls(), Lane(truth), Lane(said)
        for start, end, label, word in stretches(truth, said):
            frames = bisect_left(frame_times, end) - bisect_left(frame_times, start)
            tally.frames[label, word] += frames
            tally.seconds += end - start
            if word == UNKNOWN:
                tally.unknown_seconds += end - start
            elif word in SILENT:
                tally.faceless_seconds += end - start
        for true in truth:
            if true.label not in RESTING:
                near = said_lane.within(true.start, true.end + GRACE_SECONDS)
                onsets = [run.start for run in near if run.label == true.label]
                if onsets:
                    tally.delays.append(max(0.0, onsets[0] - true.start))
                else:
                    tally.missed += 1
        settled = _first_settled(said)
        for number, run in enumerate(said):
            if not true_lane.within(run.start, run.start + 1e-6):
                continue
            if number > settled:
                tally.changes += 1
            if run.label not in RESTING:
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
        """The scores by name; NaN where one is undefined."""
        return {name: row.item() for name, row in score([self], np.ones((1, 1), int)).items()}


def score(people: Sequence[Tally], draws: np.ndarray) -> dict[str, np.ndarray]:
    """Each score for each row of `draws`, which says how often each person's tally counts.

    All rows are scored at once: calling scikit-learn for each makes a bootstrap take seconds.
    """

    def total(values: Iterable[float]) -> np.ndarray:
        return draws @ np.array([*values])

    words = sorted({word for tally in people for pair in tally.frames for word in pair})
    matrices = [[[t.frames[true, word] for word in words] for true in words] for t in people]
    counts = np.tensordot(draws, np.array(matrices), 1)  # draws x truth x word
    right, true, said = counts.diagonal(0, 1, 2), counts.sum(2), counts.sum(1)
    frames, abstained = true.sum(1), (said - right)[:, np.isin(words, SILENT)].sum(1)
    accuracy = ratio(right.sum(1), frames)
    chance = ratio((true * said).sum(1), frames.astype(float) ** 2)
    seconds = total(t.seconds for t in people)
    delays = np.array([delay for tally in people for delay in tally.delays])
    caught = [len(tally.delays) for tally in people]
    drawn_delays = (delays.repeat(times.repeat(caught)) for times in draws)
    return {
        "frames": frames,
        "labelled_seconds": seconds,
        "accuracy": accuracy,
        "accuracy_when_answering": ratio(right.sum(1), frames - abstained),
        "mean_recall": ratio(np.nansum(ratio(right, true), 1), (true > 0).sum(1)),
        "kappa": ratio(accuracy - chance, 1 - chance),
        "unknown_share": ratio(total(t.unknown_seconds for t in people), seconds),
        "no_face_share": ratio(total(t.faceless_seconds for t in people), seconds),
        "episodes_caught": total(caught),
        "episodes_missed": total(t.missed for t in people),
        "median_onset_delay_s": np.array(
            [np.median(d) if len(d) else np.nan for d in drawn_delays]
        ),
        "false_reactions_per_minute": ratio(60 * total(t.false_reactions for t in people), seconds),
        "label_changes_per_minute": ratio(60 * total(t.changes for t in people), seconds),
    }
