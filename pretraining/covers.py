"""Puts what hides mouths in front of a face: a mask, a hand, a cup, or the picture's edge.

Lengths are in crop sizes, with y down. Each thing also comes beside the mouth, so that the network
must look at whether the mouth shows.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import CROP_SIDE
from pretraining.camera import log_uniform

SIDE, SPAN = 160, 1.8  # a sprite's pixels, and the crop sizes that they span
SPRITES = 400  # of each kind
_TICKS = ((np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE - 0.5) * SPAN
POINTS = _TICKS + 1j * _TICKS[:, None]


class Sprite:
    """A thing that is built from rounded parts, the nearest last, around the point 0."""

    def __init__(self, random: Random) -> None:
        self.level = np.zeros((SIDE, SIDE), np.float32)  # 1 is as bright as skin
        self.alpha = np.zeros((SIDE, SIDE), np.float32)
        self._lamp = cmath.rect(random.uniform(0.05, 0.35), random.uniform(0, 7))
        self._rim = random.uniform(0.1, 0.55)

    def paint(self, alpha: np.ndarray, level: np.ndarray | float) -> None:
        self.level += alpha * (level - self.level)
        self.alpha = np.maximum(self.alpha, alpha)

    def limb(self, start: complex, end: complex, radius: float, rim: float = 1.0) -> None:
        along = ((POINTS - start) / (end - start)).real.clip(0, 1)
        outward = (POINTS - start - along * (end - start)) / radius
        level = 1 + (outward * self._lamp).real - rim * self._rim * abs(outward) ** 3
        self.paint(((1 - abs(outward)) * radius / 0.012).clip(0, 1), level)


def hand(random: Random) -> Sprite:
    """Open or clenched, with its fingers pointing up."""
    sprite, width = Sprite(random), random.uniform(0.055, 0.075)
    fist, spread = random.random() < 0.3, random.uniform(0, 0.13)
    sprite.limb(0.5j, 1.2j + random.gauss(0, 0.2), 3.0 * width)
    sprite.limb(3 * width + 0.45j, 5 * width + random.uniform(0, 0.2) * 1j, 1.15 * width)
    for place in -1.5, 1.5, -0.5, 0.5:
        length = (0.2 if fist else 0.5) * random.uniform(0.9, 1.1) - 0.05 * abs(place)
        knuckle, lean = 1.85 * width * place + 0.12j, place * spread + random.gauss(0, 0.03)
        joint = knuckle + 0.55 * length * cmath.rect(1, lean - math.pi / 2)
        sprite.limb(joint, knuckle + length * cmath.rect(1, 1.3 * lean - math.pi / 2), 0.9 * width)
        sprite.limb(knuckle, joint, width, rim=0.8)
    sprite.limb(0.1j + 3.7j * width, 0.5j, 3.7 * width, rim=0.35)
    return sprite


def cup(random: Random, texture: np.ndarray) -> Sprite:
    sprite, radius = Sprite(random), random.uniform(0.17, 0.32)
    top, height = random.uniform(-0.16, -0.07), random.uniform(0.3, 0.7)
    across = POINTS.real / (radius * (1 - random.uniform(-0.15, 0.35) * POINTS.imag))
    bow = random.uniform(-0.4, 0.4) * radius * np.sqrt((1 - across**2).clip(0))
    below = POINTS.imag - top - bow.clip(max=0.04)
    inside = np.minimum.reduce([(1 - abs(across)) * radius, below, height - below + abs(bow)])
    pattern = 1 + random.choice([0, 0.3, 1]) * (cv2.resize(texture, (SIDE, SIDE)) / 128 - 1)
    rounded = 1 - random.uniform(0.1, 0.5) * (across - random.gauss(0, 0.4)) ** 2
    brim = 1 + random.gauss(0, 0.3) * (below < random.uniform(0.02, 0.08))
    sprite.paint(
        (inside / 0.012).clip(0, 1), log_uniform(random, 0.2, 2.2) * pattern * rounded * brim
    )
    if random.random() < 0.6:
        for row in range(random.randint(2, 4)):
            y = 1j * (top + 0.16 + 0.115 * row)
            sprite.limb(y + random.uniform(-0.1, 0.15), y + 0.7 + 0.2j, 0.06)
    return sprite


def thing(random: Random, texture: np.ndarray) -> Sprite:
    """A phone, a book, a scarf, someone's shoulder."""
    sprite, power = Sprite(random), random.choice([2, 4, 12])
    across, down = log_uniform(random, 0.2, 0.9), log_uniform(random, 0.15, 0.5)
    reach = abs(POINTS.real / across) ** power + abs((POINTS.imag - down + 0.14) / down) ** power
    pattern = 1 + random.random() * (cv2.resize(texture, (SIDE, SIDE)) / 128 - 1)
    sprite.paint(((1 - reach) * 30 / power).clip(0, 1), log_uniform(random, 0.2, 1.8) * pattern)
    return sprite


