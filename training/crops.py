"""Training crops for the face network, cut as the running pipeline cuts them."""

from __future__ import annotations

import cmath
from itertools import accumulate
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.face_network import CROP_SIDE, OFFSET_UNIT, standardise
from fer_ros.faces.landmarks import MIRRORED
from fer_ros.faces.placement import Placement, cut
from fer_ros.faces.shape import MEAN_FACE, align
from fer_ros.labels import LABELS
from training.camera import degrade, log_uniform
from training.corpus import Picture
from training.ferplus import WHOLE_PICTURE, Split
from training.patches import Mistake, is_background, spots

EXPRESSIVE, PLAIN, BACKGROUND = 80, 30, 18  # crops of each kind in a batch
MIXED = 32  # of the expressive ones, blended in pairs
FER2013_VOTES = 3  # the challenge's own labels hold more fear and disgust than the votes


class Subject(NamedTuple):
    grey: np.ndarray
    placement: Placement
    landmarks: np.ndarray | None  # 68 complex pixels


class Batch(NamedTuple):
    """Rows: EXPRESSIVE, of which the first MIXED are blends, then PLAIN, then BACKGROUND."""

    crops: np.ndarray
    offsets: np.ndarray  # N x 68 x 2 from the mean face; without landmarks, of a mean face
    has_landmarks: np.ndarray
    expressions: np.ndarray  # EXPRESSIVE x labels; a row sums to its share of usable votes


def subject(picture: Picture, index: int) -> Subject:
    points = picture.landmarks[index]
    if points is None:
        x, y, width, height, _ = picture.boxes[index].tolist()
        box = Placement(complex(x + width / 2, y + height / 2), (width * height) ** 0.5)
        return Subject(picture.grey, box, None)
    landmarks = points[:, 0] + 1j * points[:, 1]
    return Subject(picture.grey, align(landmarks), landmarks)


def soft_labels(split: Split) -> np.ndarray:
    votes = split.votes[:, : len(LABELS)] + FER2013_VOTES * np.eye(len(LABELS))[split.fer2013]
    usable = split.votes[:, : len(LABELS)].sum(1, keepdims=True) / 10
    return (usable * votes / votes.sum(1, keepdims=True)).astype(np.float32)


class Crops:
    def __init__(
        self,
        ferplus: list[Picture],
        labels: np.ndarray,
        portraits: list[Picture],
        scenes: list[Picture],
    ) -> None:
        self._random = Random()
        self._labels, self._scenes = labels, scenes
        self.mistakes: list[Mistake] = []  # the detector's
        self.ghosts: list[Mistake] = []  # those of them that the face network has believed
        self._ferplus = [
            Subject(picture.grey, WHOLE_PICTURE, None) if index is None else subject(picture, index)
            for picture in ferplus
            for index in [picture.largest_face()]
        ]
        self._portraits, self._in_scenes = (
            [
                subject(picture, index)
                for picture in pictures
                for index in picture.sure_faces()
                if picture.boxes[index, 3] >= 18
            ]
            for pictures in (portraits, scenes)
        )
        self.prior = labels.sum(0) / labels.sum()
        weights = labels @ self.prior**-0.4  # rare expressions are drawn more often
        self._cumulative = list(accumulate(weights.tolist()))
        self.drawn_prior = weights @ labels / (weights @ labels).sum()

    def batch(self) -> Batch:
        random = self._random
        drawn = random.choices(range(len(self._labels)), cum_weights=self._cumulative, k=EXPRESSIVE)
        rows = [self._expressive(self._ferplus[index]) for index in drawn]
        rows += [self._plain() for _ in range(PLAIN)]
        rows += [self._background() for _ in range(BACKGROUND)]
        crops, offsets, has_landmarks = (np.array(column) for column in zip(*rows, strict=True))
        expressions = self._labels[drawn]
        shares = np.array([random.betavariate(0.8, 0.8) for _ in range(MIXED)], np.float32)
        for array in crops, expressions:
            share = shares.reshape(-1, *[1] * (array.ndim - 1))
            array[:MIXED] = share * array[:MIXED] + (1 - share) * np.roll(array[:MIXED], 1, 0)
        return Batch(crops, offsets, has_landmarks, expressions)

    def _jitter(self, placement: Placement, amount: float) -> Placement:
        gauss = self._random.gauss
        shift = complex(gauss(0, amount), gauss(0, amount))
        turn = cmath.exp(complex(gauss(0, 1.5 * amount), gauss(0, 2.5 * amount)))
        return Placement(placement.centre + shift * placement.axis, placement.axis * turn)

    def _expressive(self, face: Subject) -> tuple[np.ndarray, np.ndarray, bool]:
        aligned = face.landmarks is not None and self._random.random() < 0.6
        return self._cut(face, self._jitter(face.placement if aligned else WHOLE_PICTURE, 0.045))

    def _plain(self) -> tuple[np.ndarray, np.ndarray, bool]:
        random = self._random
        face = random.choice(self._portraits if random.random() < 0.6 else self._in_scenes)
        return self._cut(face, self._jitter(face.placement, random.choice([0.04, 0.09, 0.13])))

    def _background(self) -> tuple[np.ndarray, np.ndarray, bool]:
        random = self._random
        if self.mistakes and random.random() < 0.75:
            hard = self.ghosts and random.random() < 0.5
            scene, placement = random.choice(self.ghosts if hard else self.mistakes)
            placement = self._jitter(placement, 0.05)
        else:
            scene, placement = self._away_from_faces()
        return self._cut(Subject(scene.grey, placement, None), placement)

    def _away_from_faces(self) -> tuple[Picture, Placement]:
        """Anywhere, or on the neck, hair or hand where a lost track would come to rest."""
        random = self._random
        while True:
            scene = random.choice(self._scenes)
            height, width = scene.grey.shape
            centre = complex(random.uniform(0, width), random.uniform(0, height))
            size = log_uniform(random, 24, 200)
            faces = spots(scene)
            if faces:
                centre, size, _ = random.choice(faces)
                centre += cmath.rect(size * random.uniform(0.7, 2), random.uniform(0, 7))
            if is_background(scene, Placement(centre, size)):
                return scene, self._jitter(Placement(centre, size), 0.03)

    def _cut(self, face: Subject, placement: Placement) -> tuple[np.ndarray, np.ndarray, bool]:
        random = self._random
        border = cv2.BORDER_REPLICATE if random.random() < 0.7 else cv2.BORDER_REFLECT
        crop = cut(face.grey, placement, CROP_SIDE, border)
        known = face.landmarks
        points = placement.from_image(
            face.placement.to_image(MEAN_FACE) if known is None else known
        )
        if random.random() < 0.5:
            crop, points = cv2.flip(crop, 1), -points[MIRRORED].conjugate()
        if random.random() < 0.35:
            self._occlude(crop)
        offsets = ((points - MEAN_FACE) / OFFSET_UNIT).astype(np.complex64).view(np.float32)
        return standardise(degrade(crop, random, 0.15)), offsets.reshape(68, 2), known is not None

    def _occlude(self, crop: np.ndarray) -> None:
        random = self._random
        width, height = random.randint(8, 24), random.randint(8, 24)
        x, y = random.randint(0, CROP_SIDE - width), random.randint(0, CROP_SIDE - height)
        other = random.choice(self._scenes).grey
        crop[y : y + height, x : x + width] = cv2.resize(other[-60:, :60], (width, height))
