"""Makes faces that the photos lack: mild posed expressions, and mouths in mid-speech."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from random import Random

import numpy as np

from fer_ros.faces.shape import align, head_pose
from fer_ros.labels import LABELS
from fer_ros.teaching import synthetic_expressions
from fer_ros.teaching.face_warp import FaceWarp
from fer_ros.temporal.speech import lip_gap
from pretraining import subjects
from pretraining.corpus import Picture
from pretraining.deformation import Deformation, imprint, of_speech
from pretraining.head_model import EXPRESSIONS, VISEMES, HeadModel
from pretraining.subjects import ONE_HOT, Subject

SHARES = dict(zip(LABELS, (4, 1, 3.5, 4.5, 2, 4, 4), strict=True))  # how often each is made
RENDERINGS = 120  # of each of the 3D head's recipes
CLEAR = 0.55  # the probability from which a face is taken to show that label
MAX_TURN = 25.0
CLOSED_LIPS = 0.04  # in distances between the eyes' outer corners
# What moves above the mouth while people talk.
EMPHASIS = [
    (synthetic_expressions.raise_outer_brow, 0.25, 0.6),
    (synthetic_expressions.raise_inner_brow, 0.15, 0.4),
]


def speech_of(talker: list[Picture]) -> list[Deformation]:
    """Each frame of each clip in which the lips are apart, against its first closed mouth."""
    deformations = []
    for _, clip in groupby(talker, key=lambda picture: picture.name):
        gaps = [
            (lip_gap(face.landmarks), face)
            for face in subjects.all_faces([*clip])
            if face.landmarks is not None
        ]
        if rest := next((face for gap, face in gaps if gap < 0.02), None):
            deformations += [of_speech(rest, face) for gap, face in gaps if gap > CLOSED_LIPS]
    return deformations


class Synthesiser:
    def __init__(self, faces: list[Subject], head: HeadModel, talker: list[Picture]) -> None:
        """`faces` have the teacher's labels."""
        self._random = random = Random(0)
        self._closed: dict[str, list[Subject]] = {label: [] for label in LABELS}
        self._calm: list[Subject] = []  # also those who look a little stern or glum at rest
        for face in faces:
            if (
                face.landmarks is not None
                and face.covered == 0
                and lip_gap(face.landmarks) < CLOSED_LIPS
                and head_pose(face.landmarks)[0].turn < MAX_TURN
            ):
                if face.taught.max() > CLEAR:
                    self._closed[LABELS[face.taught.argmax()]].append(face)
                if face.taught.argmax() == 0 or face.is_voted_neutral():
                    self._calm.append(face)
        self._rendered = {
            label: [
                head.deformation(recipe, random.uniform(0.65, 1.2), random)
                for recipe in recipes
                for _ in range(RENDERINGS)
            ]
            for label, recipes in EXPRESSIONS.items()
        }
        self._visemes = [
            head.deformation(recipe, random.uniform(0.6, 1.3), random)
            for recipe in VISEMES
            for _ in range(RENDERINGS // 2)
        ]
        self._spoken = speech_of(talker)

    def expressions(self, count: int, rendered: bool) -> Iterator[Subject]:
        """Resting faces with a label put on them: by the 3D head, or else by action units."""
        random = self._random
        for label in random.choices([*SHARES], [*SHARES.values()], k=count):
            face_warp = self._clay(random.choice(self._closed["neutral"]))
            if rendered:
                imprint(face_warp, random.choice(self._rendered[label]), random.uniform(0.4, 1.1))
                # The head has no wrinkles.
                synthetic_expressions.act(
                    face_warp, synthetic_expressions.RECIPES[label], random.uniform(0, 0.3)
                )
            else:
                synthetic_expressions.act(
                    face_warp, synthetic_expressions.RECIPES[label], random.uniform(0.65, 1.3)
                )
            yield _finished(face_warp, ONE_HOT[LABELS.index(label)])

    def talkers(self, count: int) -> Iterator[Subject]:
        """Faces with closed lips, made to speak. Each keeps its expression."""
        random = self._random
        shares = {"neutral": 14, "happy": 2.5, "sad": 2, "angry": 1.5}
        for label in random.choices([*shares], [*shares.values()], k=count):
            face = random.choice(self._calm if label == "neutral" else self._closed[label])
            face_warp = self._clay(face)
            mouths = self._spoken if random.random() < 0.5 else self._visemes
            imprint(face_warp, random.choice(mouths), random.uniform(0.4, 1.0))
            if label == "neutral":
                synthetic_expressions.act(face_warp, EMPHASIS, 1.0)
            yield _finished(face_warp, (face.taught + ONE_HOT[LABELS.index(label)]) / 2)

    def _clay(self, face: Subject) -> FaceWarp:
        assert face.landmarks is not None
        return FaceWarp(face.grey, face.crop_box, face.landmarks, self._random)


def _finished(face_warp: FaceWarp, expression: np.ndarray) -> Subject:
    grey, landmarks = synthetic_expressions.finish(face_warp)
    return Subject(grey, align(landmarks), landmarks, expression=expression)
