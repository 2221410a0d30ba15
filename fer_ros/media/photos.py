"""Picture files."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from fer_ros.media.compressed import decode
from fer_ros.media.encodings import BadFrameError

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp")


def photos_below(folder: Path) -> list[Path]:
    """Hidden files, and what macOS adds to an archive, are not pictures. Links are followed."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir():
            if not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
                found += photos_below(path)
        elif path.suffix.lower() in SUFFIXES:
            found.append(path)
    return found


def read_photo(path: Path, colours: int = cv2.IMREAD_GRAYSCALE) -> np.ndarray:
    """Upright, as its EXIF data says. ValueError names the file and the cause."""
    try:
        return decode(path.read_bytes(), colours)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from error
    except BadFrameError as error:
        raise ValueError(f"{path}: {error}") from error
