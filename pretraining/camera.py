"""Makes a clean picture look as if a robot's camera had taken it."""

from __future__ import annotations

import cmath
import math
from random import Random

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox

LEVELS = np.linspace(0, 1, 256)
NOISE = np.random.default_rng(0).standard_normal((512, 512), np.float32)


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def jitter(crop_box: CropBox, amount: float, random: Random) -> CropBox:
    """Shifted by about `amount` of its size, and zoomed and rolled in proportion."""
    shift = complex(random.gauss(0, amount), random.gauss(0, amount))
    turn = cmath.exp(complex(random.gauss(0, 1.5 * amount), random.gauss(0, 2.5 * amount)))
    return CropBox(crop_box.centre + shift * crop_box.axis, crop_box.axis * turn)


def backlight(grey: np.ndarray, middle: complex, size: float, random: Random) -> np.ndarray:
    """A dark head before a window. `middle` and `size` are in sides, from the picture's centre."""
    side = len(grey)
    centre = (middle.real + 0.5 + random.gauss(0, 0.03)) * side, (middle.imag + 0.45) * side
    axes = size * side * random.uniform(0.95, 1.25), size * side * random.uniform(1.25, 1.7)
    head = cv2.ellipse(np.zeros(grey.shape, np.float32), (centre, axes, 0.0), 1, -1)
    head = cv2.blur(head, (3, 3))
    dark = grey * log_uniform(random, 0.15, 0.7)
    return (head * dark + (1 - head) * random.uniform(150, 255)).astype(np.uint8)


def degrade(grey: np.ndarray, random: Random, rate: float) -> np.ndarray:
    """Change the exposure of a square picture; each other fault comes with probability `rate`."""
    side = len(grey)
    if random.random() < rate:
        small = round(side * random.uniform(0.4, 0.9))
        grey = cv2.resize(grey, (small, small), interpolation=cv2.INTER_AREA)
        grey = cv2.resize(grey, (side, side))
    if random.random() < rate / 2:
        grey = cv2.blur(grey, random.choice([(3, 1), (1, 3), (5, 1)]))
    gain = log_uniform(random, 0.15, 1.4) if random.random() < 2 * rate else 1.0
    lift = random.uniform(0, 0.6) * max(0, 1 - gain)
    curve = 255 * (lift + gain * LEVELS ** log_uniform(random, 0.6, 1.7))
    light: np.ndarray = cv2.LUT(grey, curve.astype(np.float32))
    if random.random() < 2 * rate:
        corners = np.array([random.uniform(0.5, 1.15) for _ in range(9)], np.float32)
        light *= cv2.resize(corners.reshape(3, 3), (side, side))
    if random.random() < rate:
        x, y = random.randrange(512 - side), random.randrange(512 - side)
        light += NOISE[y : y + side, x : x + side] * random.uniform(1, 2 + 6 * gain)
    grey = light.clip(0, 255).astype(np.uint8)
    if random.random() < rate:
        jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, random.randint(25, 85)])[1]
        grey = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return grey
