"""Labelled pictures, in the layouts that people have them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from fer_ros.datasets import folders
from fer_ros.datasets.fer2013 import PICTURES_FILE, VOTES_FILE, read_fer2013
from fer_ros.datasets.item import Item
from fer_ros.datasets.listing import read_listing
from fer_ros.recordings.photos import photos_below

__all__ = ["Dataset", "Item", "open_dataset"]


class Dataset(NamedTuple):
    """`layout` names the kind of data set, for the user."""

    layout: str
    items: list[Item]
    left_out: dict[str, list[str]]  # pictures that have no usable label, by the reason


def open_dataset(path: Path) -> Dataset:
    """A folder or a CSV file, in any known layout. No picture is read yet. Raises ValueError."""
    if not path.exists():
        raise ValueError(f"there is no file or folder {path}")
    dataset = _from_folder(path) if path.is_dir() else _from_table(path)
    if not dataset.items:
        raise ValueError(
            f"{path} has no labelled pictures. A data set is a folder for each label, JAFFE, CK+ "
            "(with its Emotion folder), KDEF, FER2013, FER+, or a CSV file of path, label, subject"
        )
    return dataset


def _from_table(path: Path) -> Dataset:
    if (items := read_listing(path)) is not None:
        return Dataset("a list of pictures", items, {})
    if (fer := read_fer2013(path)) is not None:
        return Dataset("FER2013" if fer.votes is None else "FER+", *fer.items())
    raise ValueError(f"{path} needs a heading row with the columns path, label and perhaps subject")


def _from_folder(root: Path) -> Dataset:
    for name in VOTES_FILE, PICTURES_FILE:
        if (root / name).exists():
            return _from_table(root / name)
    closed: list[str] = []
    dataset = _from_photos(root, photos_below(root, closed))
    if closed:
        dataset.left_out["a folder that cannot be read"] = closed
    return dataset


def _from_photos(root: Path, photos: list[Path]) -> Dataset:
    if items := folders.by_ck_emotion_files(root, photos):
        return Dataset("CK+", items, {})
    items, left_out = folders.by_official_names(photos)
    # Pictures that someone has sorted into labels' folders go by their folders.
    in_label_folders = any(folders.names_a_label(path.parent.name) for path in photos)
    if items and not in_label_folders:
        is_jaffe = folders.JAFFE.match(Path(items[0].name).stem)
        return Dataset("JAFFE" if is_jaffe else "KDEF", items, left_out)
    if any(folders.CK.fullmatch(path.stem) and path.parent.name.isdecimal() for path in photos):
        raise ValueError(
            f"{root} has CK+'s pictures alone: give the folder that also holds Emotion"
        )
    return Dataset("a folder for each label", *folders.by_folders(root, photos))
