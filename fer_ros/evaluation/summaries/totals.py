"""The measures of whole recordings, as tidy tables."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fer_ros.evaluation.estimates import mean_of
from fer_ros.evaluation.summaries.groups import Groups, Row, differences, grouped, stacked
from fer_ros.labels import ACTIONS, NO_CAMERA, NOBODY, UNKNOWN
from fer_ros.recordings.studies.manifest import Entry
from fer_ros.recordings.studies.measures import Measured

Study = Sequence[tuple[Entry, Measured]]


def _over(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _seconds(recordings: Sequence[Measured]) -> float:
    return sum(each.end - each.start for each in recordings)


def _lengths(recordings: Sequence[Measured], word: str) -> list[float]:
    return [run.end - run.start for each in recordings for run in each.words if run.label == word]


def measures(recordings: Sequence[Measured], labels: Sequence[str]) -> dict[str, float]:
    """Of these recordings as if they were one. A label that their models lack gives NaN."""
    seconds = _seconds(recordings)
    row = {"seconds": seconds, "face_seconds": sum(each.face_seconds for each in recordings)}
    knowing = {label: [each for each in recordings if label in each.labels] for label in labels}
    for word in *labels, UNKNOWN, NOBODY, NO_CAMERA:
        parts = knowing.get(word, recordings)
        row[f"{word}_share"] = _over(sum(_lengths(parts, word)), _seconds(parts))
    for label, parts in knowing.items():
        lengths = _lengths(parts, label)
        row[f"{label}_episodes"] = len(lengths) if parts else math.nan
        row[f"{label}_episodes_per_minute"] = _over(60 * len(lengths), _seconds(parts))
        row[f"{label}_episode_seconds"] = _over(sum(lengths), len(lengths))
    for name in course_measures(labels):
        parts = [each for each in recordings if not math.isnan(each.means.get(name, math.nan))]
        weighted = sum(each.means[name] * each.face_seconds for each in parts)
        row[name] = _over(weighted, sum(each.face_seconds for each in parts))
    for state in "attentive", "speaking":
        row[f"{state}_seconds"] = sum(getattr(each, f"{state}_seconds") for each in recordings)
        row[state] = _over(row[f"{state}_seconds"], seconds)
    return row


def course_measures(labels: Sequence[str]) -> list[str]:
    """Those that have a value in each frame."""
    return [*(f"p_{label}" for label in labels), *ACTIONS]


def identity(entry: Entry) -> Row:
    """The columns that say which recording a row is about."""
    return {
        "recording": str(entry.recording),
        "participant": entry.participant,
        "condition": entry.condition,
    }


def tables(study: Study, labels: Sequence[str]) -> dict[str, list[Row]]:
    """`recordings`, `participants`, `conditions` and `differences`.

    In a condition's mean, each participant counts once.
    """
    recordings = [identity(entry) | measures([measured], labels) for entry, measured in study]
    names = [*measures([], labels)]
    participants, conditions = [], []
    values: Groups[np.ndarray] = {}
    for condition, people in grouped(study).items():
        for person, parts in people.items():
            row = measures(parts, labels)
            who = {"participant": person, "condition": condition, "recordings": len(parts)}
            participants.append(who | row)
            values.setdefault(condition, {})[person] = np.array([*row.values()], float)
        columns = (column.tolist() for column in mean_of(stacked(values[condition])))
        for name, mean, low, high, size in zip(names, *columns, strict=True):
            what = {"condition": condition, "measure": name, "participants": size}
            conditions.append(what | {"mean": mean, "low": low, "high": high})
    return {
        "recordings": recordings,
        "participants": participants,
        "conditions": conditions,
        "differences": [{"event": ""} | row for row in differences(values, names)],
    }
