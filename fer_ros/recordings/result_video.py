"""A recording as a video, with the results drawn on it or clean."""

from __future__ import annotations

from pathlib import Path

from fer_ros.display.drawing import annotate
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.video import VideoWriter


class ResultVideo:
    """Its time 0 is `start` seconds after the recording's first image."""

    def __init__(self, path: Path, clean: bool, start: float) -> None:
        self._writer, self._clean, self._start = VideoWriter(path), clean, start
        self.close = self._writer.close

    def add(self, moment: Moment) -> None:
        if moment.is_frame:
            bgr = moment.shot.stamped.frame.bgr()
            self._writer.write(
                moment.seconds - self._start, bgr if self._clean else annotate(bgr, moment.seen)
            )
