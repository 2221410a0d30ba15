"""Reads labelled time intervals from a CSV file, an ELAN file or ELAN's tab-separated export."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN, canonical
from fer_ros.recordings.studies.subject import Region
from fer_ros.tables.elan import MODEL_LABELLED, of_tier, read_eaf
from fer_ros.tables.reader import (
    DELIMITERS,
    OpenQuoteError,
    Row,
    heading_word,
    read_table,
    read_text,
    split_rows,
)
from fer_ros.tables.times import check_decimal_marks, is_time, parse_seconds

MAX_ROWS, MAX_BYTES = 10**6, 2**27
UNITS = ("", "s", "sec", "seconds", "ssmsec", "hhmmssms")


def _headings(*names: str, units: tuple[str, ...] = UNITS) -> list[str]:
    return [f"{name}{time}{unit}" for name in names for time in ("", "time") for unit in units]


STARTS, ENDS = ("start", "begin", "onset", "from"), ("end", "stop", "offset", "to")
COLUMNS = {
    "start": _headings(*STARTS),
    "end": _headings(*ENDS),
    "start_ms": _headings(*STARTS, units=("ms", "msec")),
    "end_ms": _headings(*ENDS, units=("ms", "msec")),
    "duration": _headings("duration", "length"),
    "duration_ms": _headings("duration", "length", units=("ms", "msec")),
    "label": ["label", "expression", "emotion", "annotation", "class", "value"],
    "tier": ["tier"],
    **{name: [name, name[0]] for name in ("x", "y", "width", "height")},
}
NO_FACE = ("no face", "no_face", "noface", "none", "empty", "absent")


@dataclass(frozen=True)
class LabelOptions:
    """How to read a labels file."""

    known: Collection[str]  # the models' labels
    tier: str | None = None
    renames: Mapping[str, str] = field(default_factory=dict)  # to an empty string: not scored
    region: Region | None = None
    recording: Path | None = None  # that the labels are wanted for


def read_labels(
    path: Path, options: LabelOptions, remarks: list[str] | None = None
) -> list[Interval]:
    """Times are as the file has them. ValueError names the line and the cause.

    If the labels are a model's draft, that is added to `remarks`.
    """
    if not path.is_file():
        raise ValueError(f"there is no labels file {path}")
    if path.stat().st_size > MAX_BYTES or path.read_bytes().count(b"\n") > MAX_ROWS:
        raise ValueError(f"{path} has more than {MAX_ROWS} rows, or {MAX_BYTES >> 20} MiB")
    if path.suffix.lower() == ".eaf":
        rows = read_eaf(path, options.recording)
    else:
        rows = _with_heading(path, options.tier) or _without_heading(path)
    rows = of_tier(path, rows, options.tier, "--tier")
    if rows and remarks is not None and rows[0].cells.get("tier", "").endswith(MODEL_LABELLED):
        remarks.append(
            f"MODEL-LABELLED: the tier {rows[0].cells['tier']!r} of {path} is a model's draft; "
            "rename it in ELAN once a person has corrected it"
        )
    check_decimal_marks(path, rows, ("start", "end"))
    intervals = []
    for line, cells in rows:
        try:
            if label := _label(cells["label"], options):
                intervals.append(
                    Interval(*_times(cells), label, _region(cells) or options.region, line)
                )
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
    if not intervals:
        raise ValueError(f"{path} has no labelled interval; it needs rows of start, end and label")
    return intervals


def _with_heading(path: Path, tier: str | None) -> list[Row] | None:
    # ELAN can also give each tier a column.
    columns = {**COLUMNS, "label": [*filter(None, [heading_word(tier or "")]), *COLUMNS["label"]]}
    for times in (
        ["start", "end"],
        ["start_ms", "end_ms"],
        ["start", "duration"],
        ["start_ms", "duration_ms"],
    ):
        if rows := read_table(path, columns, [*times, "label"]):
            return rows
        if read_table(path, columns, times):
            raise ValueError(
                f"{path} has no column named label: rename one, or name it with --tier"
            )
    return None


def _without_heading(path: Path) -> list[Row]:
    """start, end, label; or ELAN's tier, participant, times in several forms, and annotation."""
    text = read_text(path)
    for delimiter in reversed(DELIMITERS):
        try:
            lines = [(line, cells) for line, cells in _split(text, delimiter) if any(cells[1:])]
        except OpenQuoteError as error:
            raise ValueError(f"{path}, {error}") from None
        except csv.Error:
            continue
        timed = [sum(map(is_time, cells)) >= 2 for _, cells in lines]
        if any(timed):
            # What has a row's cells and one of its times is a faulty row, and not a title.
            width = len(lines[timed.index(True)][1])
            first = [len(cells) == width and any(map(is_time, cells)) for _, cells in lines]
            rows = [_bare_row(path, *line) for line in lines[first.index(True) :]]
            _check_ends(path, rows)
            return rows
    return []


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """ELAN writes an annotation as it was typed, so between tabs a quote may stand alone."""
    for line, cells in split_rows(text, delimiter, quoted=delimiter != "\t"):
        yield line, [re.sub(r'^"(.*)"$', r"\1", cell) for cell in cells]


