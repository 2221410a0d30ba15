"""CSV output in which text stays text."""

from __future__ import annotations

import contextlib
import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 4)
    # A spreadsheet would run such a label or file name as a formula.
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
        else value
    )


class Sheet:
    """A CSV file that is written row by row. Numbers get four decimals, and NaN is left empty."""

    def __init__(self, path: Path, heading: Iterable[str]) -> None:
        self._file = path.open("w", newline="", encoding="utf-8", errors="backslashreplace")
        self._writer = csv.writer(self._file)
        self.add(heading)

    def add(self, row: Iterable[object]) -> None:
        self._writer.writerow(map(_cell, row))

    def close(self) -> None:
        self._file.close()


def write_rows(path: Path, rows: Sequence[Mapping[str, object]], first: Iterable[str] = ()) -> None:
    """A whole table. Its columns are `first`, and then the rows' keys as they come."""
    heading = [*dict.fromkeys([*first, *(name for row in rows for name in row)])]
    with contextlib.closing(Sheet(path, heading)) as sheet:
        for row in rows:
            sheet.add(row.get(name, "") for name in heading)
