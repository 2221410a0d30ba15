"""A turned square in an image, and the crop that it cuts.

Points are complex numbers, x + iy, with 0 at the outer corner of the first pixel. A similarity
transform is then one multiplication and one addition.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.features.pattern_averaging import average_blocks

MAX_BLOCK = 4  # more samples for each crop pixel cost time and change no result


class CropBox(NamedTuple):
    """A turned square, in an image's pixels."""

    centre: complex
    axis: complex  # from the square's left edge to its right edge

    @property
    def size(self) -> float:
        return abs(self.axis)

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Image positions of points in the square, which spans -0.5 to 0.5."""
        return self.centre + self.axis * points

    def from_image(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) / self.axis

    def distance(self, other: CropBox) -> float:
        """Between the centres, in units of the larger square."""
        return abs(self.centre - other.centre) / max(self.size, other.size)


def to_grey(image: np.ndarray) -> np.ndarray:
    """A grey or BGR image as a grey one."""
    if image.ndim == 2:
        return image
    if image.strides[2] < 0:  # a reversed view of RGB, which OpenCV would first copy
        return cv2.cvtColor(image[..., ::-1], cv2.COLOR_RGB2GRAY)
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def warp(image: np.ndarray, crop_box: CropBox, side: int, border: int) -> np.ndarray:
    """The square, upright, sampled side x side times."""
    step = crop_box.axis / side
    first = crop_box.centre + (step - crop_box.axis - 1) * (0.5 + 0.5j)
    return cv2.warpAffine(
        image,
        np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=border,
    )


def cut(
    image: np.ndarray, crop_box: CropBox, side: int, border: int = cv2.BORDER_REPLICATE
) -> np.ndarray:
    """The square as an upright, pattern-averaged grey crop. Only its own pixels are read."""
    centre, axis = crop_box
    block = min(MAX_BLOCK, math.ceil(abs(axis) / side))
    reach = (abs(axis.real) + abs(axis.imag)) / 2 + 2
    height, width = image.shape[:2]
    left = min(max(int(centre.real - reach), 0), width - 1)
    top = min(max(int(centre.imag - reach), 0), height - 1)
    right, bottom = max(int(centre.real + reach), left + 1), max(int(centre.imag + reach), top + 1)
    around = to_grey(image[top:bottom, left:right])
    crop = warp(around, CropBox(centre - complex(left, top), axis), side * block, border)
    return average_blocks(crop, block, side)
