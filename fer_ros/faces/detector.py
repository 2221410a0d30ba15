"""Proposes places that may hold a face. The face network has the last word on each."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.crop_box import CropBox, to_grey
from fer_ros.faces.network import Network

STRIDE = 8
SMALLEST_FACE = 12  # pixels; the network knows faces from this size to four times as much
TYPICAL_FACE = 24
LEVEL_RATIO = 0.4
GAP = 8  # black pixels between the pyramid's levels
MIN_LOGIT = -1.0

Window = tuple[slice, slice]  # rows and columns


class Proposal(NamedTuple):
    """A place that may hold a face, and the detector's logit for it."""

    crop_box: CropBox
    logit: float


class Level(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@functools.lru_cache(maxsize=64)
def pack_pyramid(width: int, height: int, finest_only: bool) -> tuple[list[Level], tuple[int, int]]:
    """Lay the levels on one sheet, so that one pass reads them all; also its height and width.

    The first level is at the top, and the others are in a row below it.
    """
    levels = [Level(0, 0, width, height)]
    left, top = 0, height + GAP
    while min(width, height) > 1.5 * TYPICAL_FACE and not finest_only:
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
    return grey if grey.shape == (height, width) else cv2.resize(grey, (width, height))


class Detector:
    """Made from the bytes of an ONNX file, and a value of the `runtime` setting."""

    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._network = Network(onnx, runtime)

    def propose(
        self, image: np.ndarray, min_face_size: float, finest_only: bool = False
    ) -> list[Proposal]:
        """Likely faces of about `min_face_size` pixels and more, the likeliest first.

        The pyramid's finest level alone finds those of up to four times that size.
        """
        height, width = image.shape[:2]
        zoom = SMALLEST_FACE / min_face_size
        grey = shrink(to_grey(image), math.ceil(width * zoom), math.ceil(height * zoom))
        across, down = width / grey.shape[1], height / grey.shape[0]
        return [
            Proposal(CropBox(complex(at.real * across, at.imag * down), size * across), logit)
            for (at, size), logit in self._scan(grey, finest_only)
        ]

    def _scan(self, grey: np.ndarray, finest_only: bool) -> list[Proposal]:
        height, width = grey.shape
        levels, shape = pack_pyramid(width, height, finest_only)
        sheet = np.zeros(shape, np.float32)
        for left, top, across, down in levels:
            grey = shrink(grey, across, down)
            sheet[top : top + down, left : left + across] = grey
        cells = self._network.run(sheet[None, None])[0]
        rows, columns = np.nonzero(cells[0] > MIN_LOGIT)
        hits = zip(*cells[:, rows, columns].tolist(), columns.tolist(), rows.tolist(), strict=True)
        proposals, places = [], BoxIndex()
        for logit, dx, dy, log_size, column, row in sorted(hits, reverse=True):
            x, y = (column + 0.5 + dx) * STRIDE, (row + 0.5 + dy) * STRIDE
            for left, top, across, down in levels:
                if 0 <= x - left < across and 0 <= y - top < down:
                    centre = complex((x - left) * width / across, (y - top) * height / down)
                    crop_box = CropBox(centre, TYPICAL_FACE * math.exp(log_size) * width / across)
                    if places.add_if_new(crop_box):
                        proposals.append(Proposal(crop_box, logit))
        return proposals
