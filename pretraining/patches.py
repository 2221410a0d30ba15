"""Training patches for the detector, with a target for each of their cells."""

from __future__ import annotations

import cmath
from random import Random

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.detector import TYPICAL_FACE
from fer_ros.faces.sheet import STRIDE
from pretraining.camera import degrade, log_uniform
from pretraining.corpus import SURE, Picture

SIDE = 80
SMALLEST, LARGEST = 11.0, 50.0
BACKLIT, HIDDEN = 0.3, 0.25  # shares of the pasted faces
PART = 0.42  # of a face's size: so small a crop holds an eye or a mouth, and not the face
IGNORED = -1
BLACK = cv2.BORDER_CONSTANT  # what surrounds each level of the running detector's pyramid
_TICKS = (np.arange(SIDE // STRIDE) + 0.5) * STRIDE
CELLS = _TICKS[None] + 1j * _TICKS[:, None]

Spot = tuple[complex, float, float]  # a face's centre, size and teacher's score
Mistake = tuple[Picture, CropBox]


def spots(picture: Picture) -> list[Spot]:
    return [
        (complex(x + width / 2, y + height / 2), (width * height) ** 0.5, score)
        for x, y, width, height, score in picture.boxes.tolist()
        if width > 0 and height > 0
    ]


def is_background(picture: Picture, crop_box: CropBox) -> bool:
    """Away from every face, or a mere part of one."""
    return all(
        crop_box.distance(CropBox(at, size)) > 0.6 or crop_box.size < PART * size
        for at, size, _ in spots(picture)
    )


def targets(faces: list[Spot]) -> np.ndarray:
    """4 x cells x cells: 1, 0 or IGNORED, then the offsets and the log size."""
    target = np.zeros((4, *CELLS.shape), np.float32)
    for centre, size, _ in faces:
        if size < 1.6 * LARGEST:
            target[0, abs(CELLS - centre) < max(0.45 * size, STRIDE)] = IGNORED
    for centre, size, score in faces:
        inside = 0 < centre.real < SIDE and 0 < centre.imag < SIDE
        if inside and score >= SURE and SMALLEST <= size <= LARGEST:
            near = abs(CELLS - centre) < max(0.22 * size, 0.72 * STRIDE)
            offsets = (centre - CELLS[near]) / STRIDE
            target[0, near], target[3, near] = 1, np.log(size / TYPICAL_FACE)
            target[1, near], target[2, near] = offsets.real, offsets.imag
    return target


class Patches:
    def __init__(self, scenes: list[Picture], portraits: list[Picture]) -> None:
        self._random = Random()
        self._scenes = scenes
        self._peopled = [scene for scene in scenes if scene.sure_faces()]
        self._empty = [scene for scene in scenes if not len(scene.boxes)]
        self._portraits = [picture for picture in portraits if picture.sure_faces()]
        self.mistakes: list[Mistake] = []

    def batch(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        makers = [self._in_scene, self._pasted, self._tight, self._anywhere, self._mistake]
        weights = [30, 36, 5, 12, 17 * bool(self.mistakes)]
        patches, cells = [], []
        for make in self._random.choices(makers, weights, k=count):
            patch, faces = make()
            if self._random.random() < 0.5:
                patch = cv2.flip(patch, 1)
                faces = [(SIDE - at.conjugate(), size, score) for at, size, score in faces]
            patches.append(degrade(patch, self._random, 0.2))
            cells.append(targets(faces))
        return np.stack(patches), np.stack(cells)

    def _around(
        self, picture: Picture, centre: complex, zoom: float, border: int, roll: float = 0.25
    ) -> tuple[np.ndarray, list[Spot]]:
        axis = cmath.rect(SIDE / zoom, self._random.gauss(0, roll))
        shift = complex(self._random.uniform(-0.35, 0.35), self._random.uniform(-0.35, 0.35))
        crop_box = CropBox(centre + shift * axis, axis)
        faces = [
            (((at - crop_box.centre) / axis + 0.5 + 0.5j) * SIDE, size * zoom, score)
            for at, size, score in spots(picture)
        ]
        grey = picture.grey
        if zoom < 1 and 2 < min(grey.shape) * zoom < SIDE:
            # Sampling the border many times a pixel would cost more than the network does.
            grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            crop_box = CropBox(crop_box.centre * zoom, axis * zoom * 0.9999)
        return cut(grey, crop_box, SIDE, border), faces

    def _on_face(self, picture: Picture, border: int = BLACK) -> tuple[np.ndarray, list[Spot]]:
        centre, size, _ = self._random.choice([s for s in spots(picture) if s[2] >= SURE])
        wanted = log_uniform(self._random, SMALLEST, min(LARGEST, max(2 * size, SMALLEST + 1)))
        return self._around(picture, centre, wanted / size, border)

    def _in_scene(self) -> tuple[np.ndarray, list[Spot]]:
        return self._on_face(self._random.choice(self._peopled))

    def _tight(self) -> tuple[np.ndarray, list[Spot]]:
        return self._on_face(self._random.choice(self._portraits))

    def _anywhere(self, pictures: list[Picture] | None = None) -> tuple[np.ndarray, list[Spot]]:
        scene = self._random.choice(pictures or self._random.choice([self._scenes, self._peopled]))
        height, width = scene.grey.shape
        centre = complex(self._random.uniform(0, width), self._random.uniform(0, height))
        return self._around(scene, centre, log_uniform(self._random, 0.25, 1.3), BLACK)

    def _mistake(self) -> tuple[np.ndarray, list[Spot]]:
        scene, crop_box = self._random.choice(self.mistakes)
        zoom = log_uniform(self._random, 14, 36) / crop_box.size
        return self._around(scene, crop_box.centre, zoom, BLACK, 0.08)

    def _pasted(self) -> tuple[np.ndarray, list[Spot]]:
        patch = self._anywhere(self._empty)[0]
        faces: list[Spot] = []
        for _ in range(3):
            picture = self._random.choice(self._portraits)
            portrait, found = self._on_face(picture, cv2.BORDER_REPLICATE)
            centre, size, _ = face = max(found, key=lambda spot: spot[1] * (spot[2] >= SURE))
            if any(abs(centre - at) < 0.75 * (size + other) for at, other, _ in faces):
                continue
            mask: np.ndarray = np.zeros((SIDE, SIDE), np.float32)
            head = (centre.real, centre.imag), (1.1 * size, 1.35 * size), 0.0
            mask = cv2.blur(cv2.ellipse(mask, head, 1, -1), (1 + 2 * int(size / 14),) * 2)
            if self._random.random() < BACKLIT:
                portrait = cv2.convertScaleAbs(portrait, alpha=log_uniform(self._random, 0.2, 0.8))
            if self._random.random() < HIDDEN:
                self._hide_part(portrait, patch, centre, size)
            patch = cv2.blendLinear(portrait, patch, mask, 1 - mask)
            faces.append(face)
        return patch, faces

    def _hide_part(self, face: np.ndarray, cover: np.ndarray, centre: complex, size: float) -> None:
        """As a hand, a cup or someone else's head would."""
        middle = centre + cmath.rect(0.5 * size, self._random.uniform(0, 7))
        axes = self._random.uniform(0.4, 0.8) * size, self._random.uniform(0.4, 1.2) * size
        shape = (middle.real, middle.imag), axes, self._random.uniform(0, 180)
        np.copyto(face, cover, where=cv2.ellipse(np.zeros_like(face), shape, 1, -1) > 0)
