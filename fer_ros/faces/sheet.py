"""Lays many small pictures on one sheet, so that one pass of the detector reads them all."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

STRIDE = 8  # the detector's; the sheet's sides are multiples of it
GAP = 8  # black pixels between the pictures

Corner = tuple[int, int]  # top and left


def lay_out(pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Corner]]:
    """A float32 sheet with these grey pictures, the tallest first, and where each lies on it."""
    shapes = [picture.shape for picture in pictures]
    widths = [width for _, width in shapes]
    limits = {max(widths), sum(widths) + GAP * len(widths)}
    _, shape, corners = min(_in_rows(shapes, limit) for limit in limits)
    sheet = np.zeros(shape, np.float32)
    for picture, (height, width), (top, left) in zip(pictures, shapes, corners, strict=True):
        sheet[top : top + height, left : left + width] = picture
    return sheet, corners


def _in_rows(
    shapes: Sequence[tuple[int, ...]], limit: int
) -> tuple[int, tuple[int, int], list[Corner]]:
    """Of at most that width. Gives the sheet's area, its height and width, and the corners."""
    corners = []
    left = top = right = bottom = 0
    for height, width in shapes:
        if left + width > limit:
            left, top = 0, bottom + GAP
        corners.append((top, left))
        right, bottom = max(right, left + width), max(bottom, top + height)
        left += width + GAP
    rows, columns = STRIDE * math.ceil(bottom / STRIDE), STRIDE * math.ceil(right / STRIDE)
    return rows * columns, (rows, columns), corners
