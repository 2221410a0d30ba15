"""Proposes places that may hold a face. The face network has the last word on each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.crop_box import CropBox, to_grey
from fer_ros.faces.network import Network
from fer_ros.faces.sheet import STRIDE, lay_out

SMALLEST_FACE = 12  # pixels; the network knows faces from this size to four times as much
TYPICAL_FACE = 24
LEVEL_RATIO = 0.4
MIN_LOGIT = -1.0
FULL_SHEET = 30_000  # pixels; a larger one takes more memory and saves no time
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Window(NamedTuple):
    """A part of an image, to be searched for faces of about `min_face_size` pixels and more."""

    min_face_size: float
    rows: slice = slice(0, None)  # a step saves time where the faces are large
    columns: slice = slice(0, None)
    finest_only: bool = False  # and then for those of up to four times that size


class Proposal(NamedTuple):
    """A place that may hold a face, and the detector's logit for it."""

    crop_box: CropBox
    logit: float


class Level(NamedTuple):
    """A window, upright and shrunk."""

    grey: np.ndarray
    middle: complex  # in the image
    width: int  # in the image's pixels
    height: int


def upright_axis(rotation: int) -> complex:
    """From left to right across a face, in an image that needs this `rotation` setting."""
    return 1j ** (-rotation // 90)


def shrink(grey: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resize without aliasing. OpenCV's area filter is only quick at halving."""
    while grey.shape[1] >= 2 * width and grey.shape[0] >= 2 * height:
        half = (grey.shape[1] // 2, grey.shape[0] // 2)
        grey = cv2.resize(grey, half, interpolation=cv2.INTER_LINEAR)
    return grey if grey.shape == (height, width) else cv2.resize(grey, (width, height))


def pyramid(image: np.ndarray, window: Window, rotation: int) -> Iterator[Level]:
    """The window at ever smaller scales. In the first, its smallest face is SMALLEST_FACE."""
    grey = to_grey(image[window.rows, window.columns])
    height, width = len(grey) * (window.rows.step or 1), grey.shape[1]
    middle = complex(window.columns.start + width / 2, window.rows.start + height / 2)
    if rotation:
        grey = cv2.rotate(grey, TURNS[rotation])
    if rotation % 180:
        height, width = width, height
    zoom = SMALLEST_FACE / window.min_face_size
    grey = shrink(grey, math.ceil(width * zoom), math.ceil(height * zoom))
    yield Level(grey, middle, width, height)
    while min(grey.shape) > 1.5 * TYPICAL_FACE and not window.finest_only:
        grey = shrink(grey, *(round(side * LEVEL_RATIO) for side in grey.shape[::-1]))
        yield Level(grey, middle, width, height)


class Detector:
    """Made from the bytes of an ONNX file, and values of the `runtime` and `rotation` settings."""

    def __init__(self, onnx: bytes, runtime: str = "auto", rotation: int = 0) -> None:
        self._network = Network(onnx, runtime)
        self._rotation, self._upright = rotation, upright_axis(rotation)

    def propose(
        self, image: np.ndarray, windows: Sequence[Window], min_logit: float = MIN_LOGIT
    ) -> list[Proposal]:
        """Likely faces in these windows, the likeliest first, in the whole image's pixels."""
        hits: list[Proposal] = []
        levels: list[Level] = []
        for number, window in enumerate(windows, 1):
            levels += pyramid(image, window, self._rotation)
            if number == len(windows) or sum(level.grey.size for level in levels) > FULL_SHEET:
                hits += self._read(levels, min_logit)
                levels = []
        hits.sort(key=lambda hit: -hit.logit)
        places = BoxIndex()
        return [hit for hit in hits if places.add_if_new(hit.crop_box)]

    def _read(self, levels: list[Level], min_logit: float) -> Iterator[Proposal]:
        """In one pass. A face is proposed by each of the cells around its middle."""
        levels.sort(key=lambda level: -len(level.grey))
        sheet, corners = lay_out([level.grey for level in levels])
        cells = self._network.run(sheet[None, None])[0]
        for index in np.flatnonzero(cells[0] > min_logit).tolist():
            row, column = divmod(index, cells.shape[2])
            logit, dx, dy, log_size = cells[:, row, column].tolist()
            x, y = (column + 0.5 + dx) * STRIDE, (row + 0.5 + dy) * STRIDE
            for (grey, middle, width, height), (top, left) in zip(levels, corners, strict=True):
                down, across = grey.shape
                if 0 <= x - left < across and 0 <= y - top < down:
                    offset = complex(
                        ((x - left) / across - 0.5) * width, ((y - top) / down - 0.5) * height
                    )
                    size = TYPICAL_FACE * math.exp(log_size) * width / across
                    crop_box = CropBox(middle + offset * self._upright, size * self._upright)
                    yield Proposal(crop_box, logit)
                    break
