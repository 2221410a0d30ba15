"""Times as people write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from fer_ros.tables.reader import Row

CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:\.\d*)?)")
NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)\s*(?:s|secs?|seconds)?", re.I)
DATE = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?\s*(Z|[+-]\d\d:\d\d)?")
EPOCH_SECONDS = 1e8  # no recording lasts three years, so a larger time is a stamp


def is_time(text: str) -> bool:
    """Whether it has one of the forms that `parse_seconds` reads."""
    return any(form.fullmatch(text.replace(",", ".")) for form in (CLOCK, NUMBER, DATE))


def parse_seconds(text: str) -> float:
    """Seconds, mm:ss, hh:mm:ss.mmm, a date with its zone, or a stamp in s, ms, us or ns."""
    plain = text.strip().replace(",", ".")
    if match := CLOCK.fullmatch(plain):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        return 3600 * hours + 60 * minutes + seconds
    if match := NUMBER.fullmatch(plain):
        seconds = float(match[1])
        while seconds >= 1000 * EPOCH_SECONDS:
            seconds /= 1000
        return seconds
    if match := DATE.fullmatch(plain):
        day, clock, fraction, zone = match.groups()
        if zone is None:
            raise ValueError(f"{text!r} has no time zone: add Z, or an offset such as +01:00")
        moment = datetime.fromisoformat(f"{day}T{clock}{zone.replace('Z', '+00:00')}")
        return moment.timestamp() + float(fraction or 0)
    raise ValueError(f"{text!r} is not a time: write seconds, hh:mm:ss.mmm or a stamp")


def check_decimal_marks(path: Path, rows: Sequence[Row], columns: Sequence[str]) -> None:
    """Raise ValueError if the file suggests that a time's point or comma groups thousands."""
    times = [(line, cells.get(name, "")) for line, cells in rows for name in columns]
    marked = [(line, text) for line, text in times if re.search("[.,]", text) and ":" not in text]
    doubtful = [(n, text) for n, text in marked if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text)]
    mixed = all(any(mark in text for _, text in marked) for mark in ".,")
    hundreds = any(re.fullmatch(r"\d{3}", text) for _, text in times)
    if doubtful and (mixed or (hundreds and doubtful == marked)):
        raise ValueError(
            f"{path}, line {doubtful[0][0]}: {doubtful[0][1]!r} may be thousands or a decimal; "
            "use one decimal mark throughout, and no grouping"
        )
