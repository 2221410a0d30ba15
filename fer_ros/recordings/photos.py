"""Picture files."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from fer_ros.frames.compressed import decode
from fer_ros.frames.encodings import BadFrameError
from fer_ros.recordings.kinds import PHOTO, entries, kind_of


def photos_below(folder: Path, passed_over: list[str] | None = None) -> list[Path]:
    """Links are followed. A folder that cannot be read raises, or goes into `passed_over`."""
    found = []
    for path in entries(folder):
        if not path.is_dir():
            if kind_of(path) == PHOTO:
                found.append(path)
        elif not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
            try:
                found += photos_below(path, passed_over)
            except PermissionError as error:
                if passed_over is None:
                    raise
                passed_over.append(f"{path} ({error.strerror})")
    return found


def read_photo(path: Path, colours: int = cv2.IMREAD_GRAYSCALE) -> np.ndarray:
    """Upright, as its EXIF data says. ValueError names the file and the cause."""
    try:
        return decode(path.read_bytes(), colours)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from error
    except BadFrameError as error:
        raise ValueError(f"{path}: {error}") from error
