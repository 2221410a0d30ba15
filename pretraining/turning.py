"""Turns a frontal face aside, by laying its picture on the mean face's relief."""

from __future__ import annotations

from random import Random

import cv2
import numpy as np
from scipy.interpolate import griddata
from scipy.spatial.transform import Rotation

from fer_ros.faces.shape import MEAN_FACE, MEAN_FACE_3D, align
from fer_ros.teaching.face_warp import CANVAS
from pretraining.deformation import PIXELS, fill, rasterise
from pretraining.subjects import Subject

YAW, PITCH = (12, 42), 9.0  # degrees: the range, and the spread
REACH = 1.2  # crop sizes from the centre that have a depth
BACKGROUND_DEPTH = 0.45
# The landmarks end at the brows.
FOREHEAD = [
    (x, y, z + 2 * x**2)
    for x in (-0.33, -0.17, 0, 0.17, 0.33)
    for y, z in [(-0.45, -0.04), (-0.7, 0.15)]
]


def _relief() -> np.ndarray:
    """Dense points of the head and its background, N x 3."""
    ticks = np.linspace(-REACH, REACH, 520)
    x, y = np.meshgrid(ticks, ticks)
    ring = [(0.55 * np.cos(a), 0.95 * np.sin(a), BACKGROUND_DEPTH) for a in np.arange(0, 6.2, 0.3)]
    known = np.array([*MEAN_FACE_3D, *FOREHEAD, *ring])
    depth = griddata(known[:, :2], known[:, 2], (x, y), fill_value=BACKGROUND_DEPTH)
    return np.stack([x, y, cv2.GaussianBlur(depth, (0, 0), 4)], -1).reshape(-1, 3)


class Turn:
    def __init__(self, relief: np.ndarray, yaw: float, pitch: float) -> None:
        self._rotation = Rotation.from_euler("xy", [pitch, yaw], degrees=True).as_matrix()
        self._frame = align(self._project(MEAN_FACE))
        turned = relief @ self._rotation.T
        aligned = self._frame.from_image(turned[:, 0] + 1j * turned[:, 1])
        points = np.stack([aligned.real, aligned.imag, turned[:, 2]], 1)
        seen, nearest = rasterise(points)
        across, down = (fill((relief - points)[nearest, axis], seen) for axis in (0, 1))
        self._sources = (PIXELS + across + 1j * down).astype(np.complex64)

    def _project(self, points: np.ndarray) -> np.ndarray:
        x, y, _ = self._rotation @ [points.real, points.imag, MEAN_FACE_3D[:, 2]]
        return x + 1j * y

    def __call__(self, face: Subject) -> Subject:
        """The turned face, which keeps its labels."""
        assert face.landmarks is not None
        centre, axis = face.crop_box
        sources = centre - 0.5 - 0.5j + axis * self._sources
        grey = cv2.remap(
            face.grey, sources.real, sources.imag, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        points = self._frame.from_image(self._project(face.crop_box.from_image(face.landmarks)))
        return face._replace(grey=grey, crop_box=CANVAS, landmarks=CANVAS.to_image(points))


def make_turns(count: int, random: Random) -> list[Turn]:
    relief = _relief()
    return [
        Turn(relief, (-1) ** number * random.uniform(*YAW), random.gauss(0, PITCH))
        for number in range(count)
    ]
