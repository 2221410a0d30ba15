"""One pass over a crop: is it a face, where are its landmarks, what does it express."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.network import Network
from fer_ros.faces.placement import Placement, cut
from fer_ros.faces.shape import MEAN_FACE, align

CROP_SIDE = 48
OFFSET_UNIT = 0.1  # of the crop's side; keeps the network's outputs near one
FLAT_CONTRAST = 2.0  # grey levels; keeps the noise of a blank wall from being stretched
LANDMARKS = slice(1, 137)
EXPRESSION = slice(137, 144)
FEATURE_COUNT = 256
FEATURES = slice(-FEATURE_COUNT, None)


class Reading(NamedTuple):
    crop: np.ndarray  # CROP_SIDE x CROP_SIDE grey levels
    face_logit: float
    landmarks: np.ndarray  # 68 complex pixels
    placement: Placement  # by the landmarks: where the next crop should be cut
    misfit: float  # how far the crop was from that placement, in crop sizes
    expression_logits: np.ndarray  # by LABELS, at FER+'s own class prior
    features: np.ndarray  # what the expression's layer reads

    @property
    def score(self) -> float:
        return 0.5 + 0.5 * math.tanh(self.face_logit / 2)


def standardise(crop: np.ndarray) -> np.ndarray:
    mean, deviation = cv2.meanStdDev(crop)
    return (crop.astype(np.float32) - mean.item()) / (deviation.item() + FLAT_CONTRAST)


class FaceNetwork:
    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._network = Network(onnx, runtime)

    def run(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        return self._network.run(np.array([standardise(crop)[None] for crop in crops]))

    def read(self, image: np.ndarray, placements: Sequence[Placement]) -> list[Reading]:
        if not placements:
            return []
        crops = [cut(image, placement, CROP_SIDE) for placement in placements]
        readings = []
        for crop, given, row in zip(crops, placements, self.run(crops), strict=True):
            landmarks = given.to_image(MEAN_FACE + OFFSET_UNIT * row[LANDMARKS].view(np.complex64))
            found = align(landmarks)
            misfit = abs(found.centre - given.centre) + abs(found.axis - given.axis) / 2
            readings.append(
                Reading(
                    crop,
                    row.item(0),
                    landmarks,
                    found,
                    misfit / given.size,
                    row[EXPRESSION],
                    row[FEATURES],
                )
            )
        return readings
