"""FER+ for training: from the two official CSV files, or from one array file for each part."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer_ros.datasets.fer2013 import (
    LABEL_OF_CODE,
    VOTE_COLUMNS,
    VOTES_FILE,
    Fer2013,
    read_fer2013,
)
from fer_ros.faces.crop_box import CropBox

WHOLE_PICTURE = CropBox(24 + 24j, 48)


class Split(NamedTuple):
    images: np.ndarray
    votes: np.ndarray  # by VOTE_COLUMNS
    fer2013: np.ndarray  # the challenge's own labels
    majority: np.ndarray  # the protocol's labels; -1 where it leaves a picture out


def read_split(folder: Path, part: str) -> Split:
    whole: Fer2013 | None
    if (folder / f"{part}.npz").exists():
        arrays = np.load(folder / f"{part}.npz")
        columns = [name.lower() for name in arrays["vote_columns"]]
        votes = arrays["votes"][:, [columns.index(name) for name in VOTE_COLUMNS]]
        targets = np.array(LABEL_OF_CODE)[arrays["fer_label"]]
        whole = Fer2013(arrays["images"], targets, np.full(len(votes), part), votes)
    else:
        whole = read_fer2013(folder / VOTES_FILE)
    if whole is None or whole.votes is None:
        raise ValueError(f"{folder / VOTES_FILE} is not FER+'s table of votes")
    columns = [whole.images, whole.votes, whole.targets, whole.majority()]
    return Split(*(column[whole.parts == part] for column in columns))
