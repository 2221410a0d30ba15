"""Whether a view is good enough to name an expression. docs/signal.md has the measurements."""

from __future__ import annotations

import cv2
import numpy as np

from fer_ros.faces.crop_box import to_grey
from fer_ros.faces.face_network import FaceFit
from fer_ros.observation import Pose
from fer_ros.settings import Settings

TOO_SMALL = "too_small"
TURNED_AWAY = "turned_away"
TOO_DARK = "too_dark"
COVERED = "covered"
BLURRED = "blurred"

MIN_FACE_LEVEL = 14.0
MIN_SHARPNESS = 0.42
MIN_SCENE_LEVEL = 28.0
MAX_COVERED = 0.04  # low: real hands leave the network unsure, and a wrong label is worse than none


def sharpness(crop: np.ndarray) -> float:
    """Fine detail as a share of all contrast, so that neither light nor skin tone counts."""
    # At half size, where a sensor's noise no longer passes for detail.
    inner = cv2.resize(crop[6:46, 8:40], (16, 20), interpolation=cv2.INTER_AREA)
    detail = cv2.meanStdDev(cv2.Laplacian(inner, cv2.CV_16S)[1:-1, 1:-1])[1].item()
    return detail / (cv2.meanStdDev(inner)[1].item() + 1e-3)


def is_covered(image: np.ndarray, fit: FaceFit) -> bool:
    """Something is in front of the mouth, or the middle of the lips is outside the image."""
    lips = (fit.landmarks.item(62) + fit.landmarks.item(66)) / 2
    inside = 0 <= lips.real < image.shape[1] and 0 <= lips.imag < image.shape[0]
    return fit.covered > MAX_COVERED or not inside


def find_flaw(crop: np.ndarray, size: float, pose: Pose, covered: bool, settings: Settings) -> str:
    """Why this face cannot be read, or an empty string."""
    if size < settings.min_label_size:
        return TOO_SMALL
    if pose.turn > settings.max_turn:
        return TURNED_AWAY
    if cv2.mean(crop)[0] < MIN_FACE_LEVEL:
        return TOO_DARK
    if covered:
        return COVERED
    return BLURRED if sharpness(crop) < MIN_SHARPNESS else ""


def is_dark(image: np.ndarray) -> bool:
    """The lights are off or the lens is covered, so an empty list of faces proves nothing."""
    step = max(1, min(image.shape[:2]) // 24)
    sample = to_grey(image[::step, ::step])
    return int(np.count_nonzero(sample > MIN_SCENE_LEVEL)) < 0.01 * sample.size
