"""Anything that gives frames: a bag, a video, a webcam, photos or the demo scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fer_ros.frames.cdr import Stamped
from fer_ros.frames.encodings import RawFrame
from fer_ros.recordings.photos import read_photo

LISTED = 20


class Shot(NamedTuple):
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


def _shot(stamp_ns: int, pixels: np.ndarray, source: str) -> Shot:
    return Shot(Stamped(stamp_ns, "camera", RawFrame.of_pixels(pixels)), stamp_ns, source)


class Recording:
    still = False  # the frames are photos, with nothing between them
    compressed = False
    topic = ""
    length: int | None = None  # in frames, where that is known beforehand

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.warnings: list[str] = []
        self.refusals: Counter[str] = Counter()

    def shots(self) -> Iterator[Shot]:
        raise NotImplementedError

    def refuse(self, cause: object) -> None:
        self.refusals[str(cause)] += 1

    def warn(self, remark: str) -> None:
        if len(self.warnings) < LISTED:
            self.warnings.append(remark)

    def remarks(self) -> list[str]:
        """What was wrong with it, once it has been read."""
        skipped = [f"{count} skipped: {cause}" for cause, count in self.refusals.most_common()]
        more = [f"{self.refusals.total()} frames were skipped in all"] * (len(skipped) > LISTED)
        return [*dict.fromkeys(self.warnings), *skipped[:LISTED], *more]

    def close(self) -> None:
        pass


class VideoRecording(Recording):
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
            yield _shot(stamp_ns, bgr, self.name)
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
                yield _shot(0, read_photo(path), str(path))
            except ValueError as error:
                self.refuse(error)
