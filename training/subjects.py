"""The faces that the face network learns from, each with what is known of its expression."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import softmax

from fer_ros.faces.face_network import CROP_SIDE, EXPRESSION, FaceNetwork
from fer_ros.faces.placement import Placement, cut
from fer_ros.faces.shape import align, head_pose
from fer_ros.labels import LABELS
from training.corpus import Picture
from training.ferplus import WHOLE_PICTURE, Split

FER2013_VOTES = 3  # the challenge's own labels hold more fear and disgust than the votes
MIN_FACE = 18
MODEL_WEIGHT = 0.5  # of a model's label, beside the voters'
RESTING = 0.65  # the share of neutral from which a face can be given another expression
MAX_POSED_TURN = 25.0
NO_EXPRESSION = np.zeros(len(LABELS), np.float32)


class Subject(NamedTuple):
    grey: np.ndarray
    placement: Placement
    landmarks: np.ndarray | None  # 68 complex pixels
    expression: np.ndarray = NO_EXPRESSION  # by LABELS; sums to the weight that it deserves

    def is_resting(self) -> bool:
        return (
            self.landmarks is not None
            and self.expression[0] >= RESTING * max(self.expression.sum(), MODEL_WEIGHT)
            and head_pose(self.landmarks)[0].turn < MAX_POSED_TURN
        )


def subject(picture: Picture, index: int) -> Subject:
    points = picture.landmarks[index]
    if points is None:
        x, y, width, height, _ = picture.boxes[index].tolist()
        box = Placement(complex(x + width / 2, y + height / 2), (width * height) ** 0.5)
        return Subject(picture.grey, box, None)
    landmarks = points[:, 0] + 1j * points[:, 1]
    return Subject(picture.grey, align(landmarks), landmarks)


def all_faces(pictures: list[Picture]) -> list[Subject]:
    return [
        subject(picture, index)
        for picture in pictures
        for index in picture.sure_faces()
        if picture.boxes[index, 3] >= MIN_FACE
    ]


def soft_labels(split: Split) -> np.ndarray:
    votes = split.votes[:, : len(LABELS)] + FER2013_VOTES * np.eye(len(LABELS))[split.fer2013]
    usable = split.votes[:, : len(LABELS)].sum(1, keepdims=True) / 10
    return (usable * votes / votes.sum(1, keepdims=True)).astype(np.float32)


def voted(pictures: list[Picture], split: Split) -> list[Subject]:
    faces = (
        Subject(picture.grey, WHOLE_PICTURE, None) if index is None else subject(picture, index)
        for picture in pictures
        for index in [picture.largest_face()]
    )
    return [f._replace(expression=row) for f, row in zip(faces, soft_labels(split), strict=True)]


def model_labelled(faces: list[Subject], teacher: Path, cache: Path) -> list[Subject]:
    """With the expressions that an earlier network reads from clean crops and their mirrors."""
    if not cache.exists():
        network = FaceNetwork(teacher.read_bytes())
        crops = (cut(face.grey, face.placement, CROP_SIDE) for face in faces)
        logits = [network.run([crop, cv2.flip(crop, 1)])[:, EXPRESSION].mean(0) for crop in crops]
        np.save(cache, softmax(logits, axis=1))
    rows = MODEL_WEIGHT * np.load(cache)
    return [face._replace(expression=row) for face, row in zip(faces, rows, strict=True)]
