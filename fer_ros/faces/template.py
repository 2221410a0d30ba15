"""Follows a face from frame to frame without the face network, for as long as it looks the same."""

from __future__ import annotations

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, warp
from fer_ros.faces.face_network import CROP_SIDE, FLAT_CONTRAST, FaceFit

SIDE = 20  # of the template: half the resolution of the crop, without its rim
RIM = (CROP_SIDE - 2 * SIDE) // 2
BLOCKS = 5, 5  # each is about as large as an eye, or half a mouth
MIN_SHIFT, MAX_SHIFT = 0.005, 0.04  # crop sizes; the method reaches one pixel of the template
# The most that a block may change, as a share of the face's contrast. Within these limits, the
# network's answers differ about as much as they do between two crops of one picture.
MAX_CHANGE = 0.18
MOUTH_CHANGE = 0.08
_STRICTNESS = np.ones(BLOCKS, np.float32)
_STRICTNESS[3:, 1:4] = (MAX_CHANGE / MOUTH_CHANGE) ** 2

_TICKS = (RIM + 1 + 2 * np.arange(SIDE, dtype=np.float32)) / CROP_SIDE - 0.5
_X, _Y = np.meshgrid(_TICKS, _TICKS)
_DIFFERENCES = np.eye(SIDE, k=1, dtype=np.float32) - np.eye(SIDE, k=-1, dtype=np.float32)
_DIFFERENCES[[0, -1]] = 0
_PER_CROP_SIZE = CROP_SIDE / 4  # for a difference across two pixels of the template
# What a shift across, a shift down, a zoom and a roll do to each pixel's x and to its y.
_MOVES_X = np.array([0 * _X + 1, 0 * _X, _X, -_Y]) * _PER_CROP_SIZE
_MOVES_Y = np.array([0 * _X, 0 * _X + 1, _Y, _X]) * _PER_CROP_SIZE


def _halved(crop: np.ndarray) -> np.ndarray:
    return cv2.resize(crop[RIM:-RIM, RIM:-RIM], (SIDE, SIDE)).astype(np.float32)


class Template:
    """A face as it looked when the network last read it.

    Lucas and Kanade's method explains a later crop as that one, slightly moved.
    """

    def __init__(self, fit: FaceFit) -> None:
        self._fit, self._pixels = fit, _halved(fit.crop)
        across, down = self._pixels.dot(_DIFFERENCES.T), _DIFFERENCES.dot(self._pixels)
        self._slopes = (across * _MOVES_X + down * _MOVES_Y).reshape(4, -1)
        self._solver = cv2.invert(self._slopes.dot(self._slopes.T))[1].dot(self._slopes)
        contrast = cv2.meanStdDev(self._pixels)[1].item() + FLAT_CONTRAST
        self._max_square = (MAX_CHANGE * contrast) ** 2

    def match(self, crop: np.ndarray, cut_at: CropBox) -> FaceFit | None:
        """The fit, moved to where this crop shows the face; None if the face has changed."""
        shift, turn, change = self._step(crop)
        if MIN_SHIFT < abs(shift) + abs(turn) / 2 < MAX_SHIFT and change > self._max_square:
            # At sharp edges a shift is not linear, and passes for a change until it is undone.
            moved = CropBox(CROP_SIDE * (0.5 + 0.5j + shift), CROP_SIDE * (1 + turn))
            more, further, change = self._step(warp(crop, moved, CROP_SIDE, cv2.BORDER_REPLICATE))
            shift, turn = shift + more, turn + further
        if abs(shift) + abs(turn) / 2 > MAX_SHIFT or change > self._max_square:
            return None
        centre, axis = cut_at
        return self._fit.moved(CropBox(centre + axis * shift, axis * (1 + turn)))

    def _step(self, crop: np.ndarray) -> tuple[complex, complex, float]:
        """The face's shift, its zoom and roll, and the square of the change that these leave."""
        difference = (self._pixels - _halved(crop)).ravel()
        move = self._solver.dot(difference)
        left = np.square(difference - move.dot(self._slopes)).reshape(SIDE, SIDE)
        blocks = cv2.resize(left, BLOCKS, interpolation=cv2.INTER_AREA) * _STRICTNESS
        x, y, zoom, roll = move.tolist()
        return complex(x, y), complex(zoom, roll), cv2.minMaxLoc(blocks)[1]
