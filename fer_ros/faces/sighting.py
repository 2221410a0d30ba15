"""Everything that one image says about one face."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.quality import find_flaw, is_covered
from fer_ros.faces.shape import bounding_box, head_pose
from fer_ros.labels import MOUTH_ACTIONS
from fer_ros.observation import Box, Face, Pose
from fer_ros.settings import Settings


class Sighting(NamedTuple):
    box: Box
    score: float
    landmarks: np.ndarray
    pose: Pose
    size: float
    probabilities: dict[str, float]
    actions: dict[str, float]
    flaw: str  # why the probabilities are not to be trusted; otherwise empty

    def to_face(
        self, face_id: int, verdict: tuple[str, float, str], speaking: bool, attentive: bool
    ) -> Face:
        """`verdict` is the expression, its confidence, and the reason if it is UNKNOWN."""
        box, score, landmarks, pose, size, probabilities, actions, _ = self
        seen = box, score, landmarks, pose, size, probabilities
        return Face(face_id, *seen, *verdict, actions, speaking, attentive)


def describe(
    image: np.ndarray, fit: FaceFit, probabilities: dict[str, float], settings: Settings
) -> Sighting:
    pose, size = head_pose(fit.landmarks)
    actions, covered = fit.actions, is_covered(image, fit)
    if covered:
        actions.update(dict.fromkeys(MOUTH_ACTIONS, 0.0))
    return Sighting(
        bounding_box(fit.landmarks, fit.crop_box, image.shape[1], image.shape[0]),
        fit.score,
        fit.landmarks.view(np.float64).reshape(68, 2),
        pose,
        size,
        probabilities,
        actions,
        find_flaw(fit.crop, size, pose, covered, settings),
    )
