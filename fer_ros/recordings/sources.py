"""Opens what the user names: a recording to analyse, or a source to play at its own pace."""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from fer_ros.recordings.kinds import PHOTO, VIDEO, bag_files, entries, is_bag, kind_of
from fer_ros.recordings.photos import photos_below
from fer_ros.recordings.recording import Photos, Recording, Shot, VideoRecording
from fer_ros.recordings.video import count_frames, read_video, read_webcam


def is_webcam(source: str) -> bool:
    """Whether a user's `source` names a camera, by its number or its device."""
    return source.isdecimal() or source.startswith(("/dev/video", "/dev/v4l/"))


def open_recording(path: Path, topic: str | None = None, as_messages: bool = False) -> Recording:
    """A bag, a video or a photo. A folder that is not a bag stands for the photos below it.

    With `as_messages`, every shot of a bag has its `cdr`. Raises ValueError.
    """
    if not path.exists():
        raise ValueError(f"there is no file or folder {path}")
    if is_bag(path) or (path.is_dir() and bag_files(path) and not photos_below(path, [])):
        from fer_ros.recordings.bag_recording import BagRecording

        return BagRecording(path, topic, as_messages)
    if path.is_dir() or kind_of(path) == PHOTO:
        if not (photos := photos_below(path, []) if path.is_dir() else [path]):
            raise ValueError(f"there is no bag, video or photo in {path}")
        return Photos(path, photos)
    return VideoRecording(path, functools.partial(read_video, path), count_frames(path))


def find_recordings(path: Path, passed_over: list[str]) -> list[Path]:
    """The bags and videos below a folder, and the folder itself for its photos.

    Whatever else is there is added to `passed_over`.
    """
    if not path.is_dir() or is_bag(path):
        return [path]

    def below(folder: Path) -> Iterator[Path]:
        for entry in entries(folder):
            try:
                if is_bag(entry) or (kind := kind_of(entry)) == VIDEO:
                    yield entry
                elif entry.is_dir() and not (
                    entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())
                ):
                    yield from below(entry)
                elif kind != PHOTO:
                    passed_over.append(str(entry))
            except PermissionError as error:
                passed_over.append(f"{entry} ({error.strerror})")

    found = [*{each.resolve(): each for each in below(path)}.values()]
    return [*found, path] if photos_below(path, []) or not found else found


def open_stream(source: str, topic: str | None = None) -> Recording:
    """A webcam, a video or a bag, as a user names it."""
    if is_webcam(source):
        device = int(source) if source.isdecimal() else source
        return VideoRecording(Path(source), functools.partial(read_webcam, device))
    recording = open_recording(Path(source).expanduser(), topic, as_messages=True)
    if recording.still:
        raise ValueError(f"{source} is not a video or a bag; `fer analyze` reads photos")
    return recording


def paced(shots: Iterator[Shot], stop: threading.Event) -> Iterator[Shot]:
    """Each shot when its time has come, until `stop` is set."""
    origin = None
    for shot in shots:
        due = shot.recorded_ns / 1e9
        # A reader that fell behind goes on from now: a burst would only be dropped.
        if origin is None or time.monotonic() - origin > due + 0.1:
            origin = time.monotonic() - due
        if stop.wait(origin + due - time.monotonic()):
            return
        yield shot
