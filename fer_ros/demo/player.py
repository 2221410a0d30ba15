"""Shows and records what the demo says, and plays it where there is no ROS."""

from __future__ import annotations

import contextlib
import itertools
import threading
from pathlib import Path

import cv2
import numpy as np

from fer_ros.demo.sources import open_source
from fer_ros.display.drawing import annotate
from fer_ros.display.window import Window
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN
from fer_ros.recordings.replay import replay
from fer_ros.recordings.sources import paced
from fer_ros.recordings.video import VideoWriter
from fer_ros.settings import NodeSettings


class Audience:
    """Prints each new word, and keeps the annotated frames as a film and one as a picture."""

    def __init__(
        self, folder: Path, window: Window | None, stop: threading.Event, seconds: float | None
    ) -> None:
        for number in itertools.count(1):
            self.film, self.picture = folder / f"demo-{number}.mp4", folder / f"demo-{number}.png"
            if not (self.film.exists() or self.picture.exists()):
                break
        self._writer = VideoWriter(self.film)
        self._window, self._stop, self._limit = window, stop, seconds
        self._start_ns: int | None = None
        self._seconds = self._word_seconds = self._longest = 0.0
        self._word = ""
        self._best: np.ndarray | None = None

    def hear(self, topic: str, word: str) -> None:
        """Print what was said, with the time of the latest frame."""
        print(f"{self._seconds:6.2f} s  {topic:<24} {word}", flush=True)

    def hear_expression(self, topic: str, word: str) -> None:
        """Print the word if it is new."""
        if word != self._word:
            self._word, self._word_seconds = word, self._seconds
            self.hear(topic, word)

    def see(self, stamp_ns: int, bgr: np.ndarray) -> None:
        """Take an annotated frame. Sets `stop` when the time is up or the window is closed."""
        if self._start_ns is None:
            self._start_ns = stamp_ns
            self.film.parent.mkdir(parents=True, exist_ok=True)
        self._seconds = (stamp_ns - self._start_ns) / 1e9
        self._writer.write(self._seconds, bgr)
        # The picture is of the last label that lasted, up to a second into it.
        lasted = min(self._seconds - self._word_seconds, 1.0)
        labelled = self._word not in (UNKNOWN, NOBODY, NO_CAMERA)
        if self._best is None or (labelled and min(self._longest, 0.9) <= lasted < 1.0):
            self._best, self._longest = bgr, lasted if labelled else 0.0
        closed = self._window is not None and not self._window.show(bgr)
        if closed or (self._limit is not None and self._seconds >= self._limit):
            self._stop.set()

    def close(self) -> None:
        """Finish the film and write the picture."""
        self._writer.close()
        if self._best is not None:
            cv2.imencode(".png", self._best)[1].tofile(self.picture)
            print(f"Wrote {self.film} and {self.picture}")


def run_without_ros(
    source: str, settings: NodeSettings, audience: Audience, stop: threading.Event
) -> None:
    """Play the source through the recognizer at its own pace."""
    with contextlib.closing(open_source(source)) as recording:
        shots = paced(recording.shots(), stop)
        for _, moment in replay(recording, [settings], shots=shots):
            audience.hear_expression("expression", moment.seen.expression)
            if moment.is_frame:
                bgr = annotate(moment.shot.stamped.frame.bgr(), moment.seen)
                audience.see(round(moment.seconds * 1e9), bgr)
