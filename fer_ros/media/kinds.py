"""What kind of recording a path is, by its name."""

from __future__ import annotations

from pathlib import Path

BAG_ENDINGS = (".db3", ".mcap", ".db3.zstd", ".mcap.zstd", ".bag", ".bag.active")
VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".avi", ".webm", ".gif", ".m4v", ".mpg", ".mts", ".wmv")


def bag_files(path: Path) -> list[Path]:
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
