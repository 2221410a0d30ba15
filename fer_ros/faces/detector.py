"""Proposes places that may hold a face. The face network has the last word on each."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.network import Network
from fer_ros.faces.placement import Placement, to_grey

STRIDE = 8
SMALLEST_FACE = 12  # pixels; the network knows faces from this size to four times as much
TYPICAL_FACE = 24
LEVEL_RATIO = 0.4
GAP = 8  # black pixels between the pyramid's levels
MIN_LOGIT = -1.0
SAME_FACE = 0.45  # centres nearer than this many face sizes are one face


class Proposal(NamedTuple):
    placement: Placement
    logit: float


class Level(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@functools.lru_cache(maxsize=8)
def pack_pyramid(width: int, height: int) -> tuple[list[Level], tuple[int, int]]:
    """Lay the levels on one sheet, so that one pass reads them all; also its height and width.

    The first level is at the top, and the others are in a row below it.
    """
    levels = [Level(0, 0, width, height)]
    left, top = 0, height + GAP
    while min(width, height) > 1.5 * TYPICAL_FACE:
        width, height = round(width * LEVEL_RATIO), round(height * LEVEL_RATIO)
        levels.append(Level(left, top, width, height))
        left += width + GAP
    bottom = max(level.top + level.height for level in levels)
    right = max(level.left + level.width for level in levels)
    return levels, (STRIDE * math.ceil(bottom / STRIDE), STRIDE * math.ceil(right / STRIDE))


def shrink(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resize without aliasing. OpenCV's area filter is only quick at halving."""
    while grey.shape[1] >= 2 * width and grey.shape[0] >= 2 * height:
        half = (grey.shape[1] // 2, grey.shape[0] // 2)
        grey = cv2.resize(grey, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_LINEAR)


class Detector:
    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._network = Network(onnx, runtime)

    def propose(self, image: np.ndarray, min_face_size: float) -> list[Proposal]:
        """Likely faces of about `min_face_size` pixels and more, the likeliest first."""
        height, width = image.shape[:2]
        zoom = SMALLEST_FACE / min_face_size
        levels, shape = pack_pyramid(math.ceil(width * zoom), math.ceil(height * zoom))
        sheet = np.zeros(shape, np.float32)
        grey = to_grey(image)
        for left, top, across, down in levels:
            grey = shrink(grey, across, down)
            sheet[top : top + down, left : left + across] = grey
        cells = self._network.run(sheet[None, None])[0]
        rows, columns = np.nonzero(cells[0] > MIN_LOGIT)
        hits = zip(*cells[:, rows, columns].tolist(), columns.tolist(), rows.tolist(), strict=True)
        proposals: list[Proposal] = []
        for logit, dx, dy, log_size, column, row in sorted(hits, reverse=True):
            x, y = (column + 0.5 + dx) * STRIDE, (row + 0.5 + dy) * STRIDE
            for left, top, across, down in levels:
                if 0 <= x - left < across and 0 <= y - top < down:
                    centre = complex((x - left) * width / across, (y - top) * height / down)
                    placement = Placement(
                        centre, TYPICAL_FACE * math.exp(log_size) * width / across
                    )
                    if not any(same_face(placement, kept.placement) for kept in proposals):
                        proposals.append(Proposal(placement, logit))
        return proposals


def same_face(one: Placement, other: Placement) -> bool:
    return one.distance(other) < SAME_FACE and 0.4 < one.size / other.size < 2.5
