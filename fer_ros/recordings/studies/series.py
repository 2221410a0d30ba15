"""One person's word, probabilities and actions over a recording, and their means in time."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import numpy as np

from fer_ros.labels import ACTIONS
from fer_ros.recordings.episodes import Runs
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.studies.subject import Region, subject_of
from fer_ros.temporal.steady import AMBIGUOUS, SETTLING, SPEAKING

READABLE = ("", SETTLING, AMBIGUOUS, SPEAKING)  # any other reason is a fault of the view
PLOT_STEPS = 400
SHORTEST_STEP_SECONDS = 0.1


class Series:
    """Takes a recording's moments. A frame's values stand until the next moment's time.

    Frames in which the face is missing or cannot be read do not count towards any mean.
    """

    def __init__(self, labels: Sequence[str], region: Region | None) -> None:
        self.names = [*(f"p_{label}" for label in labels), *ACTIONS]
        self.words = Runs()
        self.times = array("d")  # seconds from the first image
        self.recorded = array("d")  # the recorder's clock at each of them, in seconds
        self.first_stamp = 0.0  # the time of day of the first image, in seconds
        self.attentive_seconds = self.speaking_seconds = 0.0
        self._region = region
        self._rows = array("f")  # for each time: 1 if it counts, and then the values
        self._blank = [0.0] * (1 + len(self.names))
        self._attentive = self._speaking = False

    def add(self, moment: Moment) -> None:
        word, face = subject_of(moment.seen, self._region)
        if not self.times:
            self.first_stamp = moment.shot.time_of_day_ns / 1e9 - moment.seconds
        if self._attentive:
            self.attentive_seconds += moment.seconds - self.times[-1]
        if self._speaking:
            self.speaking_seconds += moment.seconds - self.times[-1]
        self._attentive = face is not None and face.attentive
        self._speaking = face is not None and face.speaking
        self.words.add(moment.seconds, word)
        self.times.append(moment.seconds)
        self.recorded.append(moment.shot.recorded_ns / 1e9)
        if face and face.reason in READABLE:
            actions = [face.actions[name] for name in ACTIONS]
            self._rows.fromlist([1.0, *face.probabilities.values(), *actions])
        else:
            self._rows.fromlist(self._blank)

    def means(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between neighbouring edges (seconds, along the last axis): the means, and their seconds.

        The means have one more axis, by `names`, and are NaN where no frame counts.
        """
        times = np.frombuffer(self.times)
        rows = np.frombuffer(self._rows, np.float32).reshape(len(times), -1)
        steps = np.diff(times)
        seconds, *sums = (
            np.diff(np.interp(edges, times, np.append(0, np.cumsum(column[:-1] * steps))))
            for column in rows.T
        )
        counted = np.where(seconds > 1e-6, seconds, np.nan)
        return np.stack(sums, -1) / counted[..., None], seconds

    def thinned(self) -> dict[str, list[float]]:
        """For a plot: by name, the means of equal steps from the first moment to the last."""
        start, end = self.times[0], self.times[-1]
        count = min(PLOT_STEPS, max(1, round((end - start) / SHORTEST_STEP_SECONDS)))
        means, _ = self.means(np.linspace(start, end, count + 1))
        return dict(zip(self.names, means.T.round(3).tolist(), strict=True))
