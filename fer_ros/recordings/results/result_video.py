"""A recording as a video, with the results drawn on it or clean."""

from __future__ import annotations

from pathlib import Path

from fer_ros.display.drawing import annotate
from fer_ros.recordings.ffmpeg import add_sound
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.video import VideoWriter


class ResultVideo:
    """Its time 0 is `start` seconds after the recording's first image.

    A clean one of a video file has that file's sound.
    """

    def __init__(self, path: Path, clean: bool, start: float) -> None:
        self._path, self._clean, self._start = path, clean, start
        self._writer = VideoWriter(path)
        self._sound: Path | None = None

    def add(self, moment: Moment) -> None:
        shot = moment.shot
        if moment.is_frame:
            bgr = shot.stamped.frame.bgr()
            self._writer.write(
                moment.seconds - self._start, bgr if self._clean else annotate(bgr, moment.seen)
            )
        # Only a stream that has ended gets its sound: a run that is interrupted stops at once.
        is_wanted = self._clean and not shot.topic and not moment.is_frame
        self._sound = Path(shot.source) if is_wanted else None

    def close(self) -> None:
        self._writer.close()
        if self._sound is not None:
            add_sound(self._path, self._sound, self._start, self._writer.seconds)
