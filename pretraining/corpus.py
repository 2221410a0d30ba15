"""Pictures with their model-made labels, as `pretraining.label` caches them."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SURE = 0.7  # a teacher score from which a box is a face; boxes below it are ignored, not background


class Mesh(NamedTuple):
    """What MediaPipe says of one face."""

    landmarks: np.ndarray  # 68 x 3 pixels
    actions: np.ndarray  # by ACTIONS, 0 to 1

    @property
    def points(self) -> np.ndarray:
        """The landmarks in the picture's plane, as complex numbers."""
        return self.landmarks[:, 0] + 1j * self.landmarks[:, 1]


@dataclass(frozen=True)
class Picture:
    """Coordinates have (0, 0) at the outer corner of the first pixel."""

    name: str
    grey: np.ndarray
    boxes: np.ndarray  # N x 5: x, y, width, height, teacher's score
    meshes: list[Mesh | None]  # for each box
    colour: np.ndarray | None = None  # kept for portraits, which the expression teacher reads

    def sure_faces(self) -> list[int]:
        return np.flatnonzero(self.boxes[:, 4] >= SURE).tolist()

    def largest_face(self) -> int | None:
        return max(self.sure_faces(), key=lambda index: self.boxes[index, 3], default=None)


def save(items: Any, run: Path, name: str) -> None:
    run.mkdir(parents=True, exist_ok=True)
    with (run / f"{name}.pickle").open("wb") as file:
        pickle.dump(items, file)


def load(run: Path, name: str) -> Any:
    with (run / f"{name}.pickle").open("rb") as file:
        return pickle.load(file)
