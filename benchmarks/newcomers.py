"""Measure how soon a face is reported that comes at a random time and place in a clip."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from random import Random

import cv2
import numpy as np

from benchmarks.speed import frames_of
from benchmarks.timing import RATE
from fer_ros import Recognizer, Settings
from fer_ros.faces.box_index import same_face
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.shape import align
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.tables.markdown import table

SIZES = 28, 35, 50, 75, 110, 170  # pixels
ENTRANCES = (
    "appears",
    "fades in",
    "walks in",
    "steps out from behind something",
    "the camera turns to them",
)
FADE_SECONDS = 0.5
WALK = 2  # widths of the head a second
TURN = 150  # pixels a second
DIM = 0.3  # of the light, in a third of the trials
SIDE_WIDTH = 253  # of the parts of the picture beside the clip's own person
PATIENCE_FRAMES = 120


def head_of(portrait: Path, size: int) -> np.ndarray:
    photo = read_photo(portrait, cv2.IMREAD_COLOR)
    face = Recognizer().process_still(photo).faces[0]
    x, y, width, height = face.box
    shape = round(1.3 * face.size), round(1.6 * face.size)
    head = cv2.getRectSubPix(photo, shape, (x + width / 2, y + height / 2))
    return cv2.resize(head, None, None, size / face.size, size / face.size, cv2.INTER_AREA)


def laid(frame: np.ndarray, head: np.ndarray, left: int, top: int, edge: int = 640) -> np.ndarray:
    """The frame with as much of the head as lies in it, and to the left of the column `edge`."""
    picture, first, last = frame.copy(), max(left, 0), min(left + head.shape[1], edge)
    if first < last:
        picture[top : top + len(head), first:last] = head[:, first - left : last - left]
    return picture


def staged(
    entrance: str, frame: np.ndarray, head: np.ndarray, left: int, top: int, seconds: float
) -> tuple[np.ndarray, int]:
    """The picture, that long after the entrance began, and the head's left edge in it."""
    width = head.shape[1]
    walked = round(WALK * width * max(seconds, 0))
    if entrance == "walks in":
        left = min(walked - width, left)
    elif entrance == "steps out from behind something":
        left = max(SIDE_WIDTH - walked, left)
        return laid(frame, head, left, top, SIDE_WIDTH), left
    elif entrance == "the camera turns to them":
        turned = min(max(round(TURN * seconds), 0), left + width)
        frame = cv2.copyMakeBorder(frame, 0, 0, turned, 0, cv2.BORDER_REFLECT)[:, :640]
        left = turned - width
    elif entrance == "fades in":
        share = min(max(seconds / FADE_SECONDS, 0), 1)
        return cv2.addWeighted(laid(frame, head, left, top), share, frame, 1 - share, 0), left
    return laid(frame, head, left, top) if seconds >= 0 else frame, left


def delay(
    entrance: str, frames: list[np.ndarray], head: np.ndarray, light: float, random: Random
) -> float:
    """In seconds, from the first frame in which a search of the whole picture finds the face.

    NaN if none does. The head is put beside the middle, where the clip's own person stands.
    """
    height, width = head.shape[:2]
    left, top = random.randrange(SIDE_WIDTH - width), random.randrange(480 - height)
    recognizer, finder = Recognizer(), FaceFinder(Settings())
    arrival, mirrored = random.randrange(15, 75), random.random() < 0.5
    findable = reported = math.inf
    for index, frame in zip(range(arrival + PATIENCE_FRAMES), cycle(frames + frames[::-1])):
        frame = cv2.flip(frame, 1) if mirrored else frame
        picture, x = staged(entrance, frame, head, left, top, (index - arrival) / RATE)
        picture = cv2.convertScaleAbs(cv2.flip(picture, 1) if mirrored else picture, alpha=light)
        x += width // 2
        place = CropBox(complex(640 - x if mirrored else x, top + height / 2), width)
        faces = recognizer.process(picture, index * 10**9 // RATE).faces
        if index < arrival:
            continue
        if index < findable and is_among(place, (fit.crop_box for fit in finder.search(picture))):
            findable = index
        if is_among(place, (align(face.landmarks.view(complex).ravel()) for face in faces)):
            reported = min(reported, index)
        if index >= max(findable, reported):
            break
    return (reported - findable) / RATE if findable < math.inf else math.nan


def is_among(place: CropBox, boxes: Iterable[CropBox]) -> bool:
    return any(same_face(place, box) for box in boxes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--portraits", type=Path, required=True, help="a folder of photos")
    parser.add_argument("--trials", type=int, default=40, help="for each size and entrance")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    clips, portraits = [*map(frames_of, args.clips)], photos_below(args.portraits)
    rows, random = [["delay, s", "mean", "95%", "longest", "missed"]], Random(args.seed)
    heads = [head_of(random.choice(portraits), size) for size in SIZES * args.trials]
    for entrance in ENTRANCES:
        delays = [
            delay(
                entrance, random.choice(clips), head, DIM if random.random() < 1 / 3 else 1, random
            )
            for head in heads
        ]
        found = [seconds for seconds in delays if seconds < math.inf]
        figures = np.mean(found), np.percentile(found, 95), max(found)
        missed = f"{delays.count(math.inf)} of {len(found) + delays.count(math.inf)}"
        rows.append([entrance, *(f"{seconds:.3f}" for seconds in figures), missed])
    print(table(rows))


if __name__ == "__main__":
    main()
