"""Everything that one image says about one face."""

from __future__ import annotations

import numpy as np

from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.quality import find_flaw, is_covered
from fer_ros.faces.shape import bounding_box, head_pose
from fer_ros.labels import MOUTH_ACTIONS, UNKNOWN
from fer_ros.observation import Face, amended
from fer_ros.settings import Settings


def describe(
    image: np.ndarray,
    face_id: int,
    fit: FaceFit,
    probabilities: dict[str, float],
    settings: Settings,
) -> Face:
    """The face as yet without a label. Its `reason` says if the view is too poor for one."""
    pose, size = head_pose(fit.landmarks)
    actions, covered = fit.actions, is_covered(image, fit)
    if covered:
        actions.update(dict.fromkeys(MOUTH_ACTIONS, 0.0))
    return Face(
        id=face_id,
        box=bounding_box(fit.landmarks, fit.crop_box, image.shape[1], image.shape[0]),
        score=fit.score,
        landmarks=fit.landmarks.view(np.float64).reshape(68, 2),
        pose=pose,
        size=size,
        probabilities=probabilities,
        expression=UNKNOWN,
        confidence=0.0,
        reason=find_flaw(fit.crop, size, pose, covered, settings),
        actions=actions,
        speaking=False,
        attentive=False,
    )


def redescribe(image: np.ndarray, face: Face, fit: FaceFit) -> Face:
    """A described face that has only moved, to where `fit` has it."""
    pose, size = head_pose(fit.landmarks)
    box = bounding_box(fit.landmarks, fit.crop_box, image.shape[1], image.shape[0])
    landmarks = fit.landmarks.view(np.float64).reshape(68, 2)
    return amended(face, box=box, landmarks=landmarks, pose=pose, size=size)
