"""Recordings grouped by condition and participant, and the differences between conditions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

import numpy as np

from fer_ros.evaluation.estimates import average, mean_of, unpaired_difference
from fer_ros.recordings.studies.manifest import Entry

Row = dict[str, Any]
Item = TypeVar("Item")
Groups = dict[str, dict[str, Item]]  # by condition, and then by participant


def grouped(pairs: Iterable[tuple[Entry, Item]]) -> Groups[list[Item]]:
    """Without a manifest, each recording stands for a participant."""
    groups: Groups[list[Item]] = {}
    for entry, item in pairs:
        person = entry.participant or str(entry.recording)
        groups.setdefault(entry.condition, {}).setdefault(person, []).append(item)
    return groups


def stacked(people: Mapping[str, np.ndarray]) -> np.ndarray:
    """Participants along the first axis."""
    return np.array([*people.values()])


def differences(groups: Groups[np.ndarray], measures: Sequence[str]) -> Iterator[Row]:
    """For each measure and pair of conditions, the later one less the earlier, its baseline.

    They are paired by participant, or unpaired if nobody took part in both.
    """
    for (baseline, first), (condition, second) in combinations(groups.items(), 2):
        both = [person for person in first if person in second]
        if both:
            values = np.array([second[person] for person in both])
            base = np.array([first[person] for person in both])
            lacking = np.isnan(values - base)
            values[lacking] = base[lacking] = np.nan
            estimate = mean_of(values - base)
        else:
            values, base = stacked(second), stacked(first)
            estimate = unpaired_difference(values, base)
        means, base_means = average(values), average(base)
        for index, measure in enumerate(measures):
            yield {
                "condition": condition,
                "baseline": baseline,
                "measure": measure,
                "paired": int(bool(both)),
                "participants": estimate.size[index].item(),
                "mean": means[index].item(),
                "baseline_mean": base_means[index].item(),
                "difference": estimate.mean[index].item(),
                "low": estimate.low[index].item(),
                "high": estimate.high[index].item(),
            }
