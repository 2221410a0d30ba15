"""The rectangles in which a newcomer may be, around the blocks that have changed.

Lengths are in blocks, which are a third of the smallest face.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.detector import LEVEL_RATIO, Window

BLOCKS_PER_FACE = 3
BAND_BLOCKS = 1200  # at the finest level; searching so many costs about as much as reading a face
SMALL_BLOCKS = 300  # and so few cost less than the pass itself
MARGIN = 3  # the detector goes by the outline of a head, too
MARGIN_SHARE = 0.1  # of a change's size, for the large faces
LARGE_CHANGE = 4  # the least width and height of a change that a large face makes
SPARSE_FACE = 48  # pixels; so large a face is shrunk fourfold, and every other row is enough
NEAR_FACE = 8.5  # anyone in front of so large a face is large enough for the coarser levels
_HALF_BODY = np.array([0.6 - 0.9j, 0.6 + 0.7j, 1.0 + 1j, 1.0 + 9j])  # in face sizes, from the face
BODY = np.concatenate([_HALF_BODY, -_HALF_BODY[::-1].conj()])
_SURROUNDINGS = np.ones((2 * MARGIN + 1, 2 * MARGIN + 1), np.uint8)


class Region(NamedTuple):
    """Blocks to search at the detector's finest level, or else at all the coarser ones."""

    left: int
    top: int
    right: int
    bottom: int
    is_fine: bool

    @property
    def blocks(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, blocks: int, grid: tuple[int, ...]) -> Region:
        """On each side, within a picture of so many rows and columns."""
        right, bottom = min(self.right + blocks, grid[1]), min(self.bottom + blocks, grid[0])
        left, top = max(self.left - blocks, 0), max(self.top - blocks, 0)
        return Region(left, top, right, bottom, self.is_fine)

    @property
    def cost(self) -> int:
        """As so many blocks at the finest level."""
        area = (self.right - self.left) * (self.bottom - self.top)
        return area if self.is_fine else round(area * LEVEL_RATIO**2 * (1 + LEVEL_RATIO))

    def window(self, grid: tuple[int, ...], shape: tuple[int, ...], smallest: float) -> Window:
        """In an image of this `shape`, which has so many blocks, and such a smallest face."""
        (rows, columns), (height, width) = grid, shape[:2]
        smallest = smallest if self.is_fine else smallest / LEVEL_RATIO
        step = 2 if smallest >= SPARSE_FACE else 1
        return Window(
            smallest,
            slice(self.top * height // rows, self.bottom * height // rows, step),
            slice(self.left * width // columns, self.right * width // columns),
            self.is_fine,
        )


def whole_picture(rows: int, columns: int) -> list[Region]:
    """Regions that together hold any face."""
    return [Region(0, 0, columns, rows, False), *_bands(Region(0, 0, columns, rows, True))]


def for_small_faces(changed: np.ndarray, near: Sequence[CropBox], zoom: float) -> Iterator[Region]:
    """Around a uint8 mask, which loses the people whom `zoom` takes from pixels to blocks.

    A small face is far away, so it cannot be in front of a near person.
    """
    for face in near:
        if zoom * face.size > NEAR_FACE:
            outline = (zoom * face.to_image(BODY)).view(float).reshape(-1, 2)
            cv2.fillPoly(changed, [outline.astype(np.int32)], (0,))
    for region in _surroundings(changed, is_fine=True):
        # A small change may be of a face that has only begun to show.
        is_small = region.cost < SMALL_BLOCKS / 2
        yield from [region.grown(2, changed.shape)] if is_small else _bands(region)


def for_large_faces(changed: np.ndarray) -> Iterator[Region]:
    """Around the larger changes of a uint8 mask."""
    for region in _surroundings(changed, is_fine=False):
        extent = cv2.boundingRect(changed[region.blocks])[2:]
        if min(extent) >= LARGE_CHANGE:
            yield region.grown(1 + round(MARGIN_SHARE * max(extent)), changed.shape)


def _surroundings(changed: np.ndarray, is_fine: bool) -> Iterator[Region]:
    """Each group of changed blocks, with its margin."""
    if not cv2.countNonZero(changed):
        return
    grown = cv2.dilate(changed, _SURROUNDINGS)
    outlines = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for left, top, width, height in map(cv2.boundingRect, outlines):
        yield Region(left, top, left + width, top + height, is_fine)


def _bands(region: Region) -> list[Region]:
    """As upright bands that overlap, each of which is little work for one frame."""
    left, top, right, bottom, _ = region
    width = right - left
    count = min(math.ceil(region.cost / BAND_BLOCKS), math.ceil(width / (6 * MARGIN)))
    edges = [left + width * number // count for number in range(count + 1)]
    return [
        Region(max(first - MARGIN, left), top, min(last + MARGIN, right), bottom, True)
        for first, last in pairwise(edges)
    ]
