"""What a study wants to know about one recording, with no labels to compare it with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fer_ros.methods import Classifier
from fer_ros.recordings.episodes import FaceRuns, Run
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.studies.events import Event, Window
from fer_ros.recordings.studies.series import READABLE, SHORTEST_STEP_SECONDS, Series
from fer_ros.recordings.studies.subject import Region
from fer_ros.tables.times import EPOCH_SECONDS

MAX_COURSE_STEPS = 100
# From this much, a face that was passed over is more than the moment that it takes to be chosen.
OVERLOOKED_SHARE, OVERLOOKED_SECONDS = 0.2, 1.0


@dataclass(frozen=True)
class Around:
    """One event. Arrays have a last axis by `Measured.means`, and NaN where no face was read."""

    name: str
    seconds: float  # from the first image
    before: np.ndarray
    after: np.ndarray
    course: np.ndarray  # for each step between `course_edges`


@dataclass(frozen=True)
class Measured:
    """Of the addressee, or of the person in a region. Times are seconds from the first image."""

    labels: Sequence[str]
    model: str  # its name and its hash
    start: float
    end: float
    words: list[Run]
    face_seconds: float  # in which the face could be read; the means are of this time
    means: dict[str, float]  # of `p_LABEL` and each action
    attentive_seconds: float
    speaking_seconds: float
    curves: dict[str, list[float]]  # as `Series.thinned` gives them
    faces: dict[int, list[Run]]  # everyone's
    events: list[Around]


def course_edges(window: Window) -> np.ndarray:
    """Seconds from an event, in equal steps on each side of it."""
    step = max(SHORTEST_STEP_SECONDS, sum(window) / MAX_COURSE_STEPS)
    before, after = (np.linspace(0, side, max(1, round(side / step)) + 1) for side in window)
    return np.concatenate([-before[:0:-1], after])


class Measurer:
    """Takes a recording's moments."""

    def __init__(self, classifier: Classifier, region: Region | None) -> None:
        self._classifier = classifier
        self._series, self._faces = Series(classifier.labels, region), FaceRuns()
        self._region = region
        self._overlooked_seconds = 0.0  # in which a face could be read, but none was the addressee
        self._is_overlooking = False
        self._shape: tuple[int, ...] = ()

    def add(self, moment: Moment) -> None:
        if self._is_overlooking:
            self._overlooked_seconds += moment.seconds - self._series.times[-1]
        if self._region is None:
            is_readable = any(face.reason in READABLE for face in moment.seen.faces)
            self._is_overlooking = is_readable and moment.seen.addressee is None
        self._shape = moment.shape
        self._series.add(moment)
        self._faces.add(moment)

    def result(self, events: Sequence[Event], window: Window, remarks: list[str]) -> Measured:
        """What is odd about the recording or its events is added to `remarks`."""
        series = self._series
        start, end = series.times[0], series.times[-1]
        [means], [face_seconds] = series.means(np.array([start, end]))
        if self._overlooked_seconds > max(OVERLOOKED_SECONDS, OVERLOOKED_SHARE * (end - start)):
            height, width = self._shape
            remarks.append(
                f"for {self._overlooked_seconds:.1f} of {end - start:.1f} s a face could be read "
                "but was not the addressee, who must first look towards the camera, so that time "
                f"counts as unknown; --region 0 0 {width} {height} takes the largest face instead"
            )
        return Measured(
            self._classifier.labels,
            f"{self._classifier.name}, {self._classifier.digest}",
            start,
            end,
            series.words.all(),
            float(face_seconds),
            dict(zip(series.names, means.tolist(), strict=True)),
            series.attentive_seconds,
            series.speaking_seconds,
            series.thinned(),
            self._faces.by_id,
            self._around(events, window, remarks) if events else [],
        )

    def _around(self, events: Sequence[Event], window: Window, remarks: list[str]) -> list[Around]:
        times = self._placed(events, remarks)
        inside = self._is_inside(times)
        if not inside.all():
            remarks.append(
                f"{(~inside).sum()} of its {len(events)} events lie outside the time that was "
                f"analysed, {self._series.times[0]:.1f} to {self._series.times[-1]:.1f} s"
            )
        names, times = np.array([event.name for event in events])[inside], times[inside]
        repeats = (names[1:] == names[:-1]) & (np.diff(times) < window.before)
        if repeats.sum() > len(times) / 2:
            remarks.append(
                f"most of its events repeat one of less than {window.before:g} s before; "
                "if they are a state, use --on-change"
            )
        sides, _ = self._series.means(times[:, None] + [-window.before, 0, window.after])
        courses, _ = self._series.means(times[:, None] + course_edges(window))
        rows = zip(names.tolist(), times.tolist(), sides, courses.astype(np.float32), strict=True)
        return [Around(name, time, side[0], side[1], course) for name, time, side, course in rows]

    def _placed(self, events: Sequence[Event], remarks: list[str]) -> np.ndarray:
        """The events' seconds from the first image."""
        series, times = self._series, np.array([event.time for event in events])
        if events[0].recorded:
            # By the frames that were recorded around it: the camera's clock may be another.
            recorded = np.maximum.accumulate(series.recorded)
            return times + np.interp(times, recorded, np.array(series.times) - recorded)
        as_stamps = times - series.first_stamp
        placed = np.where(times > EPOCH_SECONDS, as_stamps, times)
        # A simulator's stamps are small numbers too, so only the fit can tell them from seconds.
        if self._is_inside(as_stamps).all() and not self._is_inside(placed).any():
            remarks.append("its events' times fit only as stamps, and are taken for stamps")
            return as_stamps
        return placed

    def _is_inside(self, times: np.ndarray) -> np.ndarray:
        return (self._series.times[0] <= times) & (times < self._series.times[-1])
