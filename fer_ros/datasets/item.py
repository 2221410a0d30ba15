"""One labelled picture of a data set."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import cv2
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
    """`name` is for messages, and `picture` a file or a grey crop."""

    name: str
    picture: Path | np.ndarray
    label: str
    subject: str = ""  # empty where it is not known
    part: str = ""  # TRAIN, VALID or TEST, where the set comes divided

    @property
    def is_crop(self) -> bool:
        """FER2013's pictures are faces, cropped as the face network crops them."""
        return isinstance(self.picture, np.ndarray)

    def read(self, colour: bool = False) -> np.ndarray:
        """Grey or, if it is a file and `colour` is asked for, BGR. Raises ValueError."""
        if isinstance(self.picture, np.ndarray):
            return self.picture
        return read_photo(self.picture, cv2.IMREAD_COLOR if colour else cv2.IMREAD_GRAYSCALE)
