"""How one face changes from rest, in a form that can be put on any other face."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.landmarks import MIRRORED
from fer_ros.faces.shape import MEAN_FACE
from fer_ros.teaching.face_warp import CANVAS, CHEEKS, MARGIN, SIDE, FaceWarp
from fer_ros.temporal.speech import lip_gap
from pretraining.subjects import Subject

COARSE = 28  # smooth fields are computed at this side, and enlarged
RIGID = [0, 1, 15, 16, *range(27, 31), 36, 39, 42, 45]  # landmarks that speech does not move
INNER_LIPS = slice(60, 68)
PIXELS = CANVAS.from_image(np.arange(0.5, SIDE) + 1j * np.arange(0.5, SIDE)[:, None])


class Deformation(NamedTuple):
    """Maps over `face_warp`'s canvas, given where a point ends. Lengths are in crop sizes."""

    rest: np.ndarray  # the 68 landmarks before the change
    flow: np.ndarray  # 2 x SIDE x SIDE
    light: np.ndarray  # the change of brightness, as a factor
    cover: np.ndarray  # 0 to 1: the inside of the mouth, which no resting face shows
    level: np.ndarray  # its brightness, over the skin's


def interpolate(points: np.ndarray, shifts: np.ndarray, reach: float) -> np.ndarray:
    """2 x SIDE x SIDE: a smooth field over the canvas with about these values at these points."""
    ticks = ((np.arange(COARSE) + 0.5) / COARSE - 0.5) * MARGIN
    grid = (ticks + 1j * ticks[:, None]).ravel()

    def kernel(at: np.ndarray) -> np.ndarray:
        distance = np.abs(at[:, None] - points) / reach
        return (1 + distance) * np.exp(-distance)

    weights = np.linalg.solve(kernel(points) + 0.003 * np.eye(len(points)), shifts)
    field = (kernel(grid) @ weights).astype(np.complex64).reshape(COARSE, COARSE)
    return np.array([cv2.resize(part, (SIDE, SIDE)) for part in (field.real, field.imag)])


def pull(picture: np.ndarray, field: np.ndarray) -> np.ndarray:
    """The canvas in which each pixel comes from its own place plus the field."""
    pixels, (across, down) = np.arange(SIDE, dtype=np.float32), field * np.float32(CANVAS.size)
    sources = pixels + across, pixels[:, None] + down
    return cv2.remap(picture, *sources, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def polygon(points: np.ndarray) -> np.ndarray:
    """0 to 1 over the canvas, for corners in crop sizes."""
    pixels = (CANVAS.to_image(points) - 0.5 - 0.5j) * 16
    corners = np.stack([pixels.real, pixels.imag], 1).round().astype(np.int32)
    filled = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [corners], 255, cv2.LINE_AA, 4)
    return filled / np.float32(255)


def rasterise(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of N x 3 points, for each pixel of the canvas: whether any falls in it, and the nearest."""
    x, y = np.floor(samples[:, :2].T * CANVAS.size + SIDE / 2).astype(int)
    inside = np.flatnonzero((x >= 0) & (x < SIDE) & (y >= 0) & (y < SIDE))
    order = inside[np.argsort(-samples[inside, 2])]
    nearest = np.full((SIDE, SIDE), -1)
    nearest[y[order], x[order]] = order
    return nearest >= 0, nearest


def fill(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Smoothed a little, and continued for some pixels into what is not known."""
    weights = known.astype(np.float32)
    near, far = (
        [cv2.GaussianBlur(x.astype(np.float32), (0, 0), sigma) for x in (values * weights, weights)]
        for sigma in (0.7, 3.0)
    )
    return (near[0] + 0.02 * far[0]) / (near[1] + 0.02 * far[1] + 1e-4)


def of_speech(rest: Subject, speaking: Subject) -> Deformation:
    """From two frames of one talker, the first with closed lips."""
    (before, start), (after, end) = _steadied(rest), _steadied(speaking)
    flow = interpolate(end, (end - start) * (end.imag > end[30].imag), 0.06)
    mouth = np.exp(-((PIXELS.real / 0.26) ** 4) - ((PIXELS.imag - 0.3) / 0.2) ** 4).astype(
        np.float32
    )
    light = cv2.GaussianBlur((after + 8) / (pull(before, -flow) + 8), (0, 0), 0.8)
    cover = polygon(end[INNER_LIPS]) * min(1.0, lip_gap(end) / 0.04)
    level = after / np.median(after[CHEEKS])
    return Deformation(start, flow, light.clip(0.5, 1.5) ** mouth, cover, level)


def _steadied(face: Subject) -> tuple[np.ndarray, np.ndarray]:
    """The canvas and the landmarks, aligned by the upper face alone."""
    assert face.landmarks is not None
    axis, centre = np.polyfit(MEAN_FACE[RIGID], face.landmarks[RIGID], 1).tolist()
    canvas = cut(face.grey, CropBox(centre, axis * MARGIN), SIDE).astype(np.float32)
    return canvas, CropBox(centre, axis).from_image(face.landmarks)


def imprint(face_warp: FaceWarp, deformation: Deformation, shading: float = 1.0) -> None:
    """Do to the warped face what was done to the deformation's face, feature on feature."""
    rest, *maps = deformation
    if face_warp.random.random() < 0.5:
        rest = -rest[MIRRORED].conjugate()
        maps = [each[..., ::-1] for each in maps]
        maps[0] = maps[0] * np.array([-1, 1], np.float32)[:, None, None]
    to_donor = interpolate(face_warp.points, rest - face_warp.points, 0.12)
    across, down, light, cover, level = (
        pull(each.astype(np.float32), to_donor) for each in (*maps[0], *maps[1:])
    )
    face_warp.mould(np.array([across, down]), light**shading, cover, level)
