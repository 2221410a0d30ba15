"""Measure where the expression stops being right, which is where the label must be `unknown`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.quality import sharpness
from fer_ros.faces.shape import head_pose
from fer_ros.methods import load_classifier
from fer_ros.tables.markdown import percent, table
from pretraining.ferplus import read_split

SENSOR_NOISE = 2.0  # grey levels
Spoil = Callable[[np.ndarray, float], np.ndarray]


def shrunk(image: np.ndarray, side: float) -> np.ndarray:
    return cv2.resize(image, (int(side), int(side)), interpolation=cv2.INTER_AREA)


def dimmed(image: np.ndarray, level: float) -> np.ndarray:
    noise = np.random.default_rng(int(image.sum())).normal(0, SENSOR_NOISE, image.shape)
    return (image * (level / max(image.mean(), 1)) + noise).round().clip(0, 255).astype(np.uint8)


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "ferplus", type=Path, help="the folder with FER+; its validation part is used"
    )
    split = read_split(parser.parse_args().ferplus, "valid")
    images, truth = split.images[split.majority >= 0], split.majority[split.majority >= 0]
    finder, classifier = FaceFinder(Settings()), load_classifier(Settings())

    def measure(spoil: Spoil, amount: float) -> np.ndarray:
        """Columns: right, turn, sharpness."""
        rows = []
        for image, target in zip(images, truth, strict=True):
            fit = finder.read_whole(spoilt := spoil(image, amount))
            chances, turn = (
                classifier.probabilities(spoilt, [fit]),
                head_pose(fit.landmarks)[0].turn,
            )
            rows.append((chances.argmax() == target, turn, sharpness(fit.crop)))
        return np.array(rows).T

    right, turn, _ = measure(shrunk, 48)
    bins = {f"{a} to {b}": (a <= turn) & (turn < b) for a, b in pairwise((0, 15, 30, 40, 50, 90))}
    shares = (percent(right[inside].mean()) for inside in bins.values())
    print(table([["turn", *bins], ["right", *shares]]), end="\n\n")
    for name, spoil, amounts in (
        ("face size", shrunk, (40, 28, 24, 20, 16)),
        ("grey level", dimmed, (60, 20, 14, 10, 6)),
        ("blur sigma", blurred, (0.5, 1.5, 2, 2.5, 3)),
    ):
        results = [measure(spoil, amount) for amount in amounts]
        rows = [["right", *(percent(r[0].mean()) for r in results)]]
        if spoil is blurred:
            rows.append(["median sharpness", *(f"{np.median(r[2]):.2f}" for r in results)])
        print(table([[name, *amounts], *rows]), end="\n\n")


if __name__ == "__main__":
    main()
