"""When things happened in a study's recordings: from a topic of the bag, or a table of times."""

from __future__ import annotations

import functools
import sys
from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from fer_ros.labels import fold
from fer_ros.recordings.kinds import bag_files
from fer_ros.recordings.studies.manifest import HEADINGS, Entry
from fer_ros.tables.elan import of_tier, read_eaf
from fer_ros.tables.reader import Row, Spellings, heading_word, path_in, read_table
from fer_ros.tables.times import check_decimal_marks, parse_seconds

MAX_NAMES = 30  # each gets its own plots
TIMES = [f"{name}{unit}" for name in ("time", "start", "onset") for unit in ("", "s", "seconds")]
COLUMNS = {
    "time": [*TIMES, "starttime", "seconds", "stamp", "stampns", "timestamp"],
    "time_ms": ["timems", "startms", "onsetms"],
    "event": ["event", "name", "label", "value", "type"],
    "recording": HEADINGS["recording"],
    "participant": HEADINGS["participant"],
    "condition": ["condition"],
}


class Event(NamedTuple):
    """Something that happened during a recording."""

    name: str
    time: float  # seconds: of the recorder's clock if `recorded`, and else as a table has them
    recorded: bool = False


class Window(NamedTuple):
    """Seconds to look at on either side of an event."""

    before: float = 2.0
    after: float = 5.0


class EventOptions(NamedTuple):
    """What names the events, and which of them count."""

    field: str | None = None  # of a message; or a table's column, or ELAN's tier
    names: Collection[str] = ()  # the only ones wanted; none is all
    on_change: bool = False  # the source repeats a state, and only a new value is an event


def read_events(entries: Sequence[Entry], options: EventOptions) -> list[list[Event]]:
    """Each entry's events, in order. Raises ValueError if the study has none that can be used."""
    found: list[list[Event]] = []
    absences: list[tuple[Entry, str]] = []
    spellings = Spellings()
    table = functools.cache(lambda path: _read_table(path, options.field, entries, spellings))
    for entry in entries:
        events = []
        if isinstance(entry.events, Path):
            events = [e for row, e in table(entry.events) if _is_about(entry, row, entry.events)]
        elif entry.events:
            try:
                events = _from_bag(entry.recording, entry.events, options.field)
            except LookupError as absence:
                absences.append((entry, str(absence)))
        events.sort(key=lambda event: event.time)
        if options.on_change:
            events = [next(same) for _, same in groupby(events, lambda event: event.name)]
        found.append(events)
    names = [*dict.fromkeys(event.name for events in found for event in events)]
    if not names:
        cause = f": {absences[0][0].recording}: {absences[0][1]}" if absences else ""
        raise ValueError(f"no recording has an event{cause}")
    for entry, remark in absences:
        print(f"fer: {entry.recording}: it has no events: {remark}", file=sys.stderr)
    wanted = _chosen(names, options.names)
    return [[event for event in events if event.name in wanted] for events in found]


def _chosen(names: Sequence[str], wanted: Collection[str]) -> set[str]:
    listed = ", ".join(names[:MAX_NAMES])
    for name in wanted:
        if fold(name) not in map(fold, names):
            raise ValueError(f"no event is named {name!r}; there are {listed}")
    chosen = {name for name in names if not wanted or fold(name) in map(fold, wanted)}
    if len(chosen) > MAX_NAMES:
        raise ValueError(
            f"the events have {len(chosen)} different names ({listed}, ...): "
            "choose some with --event-names, or another --event-field"
        )
    return chosen


def _from_bag(path: Path, topic: str, field: str | None) -> list[Event]:
    if not bag_files(path):
        raise LookupError(f"it is no bag, so it has no topic {topic}")
    from fer_ros.recordings.studies.bag_events import named_messages

    return [Event(name, ns / 1e9, True) for ns, name in named_messages(path, topic, field)]


def _read_table(
    path: Path, field: str | None, entries: Sequence[Entry], spellings: Spellings
) -> list[tuple[Row, Event]]:
    if not path.is_file():
        raise ValueError(f"there is no table of events {path}")
    if path.suffix.lower() == ".eaf":
        recording = next(entry.recording for entry in entries if entry.events == path)
        annotations = of_tier(path, read_eaf(path, recording), field, "--event-field")
        rows = [Row(n, {"time": c["start"], "event": c["label"]}) for n, c in annotations]
    else:
        rows = _rows(path, field)
    check_decimal_marks(path, rows, ["time"])
    pairs = []
    for row in rows:
        try:
            seconds = parse_seconds(row.cells.get("time", row.cells.get("time_ms", "")))
            if not (name := row.cells.get("event", "event")):
                raise ValueError("the event has no name")
        except ValueError as error:
            raise ValueError(f"{path}, line {row.line}: {error}") from None
        # A stamp in milliseconds has already been made seconds.
        if "time" not in row.cells and seconds < 1e9:
            seconds /= 1000
        pairs.append((row, Event(spellings.of(name), seconds)))
    if strays := [row for row in rows if not any(_is_about(e, row, path) for e in entries)]:
        lines = ", ".join(str(row.line) for row in strays[:10])
        remark = f"{len(strays)} rows are about none of the recordings (lines {lines})"
        print(f"fer: {path}: {remark}", file=sys.stderr)
    return pairs


def _rows(path: Path, field: str | None) -> list[Row]:
    columns = {**COLUMNS, "event": [heading_word(field)]} if field else COLUMNS
    for time in "time", "time_ms":
        unused: list[str] = []
        rows = read_table(path, columns, [time, "event"] if field else [time], unused)
        if rows is not None:
            if unused:
                remark = f"these columns are not used: {', '.join(unused)}"
                print(f"fer: {path}: {remark}", file=sys.stderr)
            return rows
    raise ValueError(f"{path} needs a heading with time and {field or 'event'}")


def _is_about(entry: Entry, row: Row, table: Path) -> bool:
    """A row is about every recording that its own columns do not rule out."""
    for column in "participant", "condition":
        if fold(row.cells.get(column, "")) not in ("", fold(getattr(entry, column))):
            return False
    cell, path = row.cells.get("recording", ""), entry.recording
    return cell in ("", path.name, path.stem) or path_in(table, cell).resolve() == path.resolve()
