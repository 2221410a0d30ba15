"""Suneetha: AAM shape and GLCM texture of the eyes, nose and mouth, into a sigmoid network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import FaceFit
from fer_ros.features.aam import SIMILARITY, Aam
from fer_ros.features.adaptive_median import adaptive_median
from fer_ros.features.glcm import texture_features
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings

CROP_SIDE = 96
DROP = 0.06  # the crop's shift towards the chin, in its own size
GREY_LEVELS, PAIR_DISTANCE = 8, 2
ACROSS, DOWN = 0.0, np.pi / 2


class Region(NamedTuple):
    landmarks: list[int]
    window: tuple[slice, slice]  # rows and columns of the crop whose texture is measured
    direction: float  # of the pairs of pixels: across the folds that expressions make there


# Each has a few of its neighbours' landmarks: alone, a wider mouth would be a change of scale,
# which is no part of a shape.
REGIONS = {
    "eyes": Region([*range(17, 30), *range(36, 48)], np.s_[10:38, 26:70], DOWN),
    "nose": Region([21, 22, 39, 42, *range(27, 36), 50, 51, 52], np.s_[44:68, 22:74], ACROSS),
    "mouth": Region([*range(48, 68), 31, 33, 35, 8], np.s_[60:88, 26:70], DOWN),
}


class Prepared(NamedTuple):
    """A face's crop, CROP_SIDE pixels a side, ready for its features to be measured."""

    grey: np.ndarray  # filtered and equalised
    landmarks: np.ndarray  # the face network's, in the crop's pixels


def prepare(image: np.ndarray, fit: FaceFit, detail: int = CROP_SIDE) -> Prepared:
    """`detail` is the resolution of the training faces: a sharper face has another texture."""
    centre, axis = fit.crop_box
    crop_box = CropBox(centre + 1j * DROP * axis, axis)
    crop = cv2.resize(cut(image, crop_box, detail), (CROP_SIDE, CROP_SIDE))
    grey = cv2.equalizeHist(adaptive_median(crop))
    return Prepared(grey, (crop_box.from_image(fit.landmarks) + 0.5 + 0.5j) * CROP_SIDE)


def fit_regions(aams: Mapping[str, Aam], face: Prepared) -> dict[str, np.ndarray]:
    """Each region's fitted parameters. The face network's landmarks only start the fit."""
    grey = face.grey.astype(np.float32)
    return {
        name: aam.fit(
            grey, aam.parameters(aam.from_landmarks @ face.landmarks[REGIONS[name].landmarks])
        )
        for name, aam in aams.items()
    }


def features(aams: Mapping[str, Aam], face: Prepared) -> np.ndarray:
    """For each region, its shape parameters and then its four texture features."""
    parts = []
    for name, parameters in fit_regions(aams, face).items():
        parts.append(parameters[SIMILARITY:] / aams[name].deviations)
        _, window, direction = REGIONS[name]
        texture = texture_features(face.grey[window], GREY_LEVELS, PAIR_DISTANCE, direction)
        parts.append(np.array(texture))
    return np.concatenate(parts)


class Predictor:
    """Evaluates the fitted appearance models and network with NumPy."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._arrays = model.arrays
        self.aams = {
            name: Aam(*(model.arrays[f"{name}_{field}"] for field in Aam._fields))
            for name in REGIONS
        }

    def decision_values(self, rows: np.ndarray) -> np.ndarray:
        """The network's outputs before the softmax."""
        arrays = self._arrays
        scaled = (rows - arrays["mean"]) / arrays["scale"]
        hidden = 0.5 + 0.5 * np.tanh(
            (scaled @ arrays["hidden_weights"] + arrays["hidden_bias"]) / 2
        )
        return hidden @ arrays["output_weights"] + arrays["output_bias"]

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        faces = (prepare(image, fit, self._arrays["detail"].item()) for fit in fits)
        rows = np.array([features(self.aams, face) for face in faces])
        return self._arrays["sharpness"] * self.decision_values(rows)
