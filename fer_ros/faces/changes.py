"""Where a stream's picture has changed lately. A newcomer cannot be anywhere else."""

from __future__ import annotations

import math

import cv2
import numpy as np

from fer_ros.faces.detector import EVERYWHERE, Window, shrink

BLOCK = 4  # pixels of the detector's finest level: a third of the smallest face
MIN_CHANGE = 2.0  # grey levels of a block's mean, which sensor noise seldom reaches
MIN_SHARE = 0.03  # and of its brightness, so that lamps may flicker
WARM_SECONDS = 0.5  # someone who has come to rest gets a few more chances to be found
FULL_SECONDS = 2.0
MARGIN, MARGIN_SHARE = 12, 0.1  # the detector goes by the outline of a head, too
GRID = 16  # cv2.dnn plans anew for each shape, so windows come in few


class Changes:
    def __init__(self) -> None:
        self._reference: np.ndarray = np.empty(0, np.float32)
        self._changed_seconds: np.ndarray = np.empty(0)
        self._full_seconds = -math.inf

    def window(self, grey: np.ndarray, now: float) -> Window:
        """The rows and columns that are worth searching; empty if nothing has changed."""
        rows, columns = (math.ceil(extent / BLOCK) for extent in grey.shape)
        blocks = shrink(grey, columns, rows).astype(np.float32)
        if blocks.shape != self._reference.shape:
            self._reference, self._full_seconds = blocks, -math.inf
            self._changed_seconds = np.full(blocks.shape, now)
        changed = np.abs(blocks - self._reference) > MIN_CHANGE + MIN_SHARE * blocks
        # Only there, so that a slow change adds up until it counts.
        np.copyto(self._reference, blocks, where=changed)
        np.copyto(self._changed_seconds, now, where=changed)
        if now - self._full_seconds >= FULL_SECONDS:
            self._full_seconds = now
            return EVERYWHERE
        warm = self._changed_seconds >= now - WARM_SECONDS
        left, top, width, height = (BLOCK * n for n in cv2.boundingRect(warm.view(np.uint8)))
        margin = round(MARGIN + MARGIN_SHARE * max(width, height)) if width else 0
        return _span(top, height, margin), _span(left, width, margin)


def _span(start: int, length: int, margin: int) -> slice:
    first, last = max(0, start - margin), start + length + margin
    return slice(first // GRID * GRID, math.ceil(last / GRID) * GRID)
