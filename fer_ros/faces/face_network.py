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
    """What the network makes of one crop."""

    crop: np.ndarray  # CROP_SIDE x CROP_SIDE grey levels
    face_logit: float
    landmarks: np.ndarray  # 68 complex pixels
    crop_box: CropBox  # by the landmarks: where the next crop should be cut
    misfit: float  # how far the crop was from that box, in crop sizes
    outputs: np.ndarray  # the network's row
    cut_at: CropBox = CropBox(0j, 1)  # where the crop was cut

    def moved(self, cut_at: CropBox) -> FaceFit:
        """The same face, after what its crop shows has come to lie in that box."""
        turn = cut_at.axis / self.cut_at.axis
        shift = cut_at.centre - turn * self.cut_at.centre
        crop_box = CropBox(turn * self.crop_box.centre + shift, turn * self.crop_box.axis)
        landmarks = turn * self.landmarks + shift
        return self._replace(landmarks=landmarks, crop_box=crop_box, cut_at=cut_at)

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
    """A grey crop as float32, with a mean of 0 and a deviation of nearly 1."""
    mean, deviation = cv2.meanStdDev(crop)
    return (crop.astype(np.float32) - mean.item()) / (deviation.item() + FLAT_CONTRAST)


class FaceNetwork:
    """Made from the bytes of an ONNX file, and a value of the `runtime` setting."""

    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._network = Network(onnx, runtime)

    def run(self, crops: Iterable[np.ndarray]) -> np.ndarray:
        """A row of outputs for each grey crop of CROP_SIDE pixels."""
        return self._network.run(np.array([standardise(crop)[None] for crop in crops]))

    def read(
        self,
        image: np.ndarray,
        crop_boxes: Sequence[CropBox],
        crops: Sequence[np.ndarray] | None = None,
    ) -> list[FaceFit]:
        """A fit for each box of the image, whose `crops` may have been cut already."""
        if not crop_boxes:
            return []
        crops = crops or [cut(image, crop_box, CROP_SIDE) for crop_box in crop_boxes]
        fits = []
        for crop, given, row in zip(crops, crop_boxes, self.run(crops), strict=True):
            landmarks = given.to_image(MEAN_FACE + OFFSET_UNIT * row[LANDMARKS].view(np.complex64))
            found = align(landmarks)
            misfit = abs(found.centre - given.centre) + abs(found.axis - given.axis) / 2
            fits.append(
                FaceFit(crop, row.item(0), landmarks, found, misfit / given.size, row, given)
            )
        return fits
