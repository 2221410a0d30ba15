"""Suneetha: AAM shape and GLCM texture of the eyes, nose and mouth, into a sigmoid network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.face_network import Reading
from fer_ros.faces.placement import Placement, cut
from fer_ros.features.aam import SIMILARITY, Aam
from fer_ros.features.adaptive_median import adaptive_median
from fer_ros.features.glcm import texture_features
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings

CROP_SIDE = 96
DROP = 0.06  # the crop's shift towards the chin, in its own size
GREY_LEVELS, PAIR_DISTANCE = 16, 2


class Region(NamedTuple):
    landmarks: list[int]
    window: tuple[slice, slice]  # rows and columns of the crop whose texture is measured


REGIONS = {
    "eyes": Region([*range(17, 27), *range(36, 48)], np.s_[12:40, 14:82]),
    "nose": Region([21, 22, 39, 42, *range(27, 36)], np.s_[30:62, 28:68]),
    "mouth": Region([*range(48, 68)], np.s_[60:88, 26:70]),
}


class Prepared(NamedTuple):
    grey: np.ndarray  # filtered and equalised
    landmarks: np.ndarray  # the face network's, in the crop's pixels


def prepare(image: np.ndarray, reading: Reading) -> Prepared:
    centre, axis = reading.placement
    placement = Placement(centre + 1j * DROP * axis, axis)
    grey = cv2.equalizeHist(adaptive_median(cut(image, placement, CROP_SIDE)))
    return Prepared(grey, (placement.from_image(reading.landmarks) + 0.5 + 0.5j) * CROP_SIDE)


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
        window = face.grey[REGIONS[name].window]
        parts.append(np.array(texture_features(window, GREY_LEVELS, PAIR_DISTANCE)))
    return np.concatenate(parts)


class Predictor:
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

    def logits(self, image: np.ndarray, readings: Sequence[Reading]) -> np.ndarray:
        rows = np.array([features(self.aams, prepare(image, reading)) for reading in readings])
        return self._arrays["sharpness"] * self.decision_values(rows)
