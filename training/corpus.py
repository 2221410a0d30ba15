"""Pictures with their model-made labels, as `training.label` caches them."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SURE = 0.7  # a teacher score from which a box is a face; boxes below it are ignored, not background


@dataclass(frozen=True)
class Picture:
    """Coordinates have (0, 0) at the outer corner of the first pixel."""

    grey: np.ndarray
    boxes: np.ndarray  # N x 5: x, y, width, height, teacher's score
    landmarks: list[np.ndarray | None]  # for each box, 68 x 3

    def sure_faces(self) -> list[int]:
        return np.flatnonzero(self.boxes[:, 4] >= SURE).tolist()

    def largest_face(self) -> int | None:
        return max(self.sure_faces(), key=lambda index: self.boxes[index, 3], default=None)


def save(pictures: list[Picture], run: Path, name: str) -> None:
    run.mkdir(parents=True, exist_ok=True)
    with (run / f"{name}.pickle").open("wb") as file:
        pickle.dump(pictures, file)


def load(run: Path, name: str) -> list[Picture]:
    with (run / f"{name}.pickle").open("rb") as file:
        pictures: list[Picture] = pickle.load(file)
    return pictures
