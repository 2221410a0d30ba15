"""Faces as shirts, posters and graffiti show them: in flat inks. They are nobody."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np

from fer_ros.teaching.face_warp import CANVAS, SIDE
from pretraining.camera import NOISE


def stencil(canvas: np.ndarray, random: Random) -> np.ndarray:
    """A face that lies at `face_warp.CANVAS`, printed in one ink on creased cloth."""
    smooth: np.ndarray = cv2.GaussianBlur(
        canvas.astype(np.float32), (0, 0), random.uniform(0.6, 3.2)
    )
    smooth -= random.uniform(0.3, 1) * cv2.blur(smooth, (35, 35))
    x, y = random.randrange(512 - SIDE), random.randrange(512 - SIDE)
    wear = cv2.GaussianBlur(NOISE[y : y + SIDE, x : x + SIDE], (0, 0), random.uniform(0.8, 2))
    smooth += wear * smooth.std() * random.uniform(0, 1.5)
    lit = smooth > np.percentile(smooth[25:95, 25:87], random.uniform(18, 48))
    axes = CANVAS.size * random.uniform(0.75, 1.1), CANVAS.size * random.uniform(1.05, 1.5)
    head = cv2.ellipse(np.zeros_like(canvas), ((SIDE / 2, SIDE / 2), axes, 0.0), 1, -1) > 0
    ink = np.where(head, lit, random.random() < 0.35)
    if random.random() < 0.3:  # as a negative, or with its lines grown into blots
        ink = (
            cv2.erode(ink.astype(np.uint8), np.ones((3, 3))) > 0 if random.random() < 0.7 else ~ink
        )
    dark = random.uniform(10, 90)
    folds = np.array([random.gauss(1, 0.07) for _ in range(16)], np.float32).reshape(4, 4)
    cloth = np.where(ink, random.uniform(dark + 60, 240), dark) * cv2.resize(folds, (SIDE, SIDE))
    return cv2.GaussianBlur(cloth, (0, 0), 0.7).clip(0, 255).astype(np.uint8)
