"""What faces did around events, as tidy tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fer_ros.evaluation.estimates import average, mean_of
from fer_ros.evaluation.summaries.groups import Groups, Row, differences, grouped, stacked
from fer_ros.evaluation.summaries.totals import Study, course_measures, identity
from fer_ros.recordings.studies.events import Window
from fer_ros.recordings.studies.measures import Around, Measured, course_edges

People = Mapping[str, Sequence[Around]]


def tables(study: Study, labels: Sequence[str], window: Window) -> dict[str, list[Row]]:
    """`events`, `courses`, `changes`, and the `differences` of the changes between conditions.

    A participant's events are averaged first, so that each participant counts once.
    """
    measures = course_measures(labels)
    events = [(entry, each) for entry, measured in study for each in _widened(measured, measures)]
    result: dict[str, list[Row]] = {"events": [], "courses": [], "changes": [], "differences": []}
    for entry, each in events:
        what = identity(entry) | {"event": each.name, "seconds": each.seconds}
        sides = zip(measures, each.before.tolist(), each.after.tolist(), strict=True)
        result["events"] += [
            what | {"measure": measure, "before": before, "after": after, "change": after - before}
            for measure, before, after in sides
        ]
    conditions = [*dict.fromkeys(entry.condition for entry, _ in study)]
    for name in dict.fromkeys(each.name for _, each in events):
        groups = grouped(pair for pair in events if pair[1].name == name)
        changes: Groups[np.ndarray] = {}
        for condition in sorted(groups, key=conditions.index):
            people, what = groups[condition], {"event": name, "condition": condition}
            changes[condition] = {
                person: average(np.array([each.after - each.before for each in own]))
                for person, own in people.items()
            }
            result["courses"] += [what | row for row in _course(people, measures, window)]
            result["changes"] += [
                what | row for row in _changes(people, stacked(changes[condition]), measures)
            ]
        result["differences"] += [{"event": name} | row for row in differences(changes, measures)]
    return result


def _widened(measured: Measured, measures: Sequence[str]) -> Iterator[Around]:
    """Its events with a column for each of the study's measures; its model may have fewer."""
    own = [*measured.means]
    columns = [own.index(name) if name in own else -1 for name in measures]
    lacking = np.where(np.array(columns) < 0, np.nan, 0)
    for each in measured.events:
        before, after, course = (
            values[..., columns] + lacking for values in (each.before, each.after, each.course)
        )
        yield replace(each, before=before, after=after, course=course)


def _course(people: People, measures: Sequence[str], window: Window) -> Iterator[Row]:
    levels = [average(np.array([each.course for each in own])) for own in people.values()]
    gains = [average(np.array([e.course - e.before for e in own])) for own in people.values()]
    level, gain, edges = mean_of(np.array(levels)), mean_of(np.array(gains)), course_edges(window)
    columns = {
        "participants": level.size,
        "mean": level.mean,
        "low": level.low,
        "high": level.high,
        "change": gain.mean,
        "change_low": gain.low,
        "change_high": gain.high,
    }
    for index, measure in enumerate(measures):
        for step, seconds in enumerate(((edges[:-1] + edges[1:]) / 2).tolist()):
            cells = {name: column.item(step, index) for name, column in columns.items()}
            yield {"measure": measure, "seconds": seconds, **cells}


def _changes(people: People, changes: np.ndarray, measures: Sequence[str]) -> Iterator[Row]:
    """Of the events on both sides of which the face could be read."""
    befores = [
        np.array([np.where(np.isnan(each.after), np.nan, each.before) for each in own])
        for own in people.values()
    ]
    counts = np.isfinite(np.concatenate(befores)).sum(0)
    before, change = average(np.array([*map(average, befores)])), mean_of(changes)
    for index, measure in enumerate(measures):
        yield {
            "measure": measure,
            "events": counts.item(index),
            "participants": change.size.item(index),
            "before": before.item(index),
            "after": before.item(index) + change.mean.item(index),
            "change": change.mean.item(index),
            "low": change.low.item(index),
            "high": change.high.item(index),
        }
