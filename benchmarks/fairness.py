"""Detection recall and label rates by FairFace's age, gender and race groups."""

from __future__ import annotations

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Recognizer
from fer_ros.evaluation.text import percent, table
from fer_ros.labels import LABELS, NOBODY, UNKNOWN
from fer_ros.media.photos import read_photo

FACE_SIDE = 64
# Copies that went through a spreadsheet have dates in place of the ranges 3-9 and 10-19.
AGES = {
    "0 to 9": ("0-2", "3-9", "03-Sep"),
    "10 to 29": ("10-19", "Oct-19", "20-29"),
    "30 to 59": ("30-39", "40-49", "50-59"),
    "60 and over": ("60-69", "more than 70"),
}


def in_a_frame(crop: np.ndarray) -> np.ndarray:
    """FairFace's crops are tight, so each is put on a wall of its own mean grey."""
    face = cv2.resize(crop, (FACE_SIDE, FACE_SIDE), interpolation=cv2.INTER_AREA)
    return np.pad(face, FACE_SIDE // 2, constant_values=round(face.mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="fairface_label_val.csv, beside the folder val")
    path, recognizer = parser.parse_args().labels, Recognizer()
    age_group = {age: f"age {name}" for name, ages in AGES.items() for age in ages}
    groups: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for row in csv.DictReader(path.read_text().splitlines()):
        if (photo := path.parent / row["file"]).exists():
            faces = recognizer.process_still(in_a_frame(read_photo(photo))).faces
            for group in enumerate(["all", age_group[row["age"]], row["gender"], row["race"]]):
                groups[group][faces[0].expression if faces else NOBODY] += 1
    words, rows = [*LABELS, UNKNOWN], []
    for (_, name), said in sorted(groups.items()):
        found = said.total() - said[NOBODY]
        shares = [found / said.total(), *(said[word] / found for word in words)]
        rows.append([name.replace("_", " "), said.total(), *map(percent, shares)])
    print(table([["group", "pictures", "found", *words], *rows]))


if __name__ == "__main__":
    main()
