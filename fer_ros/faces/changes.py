"""Where a stream's picture has changed lately. A newcomer cannot be anywhere else."""

from __future__ import annotations

import math

import cv2
import numpy as np

from fer_ros.faces.detector import EVERYWHERE, Window, shrink

BLOCK = 4  # pixels of the detector's finest level: a third of the smallest face
MIN_CHANGE = 2.5  # grey levels of a block's mean, which sensor noise seldom reaches
MIN_SHARE = 0.03  # and of its brightness, so that lamps may flicker
EDGE_SHARE = 0.15  # and of the contrast around it, so that the camera may tremble
SHADOW = 7, 7  # blocks; a change that is even over these is one of light
NEIGHBOURS = np.ones((3, 3), np.uint8)
WARM_SECONDS = 0.5  # someone who has come to rest gets a few more chances to be found
FULL_SECONDS = 1.0  # whatever was missed is found by a search of everything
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
            self._changed_seconds = np.full(blocks.shape, now, float)
        difference = blocks - self._reference
        edges = cv2.morphologyEx(self._reference, cv2.MORPH_GRADIENT, NEIGHBOURS)
        allowed = MIN_CHANGE + MIN_SHARE * blocks + EDGE_SHARE * edges
        changed = np.abs(difference - cv2.blur(difference, SHADOW)) > allowed
        # Noise changes single blocks; the smallest face, several that touch.
        together = cv2.boxFilter(changed.view(np.uint8), -1, NEIGHBOURS.shape, normalize=False) > 1
        np.copyto(self._changed_seconds, now, where=changed & together)
        self._reference = blocks
        if now - self._full_seconds + 1e-3 >= FULL_SECONDS:
            self._full_seconds = now
            return EVERYWHERE
        warm = self._changed_seconds >= now - WARM_SECONDS
        left, top, width, height = (BLOCK * n for n in cv2.boundingRect(warm.view(np.uint8)))
        margin = round(MARGIN + MARGIN_SHARE * max(width, height)) if width else 0
        return _span(top, height, margin), _span(left, width, margin)


def _span(start: int, length: int, margin: int) -> slice:
    first, last = max(0, start - margin), start + length + margin
    return slice(first // GRID * GRID, math.ceil(last / GRID) * GRID)
