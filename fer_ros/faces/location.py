"""Where a head is in the camera's optical frame: x right, y down, z forward, in metres."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.shape import MEAN_FACE, head_pose
from fer_ros.observation import Face

OUTER_EYE_METRES = 0.09  # of an average adult; a child seems further away than it is
FACE_METRES = OUTER_EYE_METRES / abs(MEAN_FACE[45] - MEAN_FACE[36])
SELLION = 27
# The axes of REP-155's face frame (x out of the face, z up) for a frontal face.
_FRONTAL = 0.5, 0.5, -0.5, 0.5

Quaternion = tuple[float, float, float, float]  # x, y, z, w


class Intrinsics(NamedTuple):
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's coefficients; none for a rectified image
    fisheye: bool = False

    def undistorted(self, pixels: np.ndarray) -> np.ndarray:
        """Where N x 2 points would lie without the lens's distortion."""
        matrix = np.array([[self.fx, 0, self.cx + 0.5], [0, self.fy, self.cy + 0.5], [0, 0, 1]])
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return undistort(pixels[None], matrix, np.array(self.distortion), P=matrix).reshape(-1, 2)


class Location(NamedTuple):
    position: tuple[float, float, float]  # of the sellion; all zero without intrinsics
    orientation: Quaternion


def locate(face: Face, camera: Intrinsics | None) -> Location:
    x = y = depth = 0.0
    if camera is not None:
        landmarks, size = face.landmarks, face.size
        if camera.distortion:
            landmarks = camera.undistorted(landmarks)
            size = head_pose(landmarks.view(complex).ravel())[1]
        column, row = (landmarks[SELLION] - 0.5).tolist()
        x, y = (column - camera.cx) / camera.fx, (row - camera.cy) / camera.fy
        depth = math.sqrt(camera.fx * camera.fy) * FACE_METRES / size
    yaw, pitch, roll = map(math.radians, face.pose)
    # The pose is measured from the line of sight, which off the centre is not the optical axis.
    off_axis = math.hypot(x, y)
    sight = math.atan(off_axis) / off_axis if off_axis else 0.0
    orientation = _FRONTAL
    for turn in (pitch, 0, 0), (0, -yaw, 0), (0, 0, roll), (-y * sight, x * sight, 0):
        orientation = _turned(orientation, *turn)
    return Location((x * depth, y * depth, depth), orientation)


def _turned(quaternion: Quaternion, a: float, b: float, c: float) -> Quaternion:
    """By the rotation vector a, b, c; with w positive. The node does not load SciPy."""
    angle = math.hypot(a, b, c)
    d, scale = math.cos(angle / 2), math.sin(angle / 2) / angle if angle else 0.0
    a, b, c = a * scale, b * scale, c * scale
    x, y, z, w = quaternion
    real = d * w - a * x - b * y - c * z
    sign = math.copysign(1, real)
    return (
        sign * (d * x + a * w + b * z - c * y),
        sign * (d * y - a * z + b * w + c * x),
        sign * (d * z + a * y - b * x + c * w),
        sign * real,
    )
