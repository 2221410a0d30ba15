"""The demo scene: two public-domain portraits come, stay a while and go."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

WIDTH, HEIGHT = 640, 480
SECONDS = 10.0
RATE = 30


class Figure(NamedTuple):
    """A portrait, placed by the middle of its face and the face's size, in pixels."""

    name: str
    x: float
    y: float
    size: float


# Each visitor's way: seconds, then x, y and size.
SCRIPT = {
    "hopper": [(0.6, -110, 200, 85), (1.6, 170, 200, 95), (6, 165, 200, 95), (7, -130, 200, 85)],
    "collins": [(3.2, 820, 190, 110), (4.2, 455, 190, 140), (8, 445, 190, 140), (9, 900, 190, 115)],
}
# Who is the addressee when, and what their portrait shows. Entrances and exits are left out.
TRUTH = [(0.0, 0.6, "nobody"), (1.2, 3.6, "neutral"), (4.2, 8.0, "happy"), (9.4, 10.0, "nobody")]
FACES = {"collins": (224, 120, 100), "hopper": (265, 230, 192)}  # x, y and size in the photos


@functools.cache
def portrait(name: str) -> np.ndarray:
    """Eileen Collins (NASA) or Grace Hopper (US Navy), 2.2 x 3 face sizes, the face 1.2 down."""
    from matplotlib import cbook, image
    from skimage import data

    hopper = cbook.get_sample_data("grace_hopper.jpg", False)
    rgb = data.astronaut() if name == "collins" else image.imread(hopper)
    photo, (x, y, size) = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), FACES[name]
    return photo[y - int(1.2 * size) :, x - int(1.1 * size) : x + int(1.1 * size)][: 3 * size]


@functools.cache
def _room(width: int, height: int) -> np.ndarray:
    corners = [[(205, 200, 190), (190, 185, 178)], [(150, 150, 148), (130, 132, 135)]]
    return cv2.resize(np.array(corners, np.uint8), (width, height))


def compose(figures: Iterable[Figure], width: int = WIDTH, height: int = HEIGHT) -> np.ndarray:
    """A BGR picture of the room, with later figures in front of earlier ones."""
    canvas = _room(width, height).copy()
    for name, x, y, size in figures:
        shape = round(2.2 * size), round(3 * size)
        picture = cv2.resize(portrait(name), shape, interpolation=cv2.INTER_AREA)
        left, top = round(x - 1.1 * size), round(y - 1.2 * size)
        picture = picture[max(0, -top) : max(0, height - top), max(0, -left) : max(0, width - left)]
        left, top = max(0, left), max(0, top)
        canvas[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return canvas


def figures_at(seconds: float) -> list[Figure]:
    figures = []
    for name, way in SCRIPT.items():
        times, *columns = zip(*way, strict=True)
        x, y, size = (float(np.interp(seconds, times, column)) for column in columns)
        figures.append(Figure(name, x + 6 * np.sin(2 * seconds), y + 4 * np.sin(3 * seconds), size))
    return figures


def frames() -> Iterator[tuple[int, np.ndarray]]:
    for index in range(round(SECONDS * RATE)):
        yield index * 10**9 // RATE, compose(figures_at(index / RATE))
