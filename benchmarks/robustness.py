"""What the whole pipeline loses to distance, roll, darkness, backlight and JPEG."""

from __future__ import annotations

import argparse
import cmath
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.limits import dimmed
from fer_ros import Recognizer, Settings
from fer_ros.datasets import open_dataset
from fer_ros.evaluation.metrics import NO_FACE, Confusion
from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.labels import LABELS
from fer_ros.tables.markdown import percent, table
from fer_ros.training.examples import View, gather

USUAL_SIZE = 48
REACH = 2.0  # the picture's side, in face sizes
PER_LABEL = 45


def framed(view: View, size: float = USUAL_SIZE, roll: float = 0) -> np.ndarray:
    centre, axis = view.fit.crop_box
    crop_box = CropBox(centre, REACH * axis * cmath.rect(1, math.radians(roll)))
    return cut(view.image, crop_box, round(REACH * size))


def backlit(view: View, share: float) -> np.ndarray:
    """A head with this share of its light, before a bright window."""
    picture, middle = framed(view), REACH * USUAL_SIZE / 2
    outline = (middle, middle), (1.15 * USUAL_SIZE, 1.55 * USUAL_SIZE), 0.0
    head = cv2.blur(cv2.ellipse(np.zeros(picture.shape, np.float32), outline, 1, -1), (3, 3))
    return (head * dimmed(picture, share * picture.mean()) + (1 - head) * 240).astype(np.uint8)


def compressed(view: View, quality: int) -> Any:
    return cv2.imdecode(
        cv2.imencode(".jpg", framed(view), [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0
    )


FAULTS: dict[str, tuple[Callable[[View, Any], np.ndarray], tuple[float, ...]]] = {
    "face size, pixels": (framed, (200, 96, 48, 32, 24)),
    "roll, degrees": (lambda view, roll: framed(view, roll=roll), (10, 20, 30, 40, 50)),
    "mean grey level": (lambda view, level: dimmed(framed(view), level), (60, 30, 20, 14, 8)),
    "backlit: share of light": (backlit, (0.7, 0.5, 0.3, 0.2, 0.1)),
    "JPEG quality": (compressed, (80, 50, 30, 20, 10)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    examples = gather(open_dataset(parser.parse_args().dataset).items, Settings()).examples
    pairs = [
        (label, view)
        for label in LABELS
        for views in [[e.view for e in examples if e.view and e.item.label == label]]
        for view in views[:: len(views) // PER_LABEL + 1]
    ]
    recognizer, rows = Recognizer(), [[f"{len(pairs)} pictures: % found / mean recall", *[""] * 5]]
    for name, (spoil, amounts) in FAULTS.items():
        rows.append([name])
        for amount in amounts:
            found = (recognizer.process_still(spoil(view, amount)).faces for _, view in pairs)
            said = [faces[0].likeliest if faces else NO_FACE for faces in found]
            recall = Confusion.of([label for label, _ in pairs], said, LABELS).mean_recall
            share = 1 - said.count(NO_FACE) / len(said)
            rows[-1].append(f"**{amount}**: {percent(share, 0)} / {percent(recall, 0)}")
    print(table(rows))


if __name__ == "__main__":
    main()
