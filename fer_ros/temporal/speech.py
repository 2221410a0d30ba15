"""Tells talking from surprise: both drop the jaw, but only surprise lifts the brows with it."""

from __future__ import annotations

import math

import numpy as np

# Lengths are in distances between the eyes' outer corners.
MOVING_LIPS = 0.015  # several times the landmarks' jitter on a still face
RAISED_BROWS = 0.014  # posed surprise lifts them by 0.03 to 0.1; an open mouth alone by under 0.01
LIPS_SECONDS = 0.1
PAUSE_SECONDS = 0.35  # between the syllables of speech, lips are never still for longer
BROWS_SECONDS = 2.0


class Speech:
    def __init__(self) -> None:
        self._recent: tuple[float, float] | None = None  # the lips' gap and the brows' height
        self._still_seconds = math.inf

    def is_talking(self, landmarks: np.ndarray, elapsed: float) -> bool:
        """Take in the next frame's 68 x 2 landmarks."""
        p = landmarks.view(complex).ravel().tolist()
        eyes = abs(p[45] - p[36])
        gap = abs(p[66] - p[62]) / eyes
        brows = abs((sum(p[18:21]) + sum(p[23:26])) / 6 - sum(p[36:46:3]) / 4) / eyes
        recent_gap, recent_brows = self._recent or (gap, brows)
        moving = abs(gap - recent_gap) > MOVING_LIPS
        self._still_seconds = 0.0 if moving else self._still_seconds + elapsed
        self._recent = (
            gap + (recent_gap - gap) * math.exp(-elapsed / LIPS_SECONDS),
            brows + (recent_brows - brows) * math.exp(-elapsed / BROWS_SECONDS),
        )
        return self._still_seconds < PAUSE_SECONDS and brows - recent_brows < RAISED_BROWS
