"""Video files and webcams, read and written with their true times."""

from __future__ import annotations

import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from fer_ros.recordings.ffmpeg import CODECS, Encoder

__all__ = ["CODECS", "VideoWriter", "count_frames", "read_video", "read_webcam"]

USUAL_RATE = 30.0
MAX_STRETCH = 4


@contextlib.contextmanager
def _for_opencv(path: Path) -> Iterator[str]:
    """A name to open it by. OpenCV crashes on one that is not UTF-8, so it gets a link's."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, f"video{path.suffix if path.suffix.isascii() else ''}")
        link.symlink_to(path.resolve())
        yield str(link)


def _pixel_shape(capture: cv2.VideoCapture) -> tuple[float, float]:
    """How a player stretches the frames, across and down, where their pixels are not square."""
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if not (across > 0 and down > 0 and 1 / MAX_STRETCH <= across / down <= MAX_STRETCH):
        return 1, 1
    turned = (
        capture.get(cv2.CAP_PROP_ORIENTATION_AUTO)
        and capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180
    )
    return (1, across / down) if turned else (across / down, 1)


def read_video(path: Path) -> Iterator[tuple[int, np.ndarray]]:
    """Nanoseconds from the start, and BGR frames."""
    with _for_opencv(path) as name:
        capture = cv2.VideoCapture(name)
    stretch = _pixel_shape(capture)
    rate = capture.get(cv2.CAP_PROP_FPS)
    period_ns = round(1e9 / (rate if 0 < rate < 1000 else USUAL_RATE))
    stamp_ns = None
    for frame in _grab(capture):
        told_ns = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
        # OpenCV 4 gives a time of 0 for the frames that the decoder still holds at the end.
        stamp_ns = told_ns if stamp_ns is None or told_ns > stamp_ns else stamp_ns + period_ns
        yield stamp_ns, frame if stretch == (1, 1) else cv2.resize(frame, None, None, *stretch)
    if stamp_ns is None:
        raise ValueError(f"{path} is not a video that OpenCV can read")


def count_frames(path: Path) -> int | None:
    """As the container tells it, which is near enough for a progress bar."""
    with _for_opencv(path) as name:
        count = cv2.VideoCapture(name).get(cv2.CAP_PROP_FRAME_COUNT)
    return int(count) if count > 0 else None


def read_webcam(device: int | str) -> Iterator[tuple[int, np.ndarray]]:
    """Nanoseconds from the opening, and BGR frames. ValueError says that the camera has gone."""
    capture = cv2.VideoCapture(device)
    if not capture.isOpened():
        raise ValueError(f"cannot open webcam {device}: is it plugged in, free and yours to use?")
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
    start_ns = time.monotonic_ns()
    for frame in _grab(capture):
        yield time.monotonic_ns() - start_ns, frame
    raise ValueError(f"webcam {device} stopped sending pictures")


def _grab(capture: cv2.VideoCapture) -> Iterator[np.ndarray]:
    try:
        while (frame := capture.read()[1]) is not None:
            yield frame
    finally:
        capture.release()


class VideoWriter:
    """Shows each frame until the next one's time, so that drops do not shorten the film.

    The suffix of `path` chooses the codec.
    """

    def __init__(self, path: Path, rate: float = USUAL_RATE) -> None:
        self._path, self._rate = path, rate
        self._encoder: Encoder | None = None
        self._last: np.ndarray = np.empty(0, np.uint8)
        self._written = 0

    @property
    def seconds(self) -> float:
        """The length of the film, once it is closed."""
        return self._written / self._rate

    def write(self, seconds: float, bgr: np.ndarray) -> None:
        """`seconds` counts from the start of the film, whose size is that of its first frame."""
        if self._encoder is None:
            self._encoder, self._last = Encoder(self._path, bgr.shape[:2], self._rate), bgr
        while self._written < round(seconds * self._rate):
            self._encoder.write(self._last)
            self._written += 1
        same = bgr.shape == self._last.shape
        self._last = bgr if same else cv2.resize(bgr, self._last.shape[1::-1])

    def close(self) -> None:
        """Raises ValueError if the file could not be written whole."""
        encoder, self._encoder = self._encoder, None
        if encoder is not None:
            encoder.write(self._last)
            self._written += 1
            encoder.close()