def _check_ends(path: Path, rows: list[Row]) -> None:
    """An export of beginnings and durations has two times in a row as well."""
    spans = [
        _times(cells)
        for _, cells in rows
        if "tier" in cells and cells["tier"] == rows[0].cells.get("tier")
    ]
    pairs = [(one, other[0]) for one, other in pairwise(spans) if one[0]]
    if pairs and all(math.isclose(start + end, after) for (start, end), after in pairs):
        raise ValueError(f"{path}: its second times may be ends or durations; add a heading")


def _bare_row(path: Path, line: int, cells: list[str]) -> Row:
    places = [index for index, cell in enumerate(cells) if is_time(cell)]
    if places[:2] == [0, 1] and not any(cells[3:]):
        return Row(line, {"start": cells[0], "end": cells[1], "label": "".join(cells[2:3])})
    if len(places) > 2 and places[-1] == len(cells) - 1 and cells[-1].isdecimal():
        places.pop()  # the annotation comes last, and this one is a code
    # ELAN gives the beginning in each chosen form, then the end, then the duration.
    precise = [index for index in places if not cells[index].isdecimal()]
    times = [cells[index] for index in precise or places[-3:]]
    if not precise and len(times) == 3 and int(times[1]) - int(times[0]) != int(times[2]):
        times = times[1:]
    later = [time for time in times if parse_seconds(time) > parse_seconds(times[0])]
    if not later or 0 in places:
        raise ValueError(
            f"{path}, line {line}: cannot tell its start, end and label; add a heading"
        )
    unit, label = "" if precise else "_ms", "".join(cells[places[-1] + 1 :][:1])
    return Row(
        line, {"tier": cells[0], f"start{unit}": times[0], f"end{unit}": later[0], "label": label}
    )


def _times(cells: Mapping[str, str]) -> tuple[float, float]:
    unit, last = next(
        (unit, last)
        for last in ("end", "duration")
        for unit in ("", "_ms")
        if {f"start{unit}", f"{last}{unit}"} <= cells.keys()
    )
    texts, scale = (cells[f"start{unit}"], cells[f"{last}{unit}"]), 1000 if unit else 1
    start, end = (parse_seconds(text) for text in texts)
    if last == "duration":
        end = start + end / (scale if start > 1e9 else 1)
    if end <= start:
        raise ValueError(f"it ends at {texts[1]}, which is not after its start at {texts[0]}")
    return (start, end) if start > 1e9 else (start / scale, end / scale)


def _label(text: str, options: LabelOptions) -> str:
    label = canonical(text)
    label = options.renames.get(label, NOBODY if label in NO_FACE else label)
    if label in ("", UNKNOWN):
        return ""
    if label not in (*options.known, NOBODY, NO_CAMERA):
        raise ValueError(
            f"{text!r} is not one of {', '.join(options.known)} or nobody; "
            "say what it means with --label-map NAME=LABEL, or leave it out with NAME="
        )
    return label


def _region(cells: Mapping[str, str]) -> Region | None:
    texts = [cells.get(name, "") for name in Region._fields]
    return Region.parse(texts) if any(texts) else None
