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
from fer_ros.teaching.clay import CANVAS
from fer_ros.teaching.posing import pose
from training.camera import backlight, degrade, log_uniform
from training.corpus import Picture
from training.ferplus import WHOLE_PICTURE
from training.patches import Mistake, is_background, spots
from training.subjects import Subject

DRAWN, PLAIN, BACKGROUND = 84, 30, 14  # crops of each kind in a batch
POSED = 20  # of the drawn ones; the others are FER+'s, rare expressions more often
MIXED = 20  # of FER+'s, blended in pairs
POSES = dict(zip(LABELS, (5, 1, 3.5, 5.5, 1, 2.5, 3.5), strict=True))  # how often each is drawn
BACKLIT = 0.1
POSE_SHARE = 0.8  # of a posed face's label; the rest is that of the face at rest

Row = tuple[np.ndarray, np.ndarray, bool, np.ndarray]


class Batch(NamedTuple):
    """Rows: DRAWN, of which the first MIXED are blends, then PLAIN and BACKGROUND."""

    crops: np.ndarray
    offsets: np.ndarray  # N x 68 x 2 from the mean face; without landmarks, of a mean face
    has_landmarks: np.ndarray
    expressions: np.ndarray  # N x labels; a row sums to its weight


class Crops:
    def __init__(
        self,
        voted: list[Subject],
        portraits: list[Subject],
        in_scenes: list[Subject],
        scenes: list[Picture],
        posed: int = POSED,
    ) -> None:
        self._random = Random()
        self._voted, self._portraits, self._in_scenes = voted, portraits, in_scenes
        self._resting = [face for face in voted + portraits if face.is_resting()]
        self._scenes, self._posed_count = scenes, posed
        self.mistakes: list[Mistake] = []  # the detector's
        self.ghosts: list[Mistake] = []  # those of them that the face network has believed
        labels = np.array([face.expression for face in voted])
        self.prior = labels.sum(0) / labels.sum()
        weights = labels @ self.prior**-0.4  # rare expressions are drawn more often
        self._cumulative = list(accumulate(weights.tolist()))
        self.drawn_prior = weights @ labels / (weights @ labels).sum()

    def batch(self) -> Batch:
        random = self._random
        drawn = random.choices(
            self._voted, cum_weights=self._cumulative, k=DRAWN - self._posed_count
        )
        rows = [self._as_voted(face) for face in drawn]
        rows += map(self._posed, random.choices([*POSES], [*POSES.values()], k=self._posed_count))
        rows += [self._plain() for _ in range(PLAIN)]
        rows += [self._background() for _ in range(BACKGROUND)]
        batch = Batch(*(np.array(column) for column in zip(*rows, strict=True)))
        shares = np.array([random.betavariate(0.8, 0.8) for _ in range(MIXED)], np.float32)
        for array in batch.crops, batch.expressions:
            share = shares.reshape(-1, *[1] * (array.ndim - 1))
            array[:MIXED] = share * array[:MIXED] + (1 - share) * np.roll(array[:MIXED], 1, 0)
        return batch

    def _jitter(self, placement: Placement, amount: float) -> Placement:
        gauss = self._random.gauss
        shift = complex(gauss(0, amount), gauss(0, amount))
        turn = cmath.exp(complex(gauss(0, 1.5 * amount), gauss(0, 2.5 * amount)))
        return Placement(placement.centre + shift * placement.axis, placement.axis * turn)

    def _as_voted(self, face: Subject) -> Row:
        aligned = face.landmarks is not None and self._random.random() < 0.6
        return self._cut(face, self._jitter(face.placement if aligned else WHOLE_PICTURE, 0.04))

    def _posed(self, label: str) -> Row:
        face = self._random.choice(self._resting)
        assert face.landmarks is not None
        strength = self._random.uniform(0.6, 1.25)
        grey, landmarks = pose(
            face.grey, face.placement, face.landmarks, label, strength, self._random
        )
        expression = (1 - POSE_SHARE) * face.expression / face.expression.sum()
        expression[LABELS.index(label)] += POSE_SHARE
        posed = Subject(grey, align(landmarks), landmarks, expression)
        return self._cut(posed, self._jitter(CANVAS, 0.035), occlusion=0.1)

    def _plain(self) -> Row:
        random = self._random
        face = random.choice(self._portraits if random.random() < 0.65 else self._in_scenes)
        return self._cut(face, self._jitter(face.placement, random.choice([0.03, 0.07, 0.13])))

    def _background(self) -> Row:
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

    def _cut(self, face: Subject, placement: Placement, occlusion: float = 0.3) -> Row:
        random = self._random
        border = cv2.BORDER_REPLICATE if random.random() < 0.7 else cv2.BORDER_REFLECT
        crop = cut(face.grey, placement, CROP_SIDE, border)
        known = face.landmarks
        points = placement.from_image(
            face.placement.to_image(MEAN_FACE) if known is None else known
        )
        if random.random() < BACKLIT:
            middle, size = points[27:36].mean(), face.placement.size / placement.size
            crop = backlight(crop, complex(middle), size, random)
        if random.random() < 0.5:
            crop, points = cv2.flip(crop, 1), -points[MIRRORED].conjugate()
        if random.random() < occlusion:
            self._occlude(crop)
        offsets = ((points - MEAN_FACE) / OFFSET_UNIT).astype(np.complex64).view(np.float32)
        crop = standardise(degrade(crop, random, 0.15))
        return crop, offsets.reshape(68, 2), known is not None, face.expression

    def _occlude(self, crop: np.ndarray) -> None:
        random = self._random
        width, height = random.randint(8, 24), random.randint(8, 24)
        x, y = random.randint(0, CROP_SIDE - width), random.randint(0, CROP_SIDE - height)
        other = random.choice(self._scenes).grey
        crop[y : y + height, x : x + width] = cv2.resize(other[-60:, :60], (width, height))
