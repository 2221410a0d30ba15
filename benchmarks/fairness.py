"""Detection recall and label rates by FairFace's age, gender and race groups."""

from __future__ import annotations

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Recognizer
from fer_ros.faces.quality import COVERED
from fer_ros.labels import LABELS, NOBODY, UNKNOWN
from fer_ros.observation import Face
from fer_ros.recordings.photos import read_photo
from fer_ros.tables.markdown import percent, table
from fer_ros.temporal.attention import FACING_DEGREES

FACE_SIDE = 64
PICTURES, EYES_DOWN = "pictures", "eyes down"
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


def words_for(face: Face) -> list[str]:
    eyes_down = face.pose.turn < FACING_DEGREES and not face.attentive
    return [face.expression, face.reason, EYES_DOWN if eyes_down else ""]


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
                groups[group].update([PICTURES, *(words_for(faces[0]) if faces else [NOBODY])])
    words, rows = [*LABELS, UNKNOWN, COVERED, EYES_DOWN], []
    for (_, name), said in sorted(groups.items()):
        found = said[PICTURES] - said[NOBODY]
        shares = [found / said[PICTURES], *(said[word] / found for word in words)]
        rows.append([name.replace("_", " "), said[PICTURES], *map(percent, shares)])
    print(table([["group", "pictures", "found", *words], *rows]))


if __name__ == "__main__":
    main()
