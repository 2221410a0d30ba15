"""Runs one labelled recording under each variant of the settings, and lines up the results."""

from __future__ import annotations

import contextlib
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fer_ros.evaluation.recordings.intervals import Interval, place
from fer_ros.evaluation.recordings.timeline import Stretch, Tally, stretches
from fer_ros.methods import load_classifier, trained_on
from fer_ros.recordings.episodes import FaceRuns, Run
from fer_ros.recordings.replay import Moment, replay, shots_of
from fer_ros.recordings.sources import open_recording
from fer_ros.recordings.studies.manifest import Entry
from fer_ros.recordings.studies.series import Series
from fer_ros.recordings.studies.subject import Region
from fer_ros.settings import NodeSettings
from fer_ros.training.examples import checksum_of

WORST = 8


@dataclass(frozen=True)
class Result:
    """Of one recording under one variant. A region of None stands for the addressee."""

    truth: dict[Region | None, list[Interval]]
    said: dict[Region | None, list[Run]]
    curves: dict[Region | None, dict[str, list[float]]]  # as `Series.thinned` gives them
    faces: dict[int, list[Run]]
    tally: Tally
    model_hash: str

    def worst(self) -> list[Stretch]:
        """The longest stretches with a wrong word."""
        found = [s for key in self.truth for s in stretches(self.truth[key], self.said[key])]
        wrong = [stretch for stretch in found if stretch.truth != stretch.said]
        return sorted(wrong, key=lambda stretch: stretch.start - stretch.end)[:WORST]


@dataclass(frozen=True)
class Evaluated:
    """One recording under all variants."""

    entry: Entry
    topic: str
    duration: float  # seconds
    remarks: list[str]
    results: list[Result]  # for each variant


class Trace:
    """What one variant said about each labelled region, and about each face."""

    def __init__(self, settings: NodeSettings, intervals: Sequence[Interval]) -> None:
        classifier = load_classifier(settings)
        self._hash = classifier.digest
        regions = dict.fromkeys(interval.region for interval in intervals)
        self._series = {region: Series(classifier.labels, region) for region in regions}
        self._faces = FaceRuns()

    def add(self, moment: Moment) -> None:
        self._faces.add(moment)
        for series in self._series.values():
            series.add(moment)

    def against(
        self, truth: dict[Region | None, list[Interval]], frame_times: Sequence[float]
    ) -> Result:
        said = {region: series.words.all() for region, series in self._series.items()}
        curves = {region: series.thinned() for region, series in self._series.items()}
        tally = Tally.total(Tally.of(truth[key], said[key], frame_times) for key in truth)
        return Result(truth, said, curves, self._faces.by_id, tally, self._hash)


def evaluate_recording(
    entry: Entry,
    labels: Path,
    intervals: Sequence[Interval],
    variants: Sequence[NodeSettings],
    progress: bool = False,
) -> Evaluated:
    """`intervals` are as they were read from the file `labels`. Raises ValueError."""
    traces = [Trace(settings, intervals) for settings in variants]
    frame_times, first_stamp, duration = array("d"), 0.0, 0.0
    known = [trained_on(settings) for settings in variants]
    taught: list[str] = []  # the models that learned from one of its frames
    with contextlib.closing(open_recording(entry.recording, entry.topic)) as recording:
        if recording.still:
            raise ValueError("photos have no time: score them as a data set, without --labels")
        for index, moment in replay(recording, variants, shots=shots_of(recording, progress)):
            traces[index].add(moment)
            duration = moment.seconds
            if known[index] and moment.is_frame:
                checksum = checksum_of(moment.shot.stamped.frame.image())
                if checksum in known[index] and variants[index].model not in taught:
                    taught.append(variants[index].model)
            if index == 0 and moment.is_frame:
                if not frame_times:
                    first_stamp = moment.shot.time_of_day_ns / 1e9 - duration
                frame_times.append(round(moment.seconds, 5))
    truth = place(labels, intervals, first_stamp, duration, entry.offset)
    results = [trace.against(truth, frame_times) for trace in traces]
    if not results[0].tally.frames.total():
        raise ValueError(f"no frame lies in the intervals of {labels}")
    remarks = recording.remarks() + [
        f"NOT HELD OUT: {model} was taught on this recording" for model in taught
    ]
    return Evaluated(entry, recording.topic, duration, remarks, results)
