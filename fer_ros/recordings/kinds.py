"""What kind of recording a path is."""

from __future__ import annotations

import mimetypes
from pathlib import Path

PHOTO, VIDEO = "photo", "video"
BAG_ENDINGS = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd", ".bag", ".bag.active")
# These need no look at the content, or are missing from some systems' tables of types.
PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".jxl",
    ".dng",
)
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi", ".webm", ".m4v", ".mpg", ".mts", ".wmv")
NOT_PICTURES = ("MPEG", "HDF5", "GRIB", "BUFR", "EPS", "WMF")  # that Pillow knows all the same


def kind_of(path: Path) -> str:
    """PHOTO, VIDEO or an empty string. What cannot be decoded has a kind too, and so is named."""
    suffix = path.suffix.lower()
    if suffix in PHOTO_SUFFIXES:
        return PHOTO
    if suffix in VIDEO_SUFFIXES:
        return VIDEO
    if not path.is_file():
        return ""
    from PIL import Image

    try:
        with Image.open(path) as image:
            if image.format == "GIF" and getattr(image, "is_animated", False):
                return VIDEO
            if image.format not in NOT_PICTURES:
                return PHOTO
    except Image.DecompressionBombError:
        return PHOTO
    except (OSError, ValueError):
        pass
    family = (mimetypes.guess_type(path.name)[0] or "").partition("/")[0]
    return {"image": PHOTO, "video": VIDEO}.get(family, "")


def entries(folder: Path) -> list[Path]:
    """In order, without hidden files and what macOS adds to an archive."""
    return [p for p in sorted(folder.iterdir()) if not p.name.startswith((".", "__MACOSX"))]


def bag_files(path: Path) -> list[Path]:
    """The files that hold the messages of a bag's folder, or the one file that is named."""
    files = [
        file
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file.name.endswith(BAG_ENDINGS) and not file.name.startswith(".")
    ]
    # A recorder that compresses files leaves both behind when it is stopped half way.
    return [file for file in files if file.suffix != ".zstd" or file.with_suffix("") not in files]


def is_bag(path: Path) -> bool:
    """A folder without metadata is one bag if its files are the numbered parts of one name."""
    if not path.is_dir():
        return path.name.endswith(BAG_ENDINGS)
    if (path / "metadata.yaml").exists() and bag_files(path):
        return True
    return any(file.name.startswith(f"{path.resolve().name}_0.") for file in bag_files(path))
