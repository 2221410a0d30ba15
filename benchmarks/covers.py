"""How often a hidden mouth is `unknown` with the reason `covered`, and what is said instead."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from fer_ros import Recognizer
from fer_ros.faces.quality import COVERED
from fer_ros.labels import UNKNOWN
from fer_ros.observation import Face
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.tables.markdown import percent, table
from pretraining.ferplus import read_split
from pretraining.subjects import covered_mouths

MIN_MASKED_FACE = 32  # pixels


def masks(annotations: Path, photos: Path) -> Iterator[Face]:
    """The faces found that a COCO file calls `with_mask`."""
    coco, recognizer = json.loads(annotations.read_text()), Recognizer()
    [wanted] = [each["id"] for each in coco["categories"] if each["name"] == "with_mask"]
    for image in coco["images"]:
        faces = recognizer.process_still(read_photo(photos / image["file_name"])).faces
        for mask in coco["annotations"]:
            x, y, width, height = mask["bbox"]
            if (mask["image_id"], mask["category_id"]) == (image["id"], wanted):
                for face in faces:
                    across, down = face.landmarks[30] - [x, y]
                    if 0 < across < width and 0 < down < height and height >= MIN_MASKED_FACE:
                        yield face


def hands(ferplus: Path) -> Iterator[Face]:
    """FER+'s pictures of covered mouths that were kept out of training; most show hands."""
    images, recognizer = read_split(ferplus, "train").images, Recognizer()
    for name in filter(str.isdecimal, covered_mouths()["held_out"]):
        yield from recognizer.process_still(images[int(name)]).faces[:1]


def cut_off(photos: Iterable[Path]) -> Iterator[Face]:
    """Each photo down to somewhere between the tip of the nose and the upper lip."""
    recognizer, random = Recognizer(), np.random.default_rng(0)
    for grey in map(read_photo, photos):
        for face in recognizer.process_still(grey).faces[:1]:
            edge = round(random.uniform(face.landmarks[30, 1], face.landmarks[51, 1]))
            yield from recognizer.process_still(grey[:edge]).faces[:1]


def shares(faces: Iterable[Face]) -> dict[str, float]:
    said = Counter(COVERED if face.reason == COVERED else face.expression for face in faces)
    figures = {word: said[word] / said.total() for word in (COVERED, UNKNOWN, "neutral")}
    return {"faces": said.total(), **figures, "an expression": 1 - sum(figures.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--masks", type=Path, nargs=2, required=True, metavar=("COCO", "PHOTOS"))
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    parser.add_argument("--portraits", type=Path, required=True, help="photos to cut off")
    args = parser.parse_args()
    kinds = {
        "masks": shares(masks(*args.masks)),
        "hands and things": shares(hands(args.ferplus)),
        "the picture's edge": shares(cut_off(photos_below(args.portraits))),
    }
    rows = [[kind, f["faces"], *map(percent, [*f.values()][1:])] for kind, f in kinds.items()]
    print(table([["", *kinds["masks"]], *rows]))


if __name__ == "__main__":
    main()
