"""CSV output in which text stays text."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable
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
    def __init__(self, path: Path, heading: Iterable[str]) -> None:
        self._file = path.open("w", newline="", encoding="utf-8", errors="backslashreplace")
        self._writer = csv.writer(self._file)
        self.add(heading)

    def add(self, row: Iterable[object]) -> None:
        self._writer.writerow(map(_cell, row))

    def close(self) -> None:
        self._file.close()
