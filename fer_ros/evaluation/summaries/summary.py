"""All the tables of a study, and the files that they are written to."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from fer_ros.evaluation.summaries import courses, totals
from fer_ros.evaluation.summaries.groups import Row
from fer_ros.recordings.output_files import staged
from fer_ros.recordings.studies.events import Window
from fer_ros.tables.writer import write_rows

Tables = dict[str, list[Row]]

OF_MANIFESTS = ("participants", "conditions", "differences")
OF_EVENTS = ("events", "courses", "changes")

# So that a table without rows still has its heading.
HEADINGS = {
    "differences": "event condition baseline measure paired participants mean baseline_mean "
    "difference low high",
    "events": "recording participant condition event seconds measure before after change",
    "courses": "event condition measure seconds participants mean low high "
    "change change_low change_high",
    "changes": "event condition measure events participants before after change low high",
}


def summarise(study: totals.Study, labels: Sequence[str], window: Window) -> Tables:
    """Each table's rows, by its name. `labels` are those of all the study's models."""
    whole, around = totals.tables(study, labels), courses.tables(study, labels, window)
    return {**whole, **around, "differences": whole["differences"] + around["differences"]}


def table_files(summary: Path, has_manifest: bool, has_events: bool) -> dict[str, Path]:
    """By the tables' names. That of the recordings is `summary`, and the others lie beside it."""
    if summary.suffix.lower() != ".csv":
        raise ValueError(f"the summary is a table, so its name must end in .csv, unlike {summary}")
    names = [*OF_MANIFESTS] if has_manifest else []
    if has_events:
        names += OF_EVENTS
    return {"recordings": summary} | {name: summary.with_suffix(f".{name}.csv") for name in names}


def write_tables(tables: Tables, files: Mapping[str, Path]) -> None:
    """All of them, or none."""
    with contextlib.ExitStack() as stack:
        for name, file in files.items():
            draft = stack.enter_context(staged(file))
            write_rows(draft, tables[name], HEADINGS.get(name, "").split())
