"""What 68 landmarks say about a face: where its crop lies, its box and the head's pose."""

from __future__ import annotations

import math

import numpy as np

from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.network import WEIGHTS
from fer_ros.observation import Box, Pose

# 68 x 3, in the crop of a frontal face: x to the right, y down, z away from the camera.
MEAN_FACE_3D = np.loadtxt(WEIGHTS / "mean_face.txt")
MEAN_FACE = MEAN_FACE_3D[:, 0] + 1j * MEAN_FACE_3D[:, 1]
FOREHEAD = 0.2  # the box reaches this far above the brows, in crop sizes

# Both fits are linear least squares against the mean face, so each is one product.
_SIMILARITY = np.linalg.pinv(np.stack([np.ones(68), MEAN_FACE], 1))
_PROJECTION = np.linalg.pinv(MEAN_FACE_3D - MEAN_FACE_3D.mean(0))


def align(landmarks: np.ndarray) -> CropBox:
    """The crop in which these 68 complex points lie nearest to the mean face."""
    return CropBox(*(_SIMILARITY @ landmarks).tolist())


def bounding_box(landmarks: np.ndarray, crop_box: CropBox, width: int, height: int) -> Box:
    """From the forehead to the chin, clamped to an image of this size."""
    outline = np.concatenate([landmarks[:31], landmarks[17:27] - 1j * FOREHEAD * crop_box.axis])
    xs, ys = outline.real.tolist(), outline.imag.tolist()
    left, top = max(min(xs), 0.0), max(min(ys), 0.0)
    return Box(
        left, top, max(min(max(xs), width) - left, 0.0), max(min(max(ys), height) - top, 0.0)
    )


def head_pose(landmarks: np.ndarray) -> tuple[Pose, float]:
    """The pose under weak perspective, and the crop size that the head would have if frontal."""
    x_axis, y_axis, z_axis = (_PROJECTION @ landmarks).tolist()
    across = (x_axis.real, y_axis.real, z_axis.real)
    down = (x_axis.imag, y_axis.imag, z_axis.imag)
    scale = (math.hypot(*across) + math.hypot(*down)) / 2
    # The line of sight in the head's frame is the cross product of the image's two axes.
    sight_x = across[1] * down[2] - across[2] * down[1]
    sight_y = across[2] * down[0] - across[0] * down[2]
    sight_z = across[0] * down[1] - across[1] * down[0]
    yaw = math.atan2(sight_x, math.hypot(sight_y, sight_z))
    pitch = math.atan2(sight_y, sight_z)
    roll = math.atan2(x_axis.imag, x_axis.real)
    return Pose(math.degrees(yaw), math.degrees(pitch), math.degrees(roll)), scale
