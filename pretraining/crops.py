"""Training crops for the face network, cut as the running pipeline cuts them."""

from __future__ import annotations

import cmath
import os
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import CROP_SIDE, OFFSET_UNIT, standardise
from fer_ros.faces.landmarks import MIRRORED
from fer_ros.faces.shape import MEAN_FACE, head_pose
from fer_ros.labels import ACTIONS, MOUTH_ACTIONS
from fer_ros.teaching.face_warp import CANVAS, MARGIN, SIDE
from fer_ros.temporal.speech import lip_gap
from pretraining.camera import backlight, degrade, jitter, log_uniform
from pretraining.corpus import Picture
from pretraining.covers import Covers
from pretraining.ferplus import WHOLE_PICTURE
from pretraining.patches import PART, Mistake, is_background, spots
from pretraining.prints import stencil
from pretraining.subjects import NO_EXPRESSION, TEACHER_FEATURES, Subject, sharpened
from pretraining.turning import make_turns

# Crops of each kind in a batch.
BATCH = {
    "ferplus": 42, "portraits": 31, "by_action_units": 7, "rendered": 7, "talking": 14, "talker": 1,
    "parted_lips": 3, "elderly": 6,
    "covered": 7, "masked": 2, "hidden": 2, "plain": 12, "background": 15,
}  # fmt: skip
# Kinds whose faces keep the label that they were made with: the teacher misreads speech.
SPOKEN = ("talking", "talker", "parted_lips")
EXPRESSIVE = ("ferplus", "portraits", "by_action_units", "rendered", "elderly", *SPOKEN)
RARITY = 0.6  # a label is drawn in proportion to its share to the power of one minus this
TURNED, BACKLIT = 0.3, 0.08
PARTED = 0.05  # in distances between the eyes' outer corners
PRINTS, PARTS = 0.14, 0.08  # shares of the background crops: stencilled faces, and parts of faces
FRONTAL = 20.0  # degrees; only such faces are turned
HIDDEN_LIPS, VISIBLE_LIPS = 0.65, 0.25  # between these shares, either answer will do
NO_ACTIONS = np.full(len(ACTIONS), np.nan, np.float32)
NO_FEATURES = np.full(TEACHER_FEATURES, np.nan, np.float32)


class Row(NamedTuple):
    """One crop and what the network should say of it; in a batch, an array for each field.

    NaN stands for what is not known.
    """

    crop: np.ndarray
    is_face: bool
    face_weight: float  # of is_face; low for the crops that leave no doubt
    offsets: np.ndarray  # 68 x 2 from the mean face; without landmarks, of a mean face
    has_landmarks: bool
    voted: np.ndarray  # by LABELS: people's votes, or the recipe; sums to its weight
    taught: np.ndarray  # likewise, the expression teacher's
    actions: np.ndarray
    covered: float
    features: np.ndarray


def is_in_mid_word(face: Subject) -> bool:
    """As are many of the photos that people call neutral."""
    lips = face.landmarks
    return lips is not None and face.is_voted_neutral() and lip_gap(lips) > PARTED


class Pool:
    """Faces with firm labels, of which the rare ones are drawn more often."""

    def __init__(self, faces: Sequence[Subject], kind: str) -> None:
        given, taught = np.array([(f.expression, f.taught) for f in faces]).transpose(1, 0, 2)
        given, taught = sharpened(given), sharpened(taught)
        if kind in SPOKEN:
            taught = given
        self.faces = [
            face._replace(expression=one, taught=other)
            for face, one, other in zip(faces, given, taught, strict=True)
        ]
        labels, rarity = given + taught + 1e-9, RARITY if kind in ("ferplus", "portraits") else 0
        labels /= labels.sum(1, keepdims=True)
        weights = labels**2 @ (labels.mean(0) + 1e-3) ** -rarity / (labels**2).sum(1)
        self._cumulative = list(accumulate(weights.tolist()))

    def draw(self, count: int, random: Random) -> list[Subject]:
        return random.choices(self.faces, cum_weights=self._cumulative, k=count)


