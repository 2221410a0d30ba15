"""What `source:=` and `fer demo --source` name, played at its own pace."""

from __future__ import annotations

import itertools
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fer_ros.media import scene
from fer_ros.media.video import read_video, read_webcam

Frames = Iterator[tuple[int, np.ndarray]]


def is_webcam(source: str) -> bool:
    return source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/"))


def open_source(source: str) -> Frames:
    """Stamped BGR frames. A source that gives none raises ValueError here, not later."""
    if source == "demo":
        frames = scene.frames()
    elif is_webcam(source):
        frames = read_webcam(int(source) if source.isdecimal() else source)
    else:
        frames = read_video(Path(source).expanduser())
    return itertools.chain([next(frames)], frames)


def paced(frames: Frames, stop: threading.Event) -> Frames:
    """Each frame when its time has come, until `stop` is set."""
    origin = None
    for stamp_ns, frame in frames:
        due = stamp_ns / 1e9
        # A reader that fell behind goes on from now: a burst would only be dropped.
        if origin is None or time.monotonic() - origin > due + 0.1:
            origin = time.monotonic() - due
        if stop.wait(origin + due - time.monotonic()):
            return
        yield stamp_ns, frame
