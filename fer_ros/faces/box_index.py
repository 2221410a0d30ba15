"""Finds the boxes near a point, so that a crowd does not cost the square of its size."""

from __future__ import annotations

import bisect
from collections.abc import Iterable

from fer_ros.faces.crop_box import CropBox

SAME_FACE = 0.45  # centres nearer than this many face sizes are one face
SAME_SIZE = 2.5  # unless one is this many times as large


def same_face(one: CropBox, other: CropBox) -> bool:
    """Whether two boxes are near and alike enough to be of one face."""
    smaller, larger = sorted([abs(one.axis), abs(other.axis)])
    return abs(one.centre - other.centre) < SAME_FACE * larger and larger < SAME_SIZE * smaller


class BoxIndex:
    """Boxes, numbered in the order in which they were added."""

    def __init__(self, boxes: Iterable[CropBox] = ()) -> None:
        self._boxes = [*boxes]
        self._by_x = sorted((box.centre.real, n, box.centre) for n, box in enumerate(self._boxes))

    def near(self, point: complex, pixels: float) -> list[int]:
        """The numbers of the boxes whose centre is within that distance."""
        first = bisect.bisect(self._by_x, (point.real - pixels,))
        last = bisect.bisect(self._by_x, (point.real + pixels,))
        return [n for _, n, centre in self._by_x[first:last] if abs(centre - point) < pixels]

    def has_face(self, box: CropBox) -> bool:
        nearby = self.near(box.centre, SAME_FACE * SAME_SIZE * box.size)
        return any(same_face(box, self._boxes[number]) for number in nearby)

    def add_if_new(self, box: CropBox) -> bool:
        """Add the box unless one of the same face is here, and say whether it was added."""
        if self.has_face(box):
            return False
        bisect.insort(self._by_x, (box.centre.real, len(self._boxes), box.centre))
        self._boxes.append(box)
        return True
