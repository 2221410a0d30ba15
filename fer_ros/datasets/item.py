"""One labelled picture of a data set."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fer_ros.recordings.photos import read_photo

TRAIN, VALID, TEST = "train", "valid", "test"
PARTS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "publictest"], VALID),
    **dict.fromkeys(["test", "testing", "privatetest"], TEST),
}


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    picture: Path | np.ndarray
    label: str
    subject: str = ""  # empty where it is not known
    part: str = ""  # TRAIN, VALID or TEST, where the set comes divided

    @property
    def is_crop(self) -> bool:
        """FER2013's pictures are faces, cropped as the face network crops them."""
        return isinstance(self.picture, np.ndarray)

    def read(self) -> np.ndarray:
        return self.picture if isinstance(self.picture, np.ndarray) else read_photo(self.picture)
