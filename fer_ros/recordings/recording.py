"""Anything that gives frames: a bag, a video, a webcam, photos or the demo scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from fer_ros.frames.cdr import Stamped
from fer_ros.frames.encodings import RawFrame
from fer_ros.recordings.photos import read_photo

LISTED = 20


class Shot(NamedTuple):
    """One frame of a recording. `recorded_ns` is the recorder's time, and `source` the file."""

    stamped: Stamped
    recorded_ns: int
    source: str
    camera_info: Any = None
    cdr: tuple[bytes, bytes] | None = None  # a bag's own image and camera_info messages, as CDR
    topic: str = ""

    @property
    def time_of_day_ns(self) -> int:
        """What a labels file with stamps refers to."""
        return self.stamped.stamp_ns or self.recorded_ns


class PhotoFrame:
    """A photo is read in grey, and read again for whoever needs its colours."""

    def __init__(self, path: Path) -> None:
        self._path, self._grey = path, read_photo(path)
        self.data = self._grey.reshape(-1)

    def grey(self) -> np.ndarray:
        return self._grey

    def bgr(self) -> np.ndarray:
        return read_photo(self._path, cv2.IMREAD_COLOR)

    def image(self, colour: bool = False) -> np.ndarray:
        return self.bgr() if colour else self._grey


class Recording:
    """A source of shots, which keeps an account of what was wrong with it."""

    still = False  # the frames are photos, with nothing between them
    compressed = False
    topic = ""
    length: int | None = None  # in frames, where that is known beforehand

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.warnings: list[str] = []
        self.refusals: Counter[str] = Counter()

    def shots(self) -> Iterator[Shot]:
        """From the start, each time that it is called."""
        raise NotImplementedError

    def refuse(self, cause: object) -> None:
        """Count a frame that is skipped."""
        self.refusals[str(cause)] += 1

    def warn(self, remark: str) -> None:
        """Keep a remark, unless there are many already."""
        if len(self.warnings) < LISTED:
            self.warnings.append(remark)

    def remarks(self) -> list[str]:
        """What was wrong with it, once it has been read."""
        skipped = [f"{count} skipped: {cause}" for cause, count in self.refusals.most_common()]
        if len(skipped) > LISTED:
            skipped[LISTED:] = [f"{self.refusals.total()} frames were skipped in all"]
        return [*dict.fromkeys(self.warnings), *skipped]

    def close(self) -> None:
        """Let go of its files."""
        pass


class VideoRecording(Recording):
    """`frames` gives nanoseconds from the start, and BGR pictures."""

    def __init__(
        self,
        path: Path,
        frames: Callable[[], Iterator[tuple[int, np.ndarray]]],
        length: int | None = None,
    ) -> None:
        super().__init__(path)
        self._frames, self.length = frames, length

    def shots(self) -> Iterator[Shot]:
        count = 0
        for stamp_ns, bgr in self._frames():
            count += 1
            yield Shot(Stamped(stamp_ns, "camera", RawFrame.of_pixels(bgr)), stamp_ns, self.name)
        # A container's count is often an estimate from the duration.
        if self.length and count < 0.9 * self.length - 2:
            self.warnings.append(f"only {count} of about {self.length} frames could be read")


class Photos(Recording):
    still = True

    def __init__(self, path: Path, photos: Sequence[Path]) -> None:
        super().__init__(path)
        self._photos, self.length = photos, len(photos)

    def shots(self) -> Iterator[Shot]:
        for path in self._photos:
            try:
                yield Shot(Stamped(0, "camera", PhotoFrame(path)), 0, str(path))
            except ValueError as error:
                self.refuse(error)
