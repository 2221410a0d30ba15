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

# Assumed standard deviations of an approximate position, as shares of the distance.
FACE_SIZE_ERROR = 0.07  # faces differ in size, which moves a head along its line of sight
FOCAL_ERROR = 0.25  # a 60 degree camera may really have 50 or 75, which changes the depth alone
CENTRE_ERROR = 0.02  # the optical axis misses the middle of the image

Position = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w


class Intrinsics(NamedTuple):
    """A camera's focal lengths and principal point, in pixels, and its lens."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's coefficients; none for a rectified image
    fisheye: bool = False
    approximate: bool = False  # from a field of view, and not from a calibration

    def undistorted(self, pixels: np.ndarray) -> np.ndarray:
        """Where N x 2 points would lie without the lens's distortion."""
        matrix = np.array([[self.fx, 0, self.cx + 0.5], [0, self.fy, self.cy + 0.5], [0, 0, 1]])
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return undistort(pixels[None], matrix, np.array(self.distortion), P=matrix).reshape(-1, 2)


class Location(NamedTuple):
    """A frame's origin in metres, and its orientation."""

    position: Position
    orientation: Quaternion


def locate(face: Face, camera: Intrinsics | None) -> Location:
    """The face's frame, with its origin between the eyes. Without a camera the origin is zero."""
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


def position_covariance(position: Position) -> list[float]:
    """Of a position by approximate intrinsics: a 3 x 3 matrix row by row, in square metres."""
    covariance = [FACE_SIZE_ERROR**2 * (row * column) for row in position for column in position]
    depth = position[2]
    for diagonal, error in (0, CENTRE_ERROR), (4, CENTRE_ERROR), (8, FOCAL_ERROR):
        covariance[diagonal] += (error * depth) ** 2
    return covariance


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
