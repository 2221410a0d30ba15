"""FER2013's pictures, with its own labels or with the FER+ votes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fer_ros.datasets.item import PARTS, Item
from fer_ros.labels import LABELS
from fer_ros.tables.reader import read_table

SIDE = 48
VOTES_FILE, PICTURES_FILE = "fer2013new.csv", "fer2013.csv"
EMOTIONS = (*LABELS, "contempt")
# The votes' headings: EMOTIONS in our order, then the two ways of giving no emotion.
VOTE_COLUMNS = (
    "neutral", "happiness", "sadness", "anger", "surprise", "disgust", "fear",
    "contempt", "unknown", "nf",
)  # fmt: skip
LABEL_OF_CODE = (3, 5, 6, 1, 2, 4, 0)  # FER2013's numbers, as indices into LABELS


@dataclass(frozen=True)
class Fer2013:
    """The whole set, with a row for each picture."""

    images: np.ndarray  # N x 48 x 48
    targets: np.ndarray  # the challenge's own labels, as indices into LABELS
    parts: np.ndarray
    votes: np.ndarray | None  # N x VOTE_COLUMNS

    def majority(self) -> np.ndarray:
        """Indices into EMOTIONS; -1 where none has over half of the votes that are not single."""
        if self.votes is None:
            return self.targets
        votes = np.where(self.votes > 1, self.votes, 0).astype(int)
        emotions = votes[:, : len(EMOTIONS)]
        return np.where(2 * emotions.max(1) > votes.sum(1), emotions.argmax(1), -1)

    def items(self) -> tuple[list[Item], dict[str, list[str]]]:
        """The pictures that have a label; and the names of the others, by the reason."""
        rows = [*enumerate(zip(self.images, self.majority(), self.parts, strict=True), 1)]
        items = [
            Item(f"picture {number}", image, EMOTIONS[target], part=str(part))
            for number, (image, target, part) in rows
            if target >= 0
        ]
        split = [f"picture {number}" for number, (_, target, _) in rows if target < 0]
        return items, {"without a majority of the votes": split} if split else {}


def read_fer2013(path: Path) -> Fer2013 | None:
    """From fer2013.csv, or from FER+'s fer2013new.csv beside it. None for any other table."""
    voted = read_table(path, {name: [name] for name in VOTE_COLUMNS}, VOTE_COLUMNS)
    source = path if voted is None else path.with_name(PICTURES_FILE)
    if not source.exists():
        raise ValueError(f"{path} holds votes alone: put FER2013's {PICTURES_FILE} beside it")
    columns = {name: [name] for name in ("emotion", "pixels", "usage")}
    rows = read_table(source, columns, ["emotion", "pixels"])
    if rows is None:
        return None
    if voted is not None and len(voted) != len(rows):
        raise ValueError(f"{path} has {len(voted)} rows, but {source} has {len(rows)}")
    images, targets = np.empty((len(rows), SIDE * SIDE), np.uint8), np.empty(len(rows), int)
    for index, (line, cells) in enumerate(rows):
        try:
            images[index] = np.frombuffer(
                bytes(map(int, cells["pixels"].split())), np.uint8
            ).reshape(SIDE * SIDE)
            targets[index] = dict(enumerate(LABEL_OF_CODE))[int(cells["emotion"])]
        except (ValueError, KeyError):
            raise ValueError(
                f"{source}, line {line}: not an emotion from 0 to 6 and {SIDE**2} grey levels"
            ) from None
    for line, cells in voted or ():
        if not all(cell.isdecimal() for cell in cells.values()):
            raise ValueError(f"{path}, line {line}: the votes must be whole numbers")
    return Fer2013(
        images.reshape(-1, SIDE, SIDE),
        targets,
        np.array([PARTS.get(cells.get("usage", "").lower(), "") for _, cells in rows]),
        None if voted is None else np.array([[*map(int, cells.values())] for _, cells in voted]),
    )
