"""One pass over a crop: is it a face, where are its landmarks, what does it do and express."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.network import Network
from fer_ros.faces.shape import MEAN_FACE, align
from fer_ros.labels import ACTIONS

CROP_SIDE = 48
OFFSET_UNIT = 0.1  # of the crop's side; keeps the network's outputs near one
FLAT_CONTRAST = 2.0  # grey levels; keeps the noise of a blank wall from being stretched
LANDMARKS = slice(1, 137)
EXPRESSION = slice(137, 144)
ACTION_LOGITS = slice(144, 153)
COVERED = 153
FEATURE_COUNT = 256
# From the end, where the networks in users' older model files have them too.
FEATURES = slice(-FEATURE_COUNT, None)


class FaceFit(NamedTuple):
    crop: np.ndarray  # CROP_SIDE x CROP_SIDE grey levels
    face_logit: float
    landmarks: np.ndarray  # 68 complex pixels
    crop_box: CropBox  # by the landmarks: where the next crop should be cut
    misfit: float  # how far the crop was from that box, in crop sizes
    outputs: np.ndarray  # the network's row

    @property
    def expression_logits(self) -> np.ndarray:
        """By LABELS, before calibration."""
        return self.outputs[EXPRESSION]

    @property
    def features(self) -> np.ndarray:
        """What the expression's layer reads."""
        return self.outputs[FEATURES]

    @property
    def actions(self) -> dict[str, float]:
        return dict(zip(ACTIONS, map(_sigmoid, self.outputs[ACTION_LOGITS].tolist()), strict=True))

    @property
    def covered(self) -> float:
        """The probability that something hides the mouth."""
        return _sigmoid(self.outputs.item(COVERED))

    @property
    def score(self) -> float:
        return _sigmoid(self.face_logit)


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def standardise(crop: np.ndarray) -> np.ndarray:
    mean, deviation = cv2.meanStdDev(crop)
    return (crop.astype(np.float32) - mean.item()) / (deviation.item() + FLAT_CONTRAST)


class FaceNetwork:
    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._network = Network(onnx, runtime)

    def run(self, crops: Iterable[np.ndarray]) -> np.ndarray:
        return self._network.run(np.array([standardise(crop)[None] for crop in crops]))

    def read(self, image: np.ndarray, crop_boxes: Sequence[CropBox]) -> list[FaceFit]:
        if not crop_boxes:
            return []
        crops = [cut(image, crop_box, CROP_SIDE) for crop_box in crop_boxes]
        fits = []
        for crop, given, row in zip(crops, crop_boxes, self.run(crops), strict=True):
            landmarks = given.to_image(MEAN_FACE + OFFSET_UNIT * row[LANDMARKS].view(np.complex64))
            found = align(landmarks)
            misfit = abs(found.centre - given.centre) + abs(found.axis - given.axis) / 2
            fits.append(FaceFit(crop, row.item(0), landmarks, found, misfit / given.size, row))
        return fits