class Covers:
    def __init__(self, textures: Sequence[np.ndarray], random: Random) -> None:
        self._random, self._textures = random, textures
        self._hands = [hand(random) for _ in range(SPRITES)]
        self._things = [
            make(random, random.choice(textures)) for make in (cup, thing) for _ in range(SPRITES)
        ]

    def put_on(self, crop: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
        """The crop with something before the face, and the share of the lips that it hides."""
        random = self._random
        cover = random.choices([self._mask, self._hand, self._thing, self._edge], [5, 9, 5, 4])[0]
        x, y = _pixels(points)
        skin = float(np.median(crop[y[27:31, None], x[[40, 41, 46, 47]]]))
        alpha, level = cover(crop, points, skin)
        shadow = 1 - random.uniform(0, 0.5) * cv2.blur(alpha, (5, 5)) * (cover != self._edge)
        covered = crop * shadow * (1 - alpha) + alpha * level
        return covered.clip(0, 255).astype(np.uint8), float(alpha[y[48:], x[48:]].mean())

    def _place(
        self, sprite: Sprite, points: np.ndarray, roll: float
    ) -> tuple[np.ndarray, np.ndarray]:
        random = self._random
        at = points[48:].mean() + complex(random.gauss(0, 0.06), random.gauss(0, 0.04))
        if random.random() < 0.3:  # on a cheek, or under the chin
            at += cmath.rect(random.uniform(0.3, 0.55), random.uniform(-0.6, math.pi + 0.6))
        axis = cmath.rect(SIDE / SPAN * random.uniform(0.85, 1.2), roll)
        window = CropBox(SIDE * (0.5 + 0.5j) - complex(at) * axis, axis)
        side = random.choice([1, -1])
        alpha, level = (
            cut(x[:, ::side], window, CROP_SIDE)
            for x in (sprite.alpha, sprite.level * sprite.alpha)
        )
        return alpha, level / (alpha + 1e-3)

    def _hand(
        self, crop: np.ndarray, points: np.ndarray, skin: float
    ) -> tuple[np.ndarray, np.ndarray]:
        random = self._random
        alpha, level = self._place(random.choice(self._hands), points, random.uniform(-1.7, 1.7))
        if random.random() < 0.2:
            other = self._place(random.choice(self._hands), points, random.uniform(-0.7, 0.7))
            alpha, level = np.maximum(alpha, other[0]), level + other[0] * (other[1] - level)
        blotches = np.array([random.gauss(1, 0.06) for _ in range(64)], np.float32).reshape(8, 8)
        return alpha, level * cv2.resize(blotches, crop.shape) * skin * random.uniform(0.75, 1.25)

    def _thing(
        self, crop: np.ndarray, points: np.ndarray, skin: float
    ) -> tuple[np.ndarray, np.ndarray]:
        random = self._random
        alpha, level = self._place(random.choice(self._things), points, random.gauss(0, 0.25))
        return alpha, level * skin

    def _mask(
        self, crop: np.ndarray, points: np.ndarray, skin: float
    ) -> tuple[np.ndarray, np.ndarray]:
        random = self._random
        top = random.choices([28, 29, 30, 33, 57], [4, 6, 2, 2, 2])[0]  # 57: pulled down
        ear = {33: 3, 57: 4}.get(top, random.choice([1, 2]))
        bridge = points[top] + 0.03j * (top == 57) + 1j * random.gauss(0, 0.01)
        outline = np.array([*points[ear : 17 - ear], bridge + 0.06, bridge - 0.06])
        outline += (outline - outline.mean()) * random.uniform(-0.04, 0.12)
        corners = np.stack([outline.real, outline.imag], 1) * CROP_SIDE + (CROP_SIDE - 1) / 2
        alpha = cv2.fillPoly(
            np.zeros_like(crop), [(16 * corners).astype(np.int32)], 255, cv2.LINE_AA, 4
        )
        y, x = np.mgrid[:CROP_SIDE, :CROP_SIDE] / CROP_SIDE - 0.5
        x -= points[30].real
        pleats = np.sin((y + random.gauss(0, 0.6) * x**2) * random.uniform(35, 80)) * random.choice(
            [0, 0.05, 0.1]
        )
        form = (
            1
            - random.uniform(0, 1.8) * x**2
            + random.gauss(0, 0.4) * x
            - random.random() * (y - 0.2).clip(0)
        )
        texture = cv2.resize(random.choice(self._textures), crop.shape) / 128 - 1
        cloth = random.choice([skin * log_uniform(random, 0.1, 2.0), random.uniform(130, 245)])
        return alpha / np.float32(255), cloth * (
            form + pleats + random.choice([0, 0.1, 0.7]) * texture
        )

    def _edge(
        self, crop: np.ndarray, points: np.ndarray, skin: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Beyond the picture's edge, the pipeline's crop repeats the last row."""
        edge = self._random.uniform(points[30].imag - 0.05, points[8].imag)
        row = min(max(round((edge + 0.5) * CROP_SIDE), 0), CROP_SIDE - 1)
        alpha = np.zeros(crop.shape, np.float32)
        alpha[row:] = 1
        return alpha, crop[row]


def _pixels(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, y = (
        ((np.array([points.real, points.imag]) + 0.5) * CROP_SIDE)
        .clip(0, CROP_SIDE - 1)
        .astype(int)
    )
    return x, y
