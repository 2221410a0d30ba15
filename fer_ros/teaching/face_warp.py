"""Warps and shades a face's picture, place by place. Lengths are in crop sizes, with y down."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut

SIDE = 112
MARGIN = 1.3  # the canvas, in crop sizes
CANVAS = CropBox(SIDE * (0.5 + 0.5j), SIDE / MARGIN)
CHEEKS = np.s_[45:70, 35:77]
_TICKS = (((np.arange(SIDE) + 0.5) / SIDE - 0.5) * MARGIN).astype(np.float32)


class FaceWarp:
    """A flow and a shading that are built up from Gaussian blobs.

    `outward` is -1 while the half of the face on the image's left is worked on, and otherwise 1.
    """

    def __init__(
        self, grey: np.ndarray, crop_box: CropBox, landmarks: np.ndarray, random: Random
    ) -> None:
        self.random = random
        self._canvas = cut(grey, CropBox(crop_box.centre, crop_box.axis * MARGIN), SIDE)
        self.flow = np.zeros((2, SIDE, SIDE), np.float32)
        self.light = np.ones((SIDE, SIDE), np.float32)
        self.points = crop_box.from_image(landmarks)
        # Each is a cover, and its level over the skin's.
        self.coats: list[tuple[np.ndarray, np.ndarray | float]] = []
        self.outward = 1

    def at(self, *pairs: tuple[int, int]) -> complex:
        """The mean of landmarks, each given as its number on the image's left and on its right."""
        return complex(sum(self.points[pair[self.outward > 0]] for pair in pairs) / len(pairs))

    def step(self, outward: float, down: float) -> complex:
        """A shift away from the middle of the face, and down."""
        return complex(self.outward * outward, down)

    def _blob(self, centre: complex, across: float, down: float) -> np.ndarray:
        spread = self.random.uniform(0.85, 1.2)
        column = np.exp(-0.5 * ((_TICKS - centre.imag) / (down * spread)) ** 2)
        return column[:, None] * np.exp(-0.5 * ((_TICKS - centre.real) / (across * spread)) ** 2)

    def push(self, point: complex, shift: complex, across: float, down: float) -> None:
        """Move the skin around a point. `across` and `down` are the blob's spreads."""
        blob = self._blob(point + shift, across, down)
        self.flow[0] += shift.real * blob
        self.flow[1] += shift.imag * blob

    def squeeze(self, point: complex, amount: float, across: float, down: float) -> None:
        """Vertically; a negative amount stretches."""
        self.flow[1] -= amount * (_TICKS - point.imag)[:, None] * self._blob(point, across, down)

    def shade(self, point: complex, amount: float, across: float, down: float) -> None:
        """Darken by about this share; a negative amount brightens."""
        self.light *= 1 - amount * self.random.uniform(0.2, 1.3) * self._blob(point, across, down)

    def paint(self, point: complex, level: float, across: float, down: float) -> None:
        """Cover with `level` times the skin's grey, as for teeth or an open mouth."""
        self.coats.append(((2 * self._blob(point, across, down) ** 2).clip(0, 0.9), level))

    def crease(self, start: complex, end: complex, amount: float, width: float) -> None:
        """Darken a line, as a fold of the skin does."""
        line: np.ndarray = np.zeros((SIDE, SIDE), np.float32)
        ends = [CANVAS.to_image(np.array(point)) - 0.5 - 0.5j for point in (start, end)]
        a, b = ((round(16 * float(e.real)), round(16 * float(e.imag))) for e in ends)
        cv2.line(line, a, b, 1, 1, shift=4)
        sigma = width * CANVAS.size * self.random.uniform(1, 1.8)
        depth = 2.5 * sigma * amount * self.random.uniform(0, 1.1)
        self.light *= 1 - depth * cv2.GaussianBlur(line, (0, 0), sigma)

    def mould(
        self, flow: np.ndarray, light: np.ndarray, cover: np.ndarray, level: np.ndarray
    ) -> None:
        """Add a flow, a shading and a coat that are given for each pixel of the canvas."""
        self.flow += flow
        self.light *= light
        self.coats.append((cover, level))

    def render(self) -> tuple[np.ndarray, np.ndarray]:
        """A picture in which the face lies at CANVAS, and its moved landmarks."""
        across, down = self.flow * np.float32(CANVAS.size)
        pixels = np.arange(SIDE, dtype=np.float32)
        sources = pixels - across, pixels[:, None] - down
        moved = cv2.remap(self._canvas, *sources, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
        picture, skin = moved * self.light, float(np.median(self._canvas[CHEEKS]))
        for cover, level in self.coats:
            picture += cover * (level * skin - picture)
        start = points = CANVAS.to_image(self.points)
        for _ in range(3):  # the flow is given where a point ends
            x, y = (part.astype(int).clip(0, SIDE - 1) for part in (points.real, points.imag))
            points = start + across[y, x] + 1j * down[y, x]
        return picture.clip(0, 255).astype(np.uint8), points
