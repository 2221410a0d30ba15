"""Tells speech from other movements of the mouth: only in speech do the lips keep turning back."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

# Lengths are in distances between the eyes' outer corners.
STROKE = 0.02  # the least opening or closing that counts; a still face jitters less
STROKE_PIXELS = 0.8  # and the least in a small face, whose landmarks jitter more
SYLLABLE = 0.045  # speech begins only with strokes that span this much: an open mouth trembles
STROKES = 3  # a smile, a gape or a grimace is two at most: out, and back
STROKES_SECONDS = 0.7  # at two syllables a second, the slowest speech, they take 0.5 s
SYLLABLE_SECONDS = 0.35  # the longest that the mouth opens for one
CALM_BROWS = 0.2  # of `brow_raise`; posed surprise has about 0.5
PAUSE_SECONDS = 0.5  # between words, the lips are never still for longer


def lip_gap(landmarks: np.ndarray) -> float:
    """Between the inner lips of 68 complex landmarks; slightly negative for pressed lips."""
    lips, eyes = landmarks[61:].tolist(), landmarks.item(45) - landmarks.item(36)
    return ((sum(lips[4:]) - sum(lips[:3])) / 3 / eyes).imag


class Speech:
    """Counts strokes: each time that the lips have opened, or closed, since they last turned."""

    def __init__(self) -> None:
        self._now = 0.0
        self._direction = 0  # of the present stroke: 1 opens, -1 closes
        self._narrowest, self._widest = math.inf, -math.inf  # since it began
        # When each of the last ones began, and from what gap.
        self._strokes: deque[tuple[float, float]] = deque(maxlen=STROKES)
        self.speaking = False

    def update(self, landmarks: np.ndarray | None, elapsed: float) -> None:
        """Take in the next frame's 68 x 2 landmarks, or None if its lips cannot be seen."""
        self._now += elapsed
        if landmarks is None:
            self._strokes.clear()
        else:
            self._follow(landmarks.view(complex).ravel())
        if len(self._strokes) < STROKES or self._now - self._strokes[-1][0] > PAUSE_SECONDS:
            self.speaking = False
        elif not self.speaking and self._now - self._strokes[0][0] <= STROKES_SECONDS:
            # Not the first stroke: a smile that opens and then wavers would pass.
            gaps = [self._narrowest, self._widest, self._strokes[1][1], self._strokes[2][1]]
            self.speaking = max(gaps) - min(gaps) >= SYLLABLE

    def may_be_beginning(self, brow_raise: float) -> bool:
        """The mouth has only just moved, under calm brows: a first syllable looks like a gape."""
        moved = bool(self._strokes) and self._now - self._strokes[-1][0] <= SYLLABLE_SECONDS
        return moved and brow_raise < CALM_BROWS

    def _follow(self, points: np.ndarray) -> None:
        gap = lip_gap(points)
        least = max(STROKE, STROKE_PIXELS / abs(points.item(45) - points.item(36)))
        self._narrowest, self._widest = min(self._narrowest, gap), max(self._widest, gap)
        for direction, start in (1, self._narrowest), (-1, self._widest):
            if direction != self._direction and abs(gap - start) > least:
                self._direction, self._narrowest, self._widest = direction, gap, gap
                self._strokes.append((self._now, start))
                break
