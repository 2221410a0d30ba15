"""A study: recordings with their labels, participants and conditions, and the pooled scores."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer_ros.evaluation.metrics import resamples
from fer_ros.evaluation.recordings.timeline import Tally
from fer_ros.labels import fold
from fer_ros.tables.reader import path_in, read_table
from fer_ros.tables.times import parse_seconds

COLUMNS = {
    "recording": ["recording", "bag", "video"],
    "labels": ["labels", "labelsfile", "annotations"],
    "participant": ["participant", "participantid", "subject", "person"],
    **{name: [name] for name in ("condition", "tier", "offset", "topic")},
}
POOLED = "(pooled)"
BOOTSTRAPS = 500
TOTALS = ("frames", "labelled_seconds", "episodes_caught", "episodes_missed")


class Entry(NamedTuple):
    recording: Path
    labels: Path
    participant: str = ""
    condition: str = ""
    tier: str | None = None
    offset: float = 0.0
    topic: str | None = None


class Line(NamedTuple):
    """One row of a study's table."""

    participant: str
    condition: str
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%, over participants


def read_manifest(path: Path, defaults: Entry) -> list[Entry] | None:
    """Paths are relative to the file. None if it is not a manifest."""
    unused: list[str] = []
    rows = read_table(path, COLUMNS, ["recording", "labels"], unused)
    if rows is None:
        return None
    if unused:
        print(f"fer: {path}: these columns are not used: {', '.join(unused)}", file=sys.stderr)
    entries, spellings = [], dict[str, str]()
    lines: dict[tuple[Path, str | None], int] = {}
    for line, cells in rows:
        try:
            for column in "recording", "labels", "participant":
                if not cells.get(column):
                    raise ValueError(f"the {column} is missing")
            files = [path_in(path, cells[column]) for column in ("recording", "labels")]
            for file in files:
                if not file.exists():
                    raise ValueError(f"there is no {file}")
            offset = parse_seconds(cells["offset"]) if cells.get("offset") else defaults.offset
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
        names = cells["participant"], cells.get("condition", "")
        participant, condition = (spellings.setdefault(fold(name), name) for name in names)
        tier, topic = cells.get("tier") or defaults.tier, cells.get("topic") or defaults.topic
        entry = Entry(files[0], files[1], participant, condition, tier, offset, topic)
        if entry in entries:
            raise ValueError(f"{path}, line {line}: this row repeats an earlier one")
        if (earlier := lines.setdefault((entry.recording.resolve(), topic), line)) != line:
            remark = f"{cells['recording']} is also on line {earlier}, and counts for both rows"
            print(f"fer: {path}, line {line}: {remark}", file=sys.stderr)
        entries.append(entry)
    if not entries:
        raise ValueError(f"{path} lists no recording")
    return entries


def tabulate(tallies: Sequence[tuple[Entry, Tally]]) -> list[Line]:
    """A line for each participant in each condition, each condition pooled, and then all pooled."""
    conditions = [*dict.fromkeys(entry.condition for entry, _ in tallies)]
    lines = []
    for condition in conditions:
        people = _by_participant([pair for pair in tallies if pair[0].condition == condition])
        lines += [Line(name, condition, t.metrics(), {}) for name, t in people.items() if name]
        if len(conditions) > 1:
            lines.append(_pooled(condition, [*people.values()]))
    return [*lines, _pooled("", [*_by_participant(tallies).values()])]


def _by_participant(tallies: Sequence[tuple[Entry, Tally]]) -> dict[str, Tally]:
    people: dict[str, list[Tally]] = {}
    for entry, tally in tallies:
        people.setdefault(entry.participant, []).append(tally)
    return {name: Tally.total(parts) for name, parts in people.items()}


def _pooled(condition: str, people: Sequence[Tally]) -> Line:
    metrics, intervals = Tally.total(people).metrics(), {}
    if len(people) > 1:
        draws = [
            Tally.total(people[index] for index in np.repeat(range(len(people)), counts)).metrics()
            for counts in resamples(len(people))[:BOOTSTRAPS]
        ]
        for name in [name for name in metrics if name not in TOTALS]:
            if values := [draw[name] for draw in draws if not np.isnan(draw[name])]:
                low, high = np.percentile(values, [2.5, 97.5]).tolist()
                intervals[name] = low, high
    return Line(POOLED, condition, metrics, intervals)
