"""Runs one labelled recording under each variant of the settings, and lines up the results."""

from __future__ import annotations

import contextlib
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from fer_ros.evaluation.recordings.intervals import Interval, Region, place
from fer_ros.evaluation.recordings.study import Entry
from fer_ros.evaluation.recordings.timeline import Stretch, Tally, runs_of, stretches
from fer_ros.labels import NO_CAMERA, NOBODY
from fer_ros.methods import trained_on
from fer_ros.recordings.episodes import Episodes
from fer_ros.recordings.replay import Moment, replay
from fer_ros.recordings.sources import open_recording
from fer_ros.settings import NodeSettings
from fer_ros.training.examples import checksum_of

WORST = 8


@dataclass
class Trace:
    """What one variant said: only the changes are kept."""

    changes: dict[Region | None, list[tuple[float, str]]]
    faces: dict[int, list[Interval]] = field(default_factory=dict)
    episodes: Episodes = field(default_factory=Episodes)

    def add(self, moment: Moment) -> None:
        for region, changes in self.changes.items():
            word = moment.seen.expression
            if region is not None and word != NO_CAMERA:
                inside = [face for face in moment.seen.faces if region.holds(face)]
                word = max(inside, key=lambda face: face.size).expression if inside else NOBODY
            if not changes or changes[-1][1] != word:
                changes.append((round(moment.seconds, 5), word))
        for e in self.episodes.add(moment):
            self.faces.setdefault(e.face_id, []).append(Interval(e.start, e.end, e.expression))


@dataclass(frozen=True)
class Result:
    """Of one recording under one variant."""

    truth: dict[Region | None, list[Interval]]
    said: dict[Region | None, list[Interval]]
    faces: dict[int, list[Interval]]
    tally: Tally

    def worst(self) -> list[Stretch]:
        found = [s for key in self.truth for s in stretches(self.truth[key], self.said[key])]
        return sorted((s for s in found if s.truth != s.said), key=lambda s: s.start - s.end)[
            :WORST
        ]


@dataclass(frozen=True)
class Evaluated:
    entry: Entry
    topic: str
    duration: float
    remarks: list[str]
    results: list[Result]  # for each variant


def evaluate_recording(
    entry: Entry, intervals: Sequence[Interval], variants: Sequence[NodeSettings]
) -> Evaluated:
    traces = [Trace({interval.region: [] for interval in intervals}) for _ in variants]
    frame_times, first_stamp, duration = array("d"), 0.0, 0.0
    known = [trained_on(settings) for settings in variants]
    taught = Counter[str]()  # frames, by the model that learned from them
    try:
        with contextlib.closing(open_recording(entry.recording, entry.topic)) as recording:
            if recording.still:
                raise ValueError("photos have no time: score them as a data set, without --labels")
            for index, moment in replay(recording, variants):
                traces[index].add(moment)
                duration = moment.seconds
                if known[index] and moment.is_frame:
                    checksum = checksum_of(moment.shot.stamped.frame.image())
                    taught[variants[index].model] += checksum in known[index]
                if index == 0 and moment.is_frame:
                    if not frame_times:
                        first_stamp = moment.shot.time_of_day_ns / 1e9 - duration
                    frame_times.append(round(moment.seconds, 5))
    except ValueError as error:
        raise ValueError(f"{entry.recording}: {error}") from error
    truth = place(entry.labels, intervals, first_stamp, duration, entry.offset)
    results = []
    for trace in traces:
        said = {key: runs_of(changes, duration) for key, changes in trace.changes.items()}
        tally = Tally.total(Tally.of(truth[key], said[key], frame_times) for key in truth)
        results.append(Result(truth, said, trace.faces, tally))
    if not results[0].tally.frames.total():
        raise ValueError(f"{entry.labels}: no frame of {entry.recording} lies in its intervals")
    remarks = recording.remarks() + [
        f"NOT HELD OUT: {model} was taught on this recording" for model in +taught
    ]
    return Evaluated(entry, recording.topic, duration, remarks, results)
