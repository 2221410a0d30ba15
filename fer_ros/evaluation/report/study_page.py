"""The tables of a study without labels, arranged for its page and for a terminal."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer_ros.evaluation.report import plots
from fer_ros.evaluation.report.numbers import interval, number
from fer_ros.evaluation.report.page import Data, write_page
from fer_ros.evaluation.summaries.groups import Row
from fer_ros.evaluation.summaries.summary import Tables
from fer_ros.labels import ACTIONS, NO_CAMERA, NOBODY, UNKNOWN
from fer_ros.recordings.output_files import staged
from fer_ros.recordings.studies.batch import Job, Outcome
from fer_ros.tables.markdown import table

LEAST_RANGE = 0.2  # of a plot around events, so that noise does not fill it
LARGEST_CHANGES = 3  # that a terminal shows of each event


class Family(NamedTuple):
    """Measures of one unit, which share a table."""

    title: str
    names: dict[str, str]  # in words, by the measure's column
    is_share: bool = False


def families(tables: Tables, labels: Sequence[str]) -> list[Family]:
    """Words that were never said are left out."""
    words = [*labels, UNKNOWN, NOBODY, NO_CAMERA]
    words = [w for w in words if any(row[f"{w}_share"] > 0 for row in tables["recordings"])]
    said = [word for word in words if word in labels]
    states = {"attentive": "attentive", "speaking": "speaking"}
    return [
        Family("Share of the time", {f"{word}_share": word for word in words} | states, True),
        Family("Mean actions, from 0 to 1", {name: name.replace("_", " ") for name in ACTIONS}),
        Family("Mean probabilities", {f"p_{label}": label for label in labels}),
        Family("Episodes a minute", {f"{word}_episodes_per_minute": word for word in said}),
        Family("An episode's mean length, in seconds", {f"{w}_episode_seconds": w for w in said}),
    ]


def _by(rows: Iterable[Row], *columns: str) -> Data:
    """Nested by these columns' values, with a list of rows innermost."""
    groups: Data = {}
    for row in rows:
        groups.setdefault(row[columns[0]], []).append(row)
    if len(columns) == 1:
        return groups
    return {key: _by(group, *columns[1:]) for key, group in groups.items()}


def _comparisons(tables: Tables, event: str) -> list[Data]:
    """Each pair of conditions, with its differences by measure."""
    rows = [row for row in tables["differences"] if row["event"] == event]
    return [
        {
            "condition": condition,
            "baseline": baseline,
            "paired": pair[0]["paired"],
            "participants": max(row["participants"] for row in pair),
            "rows": {row["measure"]: row for row in pair},
        }
        for baseline, pairs in _by(rows, "baseline", "condition").items()
        for condition, pair in pairs.items()
    ]


def _panel(courses: Mapping[str, Sequence[Row]]) -> Data | None:
    """One measure's plot, from its rows by condition."""
    columns = {
        condition: [[row[name] for row in rows] for name in ("seconds", "mean", "low", "high")]
        for condition, rows in courses.items()
    }
    values = np.concatenate([np.ravel(each[1:]) for each in columns.values()]).clip(0, 1)
    if np.isnan(values).all():
        return None
    bottom = min(math.floor(10 * np.nanmin(values)) / 10, 1 - LEAST_RANGE)
    limits = bottom, max(math.ceil(10 * np.nanmax(values)) / 10, bottom + LEAST_RANGE)
    paths = {
        condition: (plots.line(times, means, limits), plots.band(times, lows, highs, limits))
        for condition, (times, means, lows, highs) in columns.items()
    }
    return {"limits": limits, "paths": paths}


def _events(tables: Tables) -> Iterator[Data]:
    courses = _by(tables["courses"], "event", "measure", "condition")
    for name, changes in _by(tables["changes"], "event", "measure").items():
        first = _by((row for row in tables["changes"] if row["event"] == name), "condition")
        yield {
            "name": name,
            "counts": {
                condition: [max(row[key] for row in rows) for key in ("events", "participants")]
                for condition, rows in first.items()
            },
            "changes": changes,
            "panels": {measure: _panel(rows) for measure, rows in courses[name].items()},
            "comparisons": _comparisons(tables, name),
        }


def write(
    path: Path, origin: Mapping[str, str], tables: Tables, outcomes: Sequence[Outcome], job: Job
) -> None:
    """The page, whole or not at all."""
    conditions = _by(tables["conditions"], "condition", "measure")
    palette = plots.LINE_COLOURS
    data = {
        **origin,
        "families": families(tables, job.labels),
        "conditions": conditions,
        "line_colours": {name: palette[n % len(palette)] for n, name in enumerate(conditions)},
        "comparisons": _comparisons(tables, ""),
        "events": [*_events(tables)],
        "window": job.window,
        "participants": tables["participants"],
        "recordings": [
            *zip(tables["recordings"], [o for o in outcomes if o.measured], strict=True)
        ],
        "failures": [f"{o.entry.recording}: {o.error}" for o in outcomes if o.error],
        "colours": plots.colours_of([*job.labels, UNKNOWN, NOBODY, NO_CAMERA]),
        "settings": asdict(job.settings),
    }
    with staged(path) as draft:
        write_page(draft, "study.html", data)


def _shown(row: Row, column: str, is_share: bool, signed: bool) -> str:
    bounds = interval(row["low"], row["high"], is_share, signed)
    return number(row[column], is_share, signed) + bounds


def as_text(tables: Tables, labels: Sequence[str]) -> Iterator[str]:
    """Each condition's shares of the time, their differences, and what events changed most."""
    shares = families(tables, labels)[0]
    conditions = _by(tables["conditions"], "condition", "measure")
    comparisons = _comparisons(tables, "")
    heading = ["share of the time (95% interval)", *(name or "all" for name in conditions)]
    heading += [f"{pair['condition']} - {pair['baseline']}" for pair in comparisons]
    rows = [heading]
    for measure, name in shares.names.items():
        means = [_shown(each[measure][0], "mean", True, False) for each in conditions.values()]
        gaps = [_shown(pair["rows"][measure], "difference", True, True) for pair in comparisons]
        rows.append([name, *means, *gaps])
    yield table(rows)
    rows = [["event", "condition", "events", "largest changes", "after less before"]]
    for event, groups in _by(tables["changes"], "event", "condition").items():
        for condition, changes in groups.items():
            known = [row for row in changes if row["events"]]
            for row in sorted(known, key=lambda row: -abs(row["change"]))[:LARGEST_CHANGES]:
                change = _shown(row, "change", False, True)
                rows.append([event, condition or "all", row["events"], row["measure"], change])
    if len(rows) > 1:
        yield table(rows)
