"""Measure how soon a face is reported that appears at a random time and place in a clip."""

from __future__ import annotations

import argparse
import math
from itertools import cycle
from pathlib import Path
from random import Random

import cv2
import numpy as np

from benchmarks.speed import frames_of
from benchmarks.timing import RATE
from fer_ros import Recognizer
from fer_ros.observation import Box
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.tables.markdown import table

SIZES = 28, 35, 50, 75, 110  # pixels
TRIALS = 40  # for each size; every third is in dim light
PATIENCE_FRAMES = 75


def head_of(portrait: Path, size: int) -> np.ndarray:
    photo = read_photo(portrait, cv2.IMREAD_COLOR)
    face = Recognizer().process_still(photo).faces[0]
    x, y, width, height = face.box
    shape = round(1.3 * face.size), round(1.6 * face.size)
    head = cv2.getRectSubPix(photo, shape, (x + width / 2, y + height / 2))
    return cv2.resize(head, None, None, size / face.size, size / face.size, cv2.INTER_AREA)


def is_within(box: Box, rows: slice, columns: slice) -> bool:
    x, y = box.x + box.width / 2, box.y + box.height / 2
    return rows.start < y < rows.stop and columns.start < x < columns.stop


def delay(frames: list[np.ndarray], head: np.ndarray, light: float, random: Random) -> float:
    """In seconds. The head is put beside the middle third, where the clip's own person stands."""
    height, width = head.shape[:2]
    left, top = random.randrange(640 // 3 + 40 - width), random.randrange(480 - height)
    left = random.choice([left, 640 - width - left])
    place = np.s_[top : top + height, left : left + width]
    recognizer, arrival = Recognizer(), random.randrange(15, 75)
    for index, frame in zip(range(arrival + PATIENCE_FRAMES), cycle(frames + frames[::-1])):
        picture = frame.copy()
        if index >= arrival:
            picture[place] = head
        seen = recognizer.process(cv2.convertScaleAbs(picture, alpha=light), index * 10**9 // RATE)
        if index >= arrival and any(is_within(face.box, *place) for face in seen.faces):
            return (index - arrival) / RATE
    return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--portraits", type=Path, required=True, help="a folder of photos")
    args, random = parser.parse_args(), Random(0)
    clips, portraits = [*map(frames_of, args.clips)], photos_below(args.portraits)
    rows = [["face size, pixels", "mean delay, s", "longest", f"missed, of {TRIALS}"]]
    for size in SIZES:
        delays = []
        for trial in range(TRIALS):
            head, light = head_of(random.choice(portraits), size), 1.0 if trial % 3 else 0.3
            delays.append(delay(random.choice(clips), head, light, random))
        found = [seconds for seconds in delays if seconds < math.inf]
        cells = f"{np.mean(found):.2f}", f"{max(found):.2f}", str(TRIALS - len(found))
        rows.append([str(size), *cells])
    print(table(rows))


if __name__ == "__main__":
    main()
