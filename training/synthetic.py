"""Makes faces that the photos lack: mild posed expressions, and mouths in mid-speech."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from random import Random

import numpy as np

from fer_ros.faces.shape import align, head_pose
from fer_ros.labels import LABELS
from fer_ros.teaching import posing
from fer_ros.teaching.clay import Clay
from fer_ros.temporal.speech import lip_gap
from training import subjects
from training.corpus import Picture
from training.deformation import Deformation, imprint, of_speech
from training.head_model import EXPRESSIONS, VISEMES, HeadModel
from training.subjects import ONE_HOT, Subject

SHARES = dict(zip(LABELS, (4, 1, 3.5, 4.5, 2, 4, 4), strict=True))  # how often each is made
RENDERINGS = 120  # of each of the 3D head's recipes
CLEAR = 0.55  # the probability from which a face is taken to show that label
MAX_TURN = 25.0
CLOSED_LIPS = 0.04  # in distances between the eyes' outer corners
# What moves above the mouth while people talk.
EMPHASIS = [(posing.raise_outer_brow, 0.25, 0.6), (posing.raise_inner_brow, 0.15, 0.4)]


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
            clay = self._clay(random.choice(self._closed["neutral"]))
            if rendered:
                imprint(clay, random.choice(self._rendered[label]), random.uniform(0.4, 1.1))
                # The head has no wrinkles.
                posing.act(clay, posing.RECIPES[label], random.uniform(0, 0.3))
            else:
                posing.act(clay, posing.RECIPES[label], random.uniform(0.65, 1.3))
            yield _finished(clay, ONE_HOT[LABELS.index(label)])

    def talkers(self, count: int) -> Iterator[Subject]:
        """Faces with closed lips, made to speak. Each keeps its expression."""
        random = self._random
        shares = {"neutral": 14, "happy": 2.5, "sad": 2, "angry": 1.5}
        for label in random.choices([*shares], [*shares.values()], k=count):
            face = random.choice(self._calm if label == "neutral" else self._closed[label])
            clay = self._clay(face)
            mouths = self._spoken if random.random() < 0.5 else self._visemes
            imprint(clay, random.choice(mouths), random.uniform(0.4, 1.0))
            if label == "neutral":
                posing.act(clay, EMPHASIS, 1.0)
            yield _finished(clay, (face.taught + ONE_HOT[LABELS.index(label)]) / 2)

    def _clay(self, face: Subject) -> Clay:
        assert face.landmarks is not None
        return Clay(face.grey, face.placement, face.landmarks, self._random)


def _finished(clay: Clay, expression: np.ndarray) -> Subject:
    grey, landmarks = posing.finish(clay)
    return Subject(grey, align(landmarks), landmarks, expression=expression)
