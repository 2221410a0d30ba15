"""A study's manifest: a table with a row for each recording, its participant and its condition."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from fer_ros.recordings.replay import WHOLE, Span
from fer_ros.recordings.studies.subject import Region
from fer_ros.settings import NodeSettings
from fer_ros.tables.reader import Spellings, path_in, read_table
from fer_ros.tables.times import check_decimal_marks, parse_seconds

SUFFIXES = (".csv", ".tsv", ".txt")
HEADINGS = {
    "recording": ["recording", "bag", "video"],
    "labels": ["labels", "labelsfile", "annotations"],
    "participant": ["participant", "participantid", "subject", "person"],
    "model": ["model", "modelfile"],
    "events": ["events", "eventsfile", "eventstopic"],
    "start": ["start", "starts", "starttime"],
    "end": ["end", "ends", "endtime"],
}
ALWAYS = ("recording", "participant", "condition", "topic", "model", "region")
FOR_SCORES = (*ALWAYS, "labels", "tier", "offset")
FOR_SUMMARIES = (*ALWAYS, "start", "end", "events")


class Entry(NamedTuple):
    """One recording, and what the manifest or the command line says about it."""

    recording: Path
    labels: Path | None = None
    participant: str = ""
    condition: str = ""
    tier: str | None = None
    offset: float = 0.0  # seconds to add to the labels' times
    topic: str | None = None
    model: str = ""  # a file, in place of the settings' method
    region: Region | None = None
    span: Span = WHOLE
    events: Path | str | None = None  # a table of times, or a topic of the bag

    @property
    def files(self) -> list[Path]:
        """Those that it names, but for the model."""
        return [path for path in self if isinstance(path, Path)]


def with_model(settings: NodeSettings, entry: Entry) -> NodeSettings:
    """The settings with the entry's own model, if it has one."""
    return replace(settings, model=entry.model or settings.model)


def names_a_table(text: str) -> bool:
    """Whether this source of events is a file: a topic's name never holds a dot."""
    return "." in text


def read_manifest(path: Path, defaults: Entry, used: Sequence[str]) -> list[Entry] | None:
    """None if the file has no column of recordings. ValueError names the line and the cause.

    `used` is FOR_SCORES or FOR_SUMMARIES. `defaults` stands in for empty cells, and paths are
    relative to the file.
    """
    unused: list[str] = []
    columns = {name: HEADINGS.get(name, [name]) for name in used}
    required = [name for name in ("recording", "labels", "participant") if name in used]
    rows = read_table(path, columns, ["recording", "participant"], unused)
    if rows is None:
        if read_table(path, columns, [name for name in required if name != "participant"]):
            raise ValueError(f"{path} needs a column named participant")
        return None
    if not rows:
        raise ValueError(f"{path} lists no recording")
    if "labels" in used and "labels" not in rows[0].cells:
        raise ValueError(f"{path} has no column of labels; `fer analyze --summary` needs none")
    if unused:
        print(f"fer: {path}: these columns are not used: {', '.join(unused)}", file=sys.stderr)
    check_decimal_marks(path, rows, ("start", "end"))
    lines: dict[Entry, int] = {}
    earlier: dict[tuple[object, ...], list[Entry]] = {}  # by what they look at
    spellings = {"participant": Spellings(), "condition": Spellings()}
    for line, cells in rows:
        try:
            if missing := [name for name in required if not cells[name]]:
                raise ValueError(f"the {missing[0]} is missing")
            cells |= {name: each.of(cells.get(name, "")) for name, each in spellings.items()}
            entry = _entry(path, {name: cell for name, cell in cells.items() if cell}, defaults)
            if entry in lines:
                raise ValueError("this row repeats an earlier one")
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
        others = earlier.setdefault((entry.recording.resolve(), entry.topic, entry.region), [])
        if twins := [other for other in others if other.span.overlaps(entry.span)]:
            remark = f"{cells['recording']} is also on line {lines[twins[0]]}"
            print(f"fer: {path}, line {line}: {remark}, and counts for both rows", file=sys.stderr)
        others.append(entry)
        lines[entry] = line
    blank = [str(line) for entry, line in lines.items() if not entry.condition]
    if 0 < len(blank) < len(lines):
        remark = (
            f"the rows without a condition (lines {', '.join(blank)}) count as one of their own"
        )
        print(f"fer: {path}: {remark}", file=sys.stderr)
    return [*lines]


def _entry(manifest: Path, cells: Mapping[str, str], defaults: Entry) -> Entry:
    values: dict[str, Any] = {**cells}
    for name, cell in cells.items():
        if name in ("recording", "labels", "model") or (name == "events" and names_a_table(cell)):
            file = path_in(manifest, cell)
            if not file.exists():
                raise ValueError(f"there is no {file}")
            values[name] = str(file) if name == "model" else file
        elif name in ("offset", "start", "end"):
            values[name] = parse_seconds(cell)
        elif name == "region":
            values[name] = Region.parse(re.split(r"[\s,;]+", cell))
    span = Span(values.pop("start", defaults.span.start), values.pop("end", defaults.span.end))
    if span.end <= span.start:
        raise ValueError("the end must come after the start")
    return defaults._replace(**values, span=span)
