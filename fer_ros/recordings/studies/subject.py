"""Whose face a study is about: the addressee's, or the largest one in a region of the picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fer_ros.labels import NO_CAMERA, NOBODY
from fer_ros.observation import Face, Observation


class Region(NamedTuple):
    """Pixels of the image."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def parse(cls, texts: Sequence[str]) -> Region:
        """From four numbers as text. Raises ValueError."""
        try:
            region = cls(*(float(text.replace(",", ".")) for text in texts))
        except (ValueError, TypeError):
            region = cls(0, 0, 0, 0)
        if not (region.width > 1 and region.height > 1):
            raise ValueError(f"a region is x, y, width and height in pixels, not {[*texts]}")
        return region

    def holds(self, face: Face) -> bool:
        """Whether the face's centre is inside."""
        x, y, width, height = face.box
        return (
            0 <= x + width / 2 - self.x < self.width and 0 <= y + height / 2 - self.y < self.height
        )


def subject_of(seen: Observation, region: Region | None) -> tuple[str, Face | None]:
    """The word for that person, and their face if it is in view."""
    if region is None or seen.expression == NO_CAMERA:
        return seen.expression, seen.addressee
    face = max(filter(region.holds, seen.faces), key=lambda face: face.size, default=None)
    return face.expression if face else NOBODY, face
