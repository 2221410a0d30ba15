"""Labelled stretches of time, and how they are laid onto a recording."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fer_ros.recordings.studies.subject import Region
from fer_ros.tables.times import EPOCH_SECONDS

OVERRUN_SECONDS = 2.0  # people let the last label run a little past the end
OVERLAP_SECONDS = 0.05  # and let neighbours share a frame


class Interval(NamedTuple):
    """A row of a labels file, in seconds."""

    start: float
    end: float
    label: str
    region: Region | None = None  # None: the addressee
    line: int = 0


def place(
    path: Path, intervals: Sequence[Interval], first_stamp: float, duration: float, offset: float
) -> dict[Region | None, list[Interval]]:
    """In seconds from the first image, in order, and joined where one label goes on."""

    def fits(start: float, end: float) -> bool:
        return -OVERRUN_SECONDS <= start < duration and 0 < end <= duration + OVERRUN_SECONDS

    def misses(origin: float) -> list[Interval]:
        return [
            i for i in intervals if not fits(i.start + offset - origin, i.end + offset - origin)
        ]

    # A simulator's stamps are small numbers too, so only the fit can tell them from seconds.
    stamped = intervals[0].start > EPOCH_SECONDS or (misses(0) and not misses(first_stamp))
    origin = first_stamp if stamped else 0.0
    if missing := misses(origin):
        start, end, *_, line = missing[0]
        raise ValueError(
            f"{path}, line {line}: {start + offset:.3f} to {end + offset:.3f} s "
            f"misses the recording, which runs from {origin:.3f} to {origin + duration:.3f} s; "
            "check the unit, or use --offset"
        )
    placed: dict[Region | None, list[Interval]] = {}
    for interval in sorted(intervals, key=lambda interval: interval.start):
        # Rounded, since a stamp in floating point is only good to a microsecond.
        start, end = (round(min(max(t - origin + offset, 0), duration), 5) for t in interval[:2])
        lane = placed.setdefault(interval.region, [])
        if lane and lane[-1].label == interval.label and start <= lane[-1].end:
            lane[-1] = lane[-1]._replace(end=max(end, lane[-1].end))
            continue
        if lane and start < lane[-1].end - OVERLAP_SECONDS:
            raise ValueError(
                f"{path}, line {interval.line}: {interval.label} overlaps {lane[-1].label} "
                f"of line {lane[-1].line}; one face has one label at a time"
            )
        lane.append(interval._replace(start=max(start, lane[-1].end) if lane else start, end=end))
    return placed
