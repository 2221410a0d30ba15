"""Gopalan and Bellamkonda (2018): a pattern-averaged 200 x 200 crop into an RBF SVM."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import FaceFit
from fer_ros.features.lighting import level_lighting
from fer_ros.features.pattern_averaging import pattern_average
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings

CROP_SIDE = 200


class Recipe(NamedTuple):
    """How a face becomes a vector. It is stored in the model file."""

    block: int
    level: int
    zoom: float = 0.8  # of the face network's crop: brows to chin, without hair or background
    drop: float = 0.05  # the centre's shift towards the chin
    lighting_reach: float = 0.2

    def pattern(self, image: np.ndarray, crop_box: CropBox) -> np.ndarray:
        """The face's crop, pattern-averaged, as a small grey picture."""
        centre, axis = crop_box
        crop = cut(image, CropBox(centre + 1j * self.drop * axis, self.zoom * axis), CROP_SIDE)
        return pattern_average(crop, int(self.block), int(self.level))

    def vector(self, image: np.ndarray, crop_box: CropBox) -> np.ndarray:
        """The pattern with its lighting evened out, as one row."""
        return level_lighting(self.pattern(image, crop_box), self.lighting_reach)


def pairwise_logits(decisions: np.ndarray, count: int, sharpness: float) -> np.ndarray:
    """Couple one-against-one decision values, each read as a logit once multiplied by `sharpness`.

    A label's odds are 1 / (1 + the sum of the odds against it), so one that wins all its pairs
    clearly is the most probable.
    """
    first, second = np.triu_indices(count, 1)
    against = np.zeros((len(decisions), count, count))
    against[:, first, second], against[:, second, first] = -decisions, decisions
    return -np.logaddexp.reduce(sharpness * against, axis=2)


class Predictor:
    """Evaluates a fitted SVM with NumPy."""

    def __init__(self, model: Model, settings: Settings) -> None:
        arrays = model.arrays
        self._recipe = Recipe(*arrays["recipe"].tolist())
        self._count, self._gamma = len(model.labels), arrays["gamma"].item()
        self._sharpness, self._intercepts = arrays["sharpness"].item(), arrays["intercepts"]
        self._mean = arrays["mean"]
        self._basis = arrays["basis"].astype(np.float32) if "basis" in arrays else None
        self._support = arrays["support"].astype(np.float32)
        self._squares = np.square(self._support).sum(1)
        # libsvm keeps, for each support vector, a weight against each of the other labels.
        self._dual = arrays["dual"]
        self._starts = np.cumsum(arrays["support_counts"]) - arrays["support_counts"]
        self._first, self._second = np.array([*combinations(range(self._count), 2)]).T

    def reduce(self, vectors: np.ndarray) -> np.ndarray:
        centred = vectors - self._mean
        return centred if self._basis is None else centred @ self._basis.T

    def decision_values(self, points: np.ndarray) -> np.ndarray:
        """For each pair of labels, positive for the first: scikit-learn's `ovo` values."""
        squares = np.square(points).sum(1, keepdims=True) + self._squares
        kernel = np.exp(self._gamma * (2 * (points @ self._support.T) - squares))
        sums = np.add.reduceat(kernel[:, None] * self._dual, self._starts, axis=2)
        first, second = self._first, self._second
        return sums[:, second - 1, first] + sums[:, first, second] + self._intercepts

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        vectors = np.array([self._recipe.vector(image, fit.crop_box) for fit in fits])
        decisions = self.decision_values(self.reduce(vectors))
        return pairwise_logits(decisions, self._count, self._sharpness)