class Crops:
    def __init__(self, faces: Mapping[str, list[Subject]], scenes: list[Picture]) -> None:
        """`faces` is what `pretraining.relabel` saves."""
        self._random = random = Random()
        os.register_at_fork(after_in_child=random.seed)
        self._faces, self._scenes = faces, scenes
        # Portraits without a mesh are mostly profiles, which the teacher cannot read.
        readable = {
            **faces,
            "portraits": [f for f in faces["portraits"] if f.landmarks is not None],
        }
        readable["parted_lips"] = [
            face for face in readable["ferplus"] + readable["portraits"] if is_in_mid_word(face)
        ]
        self._profiles = [
            _unlabelled(face) for face in faces["portraits"] if face.landmarks is None
        ]
        self._pools = {kind: Pool(readable[kind], kind) for kind in EXPRESSIVE}
        self._meshed = [
            face
            for kind in ("ferplus", "portraits")
            for face in self._pools[kind].faces
            if face.landmarks is not None and face.covered == 0
        ]
        self._turns = make_turns(60, random)
        self._textures = [
            scene.grey[-60:, :60] for scene in random.sample(scenes, min(len(scenes), 2000))
        ]
        self._covers = Covers(self._textures, random)
        self.mistakes: list[Mistake] = []  # the detector's
        self.ghosts: list[Mistake] = []  # those of them that the face network has believed

    def expressive_batch(self) -> Row:
        """Only the faces that have an expression to learn."""
        return _stacked(self._expressive_rows())

    def batch(self) -> Row:
        """Those, then covered and badly placed faces, and background."""
        rows = self._expressive_rows()
        makers = {
            "covered": self._covered,
            "masked": lambda: self._really_covered("masked"),
            "hidden": lambda: self._really_covered("hidden"),
            "plain": self._plain,
            "background": self._background,
        }
        rows += [make() for kind, make in makers.items() for _ in range(BATCH[kind])]
        return _stacked(rows)

    def _expressive_rows(self) -> list[Row]:
        return [
            self._expressive(face, kind)
            for kind, pool in self._pools.items()
            for face in pool.draw(BATCH[kind], self._random)
        ]

    def _expressive(self, face: Subject, kind: str) -> Row:
        random = self._random
        if kind == "ferplus" and (face.landmarks is None or random.random() < 0.25):
            return self._cut(face, jitter(WHOLE_PICTURE, 0.04, random))
        face = self._perhaps_turned(face)
        return self._cut(face, jitter(face.crop_box, 0.03, random))

    def _perhaps_turned(self, face: Subject) -> Subject:
        if (
            face.landmarks is not None
            and self._random.random() < TURNED
            and head_pose(face.landmarks)[0].turn < FRONTAL
        ):
            return self._random.choice(self._turns)(face)
        return face

    def _covered(self) -> Row:
        face = self._perhaps_turned(self._random.choice(self._meshed))
        crop_box = jitter(face.crop_box, self._random.choice([0.03, 0.06]), self._random)
        return self._cut(face, crop_box, cover=True)._replace(face_weight=0.7)

    def _really_covered(self, kind: str) -> Row:
        face = self._random.choice(self._faces[kind])
        face = self._perhaps_turned(_unlabelled(face))
        row = self._cut(face, jitter(face.crop_box, 0.05, self._random))
        return row._replace(face_weight=1.0, actions=NO_ACTIONS, covered=1.0)

    def _plain(self) -> Row:
        """As the detector or a fast movement leaves it: off its centre."""
        random = self._random
        groups = self._faces["in_scenes"], self._pools["portraits"].faces, self._profiles
        [group] = random.choices(groups, [9, 8, 3])
        face, in_scene = random.choice(group), group is groups[0]
        amount = random.choice([0.03, 0.07, 0.13])
        row = self._cut(face, jitter(face.crop_box, amount, random), occlusion=0.3)
        # Some of the scenes' people wear masks.
        covered = np.nan if in_scene else row.covered
        return row._replace(
            face_weight=1.0, voted=0.3 * row.voted, taught=0.3 * row.taught, covered=covered
        )

    def _background(self) -> Row:
        random = self._random
        choice = random.random()
        if choice < PRINTS:
            face = random.choice(self._meshed)
            centre, axis = face.crop_box
            grey = stencil(cut(face.grey, CropBox(centre, axis * MARGIN), SIDE), random)
            crop_box = jitter(CANVAS, 0.09, random)
        elif choice < PRINTS + PARTS:
            face = random.choice(self._faces[random.choice(["portraits", "in_scenes"])])
            centre, axis = face.crop_box
            centre += axis * complex(random.uniform(-0.5, 0.5), random.uniform(-0.4, 0.5))
            grey = face.grey
            crop_box = jitter(CropBox(centre, axis * random.uniform(0.2, PART)), 0.05, random)
        elif self.mistakes and choice < 0.85:
            hard = self.ghosts and random.random() < 0.6
            scene, crop_box = random.choice(self.ghosts if hard else self.mistakes)
            grey, crop_box = scene.grey, jitter(crop_box, 0.05, random)
        else:
            grey, crop_box = self._away_from_faces()
        # Or a hand or a mask would count as a sign of a face.
        cover = random.random() < (0.5 if choice < PRINTS else 0.12)
        row = self._cut(Subject(grey, crop_box), crop_box, cover=cover)
        return row._replace(is_face=False, face_weight=1.0, covered=np.nan)

    def _away_from_faces(self) -> tuple[np.ndarray, CropBox]:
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
            if is_background(scene, CropBox(centre, size)):
                return scene.grey, jitter(CropBox(centre, size), 0.03, random)

    def _cut(
        self, face: Subject, crop_box: CropBox, occlusion: float = 0.15, cover: bool = False
    ) -> Row:
        random = self._random
        border = cv2.BORDER_REPLICATE if random.random() < 0.7 else cv2.BORDER_REFLECT
        crop, known = cut(face.grey, crop_box, CROP_SIDE, border), face.landmarks
        points = crop_box.from_image(face.crop_box.to_image(MEAN_FACE) if known is None else known)
        voted, taught, covered = face.expression, face.taught, face.covered
        actions = NO_ACTIONS if face.actions is None else face.actions
        features = NO_FEATURES if face.features is None else face.features
        hidden = 0.0
        if cover:
            crop, hidden = self._covers.put_on(crop, points)
        elif random.random() < occlusion:
            hidden = self._occlude(crop, points)
        if hidden > VISIBLE_LIPS:
            covered, features = 1.0 if hidden > HIDDEN_LIPS else np.nan, NO_FEATURES
            voted = taught = NO_EXPRESSION
            actions = np.concatenate(
                [NO_ACTIONS[: len(MOUTH_ACTIONS)], actions[len(MOUTH_ACTIONS) :]]
            )
        if random.random() < BACKLIT:
            middle, size = points[27:36].mean(), face.crop_box.size / crop_box.size
            crop = backlight(crop, complex(middle), size, random)
        if random.random() < 0.5:
            crop, points = cv2.flip(crop, 1), -points[MIRRORED].conjugate()
        offsets = ((points - MEAN_FACE) / OFFSET_UNIT).astype(np.complex64).view(np.float32)
        crop = standardise(degrade(crop, random, 0.13))
        return Row(
            crop,
            True,
            0.1,
            offsets.reshape(68, 2),
            known is not None,
            voted,
            taught,
            actions,
            covered,
            features,
        )

    def _occlude(self, crop: np.ndarray, points: np.ndarray) -> float:
        """Paste a piece of something else anywhere; gives the share of the lips that it hides."""
        random = self._random
        width, height = random.randint(6, 20), random.randint(6, 20)
        x, y = random.randint(0, CROP_SIDE - width), random.randint(0, CROP_SIDE - height)
        crop[y : y + height, x : x + width] = cv2.resize(
            random.choice(self._textures), (width, height)
        )
        lips = (points[48:] + 0.5 + 0.5j) * CROP_SIDE - complex(x + width / 2, y + height / 2)
        return float(np.mean((abs(lips.real) < width / 2) & (abs(lips.imag) < height / 2)))


def _stacked(rows: list[Row]) -> Row:
    return Row._make(np.array(column, np.float32) for column in zip(*rows, strict=True))


def _unlabelled(face: Subject) -> Subject:
    return face._replace(expression=NO_EXPRESSION, taught=NO_EXPRESSION, features=None)
