"""A labelled study's scores: by participant, pooled, and as differences between variants."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fer_ros.evaluation.metrics import middle_95, resamples
from fer_ros.evaluation.recordings.timeline import Tally, score
from fer_ros.recordings.studies.manifest import Entry

POOLED = "(pooled)"
TOTALS = ("frames", "labelled_seconds", "episodes_caught", "episodes_missed")

Tallies = Sequence[tuple[Entry, Tally]]


class Line(NamedTuple):
    """One row of a study's table."""

    participant: str
    condition: str
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%, over participants


def tabulate(tallies: Tallies) -> list[Line]:
    """A line for each participant in each condition, each condition pooled, and then all pooled."""
    conditions = [*dict.fromkeys(entry.condition for entry, _ in tallies)]
    lines = []
    for condition in conditions:
        people = _by_participant([pair for pair in tallies if pair[0].condition == condition])
        lines += [Line(name, condition, t.metrics(), {}) for name, t in people.items() if name]
        if len(conditions) > 1:
            lines.append(_pooled(condition, [*people.values()]))
    return [*lines, _pooled("", [*_by_participant(tallies).values()])]


def difference(tallies: Tallies, baseline: Tallies) -> Line:
    """One variant's pooled scores less another's. Each draw takes the same people for both."""
    ours, theirs = ([*_by_participant(each).values()] for each in (tallies, baseline))
    scores, base = Tally.total(ours).metrics(), Tally.total(theirs).metrics()
    draws, base_draws = _draws(ours), _draws(theirs)
    gains = {name: scores[name] - base[name] for name in scores if name not in TOTALS}
    return Line(POOLED, "", gains, _intervals({n: draws[n] - base_draws[n] for n in draws}))


def _by_participant(tallies: Tallies) -> dict[str, Tally]:
    people: dict[str, list[Tally]] = {}
    for entry, tally in tallies:
        people.setdefault(entry.participant, []).append(tally)
    return {name: Tally.total(parts) for name, parts in people.items()}


def _pooled(condition: str, people: Sequence[Tally]) -> Line:
    return Line(POOLED, condition, Tally.total(people).metrics(), _intervals(_draws(people)))


def _draws(people: Sequence[Tally]) -> dict[str, np.ndarray]:
    return score(people, resamples(len(people))) if len(people) > 1 else {}


def _intervals(draws: Mapping[str, np.ndarray]) -> dict[str, tuple[float, float]]:
    intervals = {name: middle_95(row) for name, row in draws.items() if name not in TOTALS}
    return {name: bounds for name, bounds in intervals.items() if not math.isnan(bounds[0])}
