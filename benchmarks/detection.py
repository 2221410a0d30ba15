"""Recall on FDDB by the protocol of docs/models.md: ours, and YuNet's beside it."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from fer_ros import Recognizer, Settings
from fer_ros.recordings.photos import read_photo
from fer_ros.tables.markdown import percent, table

SIDE, MIN_FACE = 320, 20
FALSE_FACES = 0.1  # an image
BORDER = 0.1  # face sizes

Detect = Callable[[np.ndarray], list[list[float]]]  # to rows of score, x, y, width, height


def read_fddb(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pictures, each with rows of x, y and size: from FDDB's own lists, or from VOC files."""
    if (folder / "Annotations").is_dir():
        for path in sorted(folder.glob("Annotations/*.xml")):
            boxes = [
                [float(str(e.text)) for e in box] for box in ElementTree.parse(path).iter("bndbox")
            ]
            faces = [((a + c) / 2, (b + d) / 2, ((c - a) * (d - b)) ** 0.5) for a, b, c, d in boxes]
            yield (
                read_photo(folder / f"JPEGImages/{path.stem}.jpg", cv2.IMREAD_COLOR),
                np.reshape(faces, (-1, 3)),
            )
        return
    for path in sorted(folder.glob("FDDB-folds/*ellipseList.txt")):
        lines = iter(path.read_text().splitlines())
        for name in lines:
            ellipses = [[*map(float, next(lines).split())] for _ in range(int(next(lines)))]
            faces = [(x, y, 2 * (major * minor) ** 0.5) for major, minor, _, x, y, _ in ellipses]
            yield read_photo(folder / f"{name}.jpg", cv2.IMREAD_COLOR), np.reshape(faces, (-1, 3))


def ours() -> Detect:
    recognizer = Recognizer(Settings(min_face_score=0.01, max_faces=256))
    return lambda bgr: [[face.score, *face.box] for face in recognizer.process_still(bgr).faces]


def yunet(model: Path) -> Detect:
    detector = cv2.FaceDetectorYN.create(str(model), "", (SIDE, SIDE), 0.3)

    def detect(bgr: np.ndarray) -> list[list[float]]:
        detector.setInputSize(bgr.shape[1::-1])
        rows = detector.detect(bgr)[1]
        return [] if rows is None else rows[:, [14, 0, 1, 2, 3]].tolist()

    return detect


def score(detect: Detect, folder: Path, usual_score: float) -> list[str]:
    scored, wanted, pictures = [], 0, 0
    for bgr, faces in read_fddb(folder):
        zoom = min(1.0, SIDE / max(bgr.shape))
        small = cv2.resize(bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        free = (faces * zoom).tolist()
        wanted, pictures = wanted + sum(size >= MIN_FACE for *_, size in free), pictures + 1
        for sureness, x, y, width, height in sorted(detect(small), reverse=True):
            centre, size = complex(x + width / 2, y + height / 2), (width * height) ** 0.5
            hits = [
                f
                for f in free
                if abs(centre - complex(*f[:2])) < 0.4 * f[2] and 0.5 < size / f[2] < 2
            ]
            if hits:
                free.remove(hits[0])
            margin = min(x, y, small.shape[1] - x - width, small.shape[0] - y - height)
            if not hits or hits[0][2] >= MIN_FACE:
                scored.append((sureness, bool(hits), margin > BORDER * size))
    scores, right, inside = np.array(sorted(scored, reverse=True)).T
    recall, false = np.cumsum(right) / wanted, np.cumsum(1 - right) / pictures
    false_inside, usual = np.cumsum((1 - right) * inside) / pictures, scores >= usual_score
    shares = (
        recall[kept][-1] for kept in (false <= FALSE_FACES, false_inside <= FALSE_FACES, usual)
    )
    return [*map(percent, shares), f"{false[usual][-1]:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fddb", type=Path)
    parser.add_argument("--yunet", type=Path, help="YuNet's 2023mar ONNX file")
    args, usual = parser.parse_args(), Settings().min_face_score
    detectors = {"fer_ros": ours()} | ({"YuNet": yunet(args.yunet)} if args.yunet else {})
    heading = ["", "recall", "finds at the border excused", f"at a score of {usual}", "false there"]
    print(table([heading, *([name, *score(d, args.fddb, usual)] for name, d in detectors.items())]))


if __name__ == "__main__":
    main()
