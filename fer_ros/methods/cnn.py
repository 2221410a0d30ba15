"""The face network's own expression layer, or one that a user trained in its place."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from fer_ros.faces.face_network import FEATURES, FaceFit, FaceNetwork
from fer_ros.faces.network import WEIGHTS
from fer_ros.labels import LABELS
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings

MIN_GAIN = 0.01


def embedded_network() -> bytes:
    """The face network in floats, as a `cnn` model file carries it."""
    return (WEIGHTS / "face.onnx").read_bytes()


def calmer(changes: np.ndarray) -> np.ndarray:
    """Changes of faces x labels logits, held so that neutral and happy gain on every other."""
    ceiling = changes[:, :2].min(1, keepdims=True) - MIN_GAIN
    return np.hstack([changes[:, :2], np.minimum(changes[:, 2:], ceiling)])


class Embedded:
    """Costs nothing: the pass that found the landmarks also read the expression."""

    def __init__(self, settings: Settings) -> None:
        calibration = json.loads((WEIGHTS / "face.json").read_text())
        # Each label's bias is given at a few values of `prior_balance`.
        balances, biases = calibration["prior_balance"], np.transpose(calibration["biases"])
        balance = max(settings.prior_balance, balances[1])
        self._bias = np.array([np.interp(balance, balances, row) for row in biases])
        self._sharpness = calibration["sharpness"]
        # Below the middle value, the last layer turns into one that was fitted to a calm crowd.
        self._calm = max(0.0, 1 - settings.prior_balance / balances[1])
        layer = np.load(WEIGHTS / "calm_layer.npy")
        self._calm_weights, self._calm_bias = layer[:-1], layer[-1] + biases[:, 0] - biases[:, 1]

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        logits = np.array([fit.expression_logits for fit in fits]) + self._bias
        if self._calm:
            features = np.array([fit.features for fit in fits])
            logits += self._calm * calmer(features @ self._calm_weights + self._calm_bias)
        return self._sharpness * logits

    def as_model(self, weights: np.ndarray, bias: np.ndarray) -> Model:
        """The same classifier as a file's arrays, given those of the network's last layer."""
        arrays = {
            "network": np.frombuffer(embedded_network(), np.uint8),
            "weights": self._sharpness * (weights + self._calm * self._calm_weights),
            "bias": self._sharpness * (bias + self._bias + self._calm * self._calm_bias),
        }
        return Model("cnn", LABELS, arrays)


class Predictor:
    """A last layer from a model file, on the face network's features."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._weights, self._bias = model.arrays["weights"], model.arrays["bias"]
        # The file carries the network that its layer was fitted to, for when ours has changed.
        onnx = model.arrays["network"].tobytes()
        self._network = None if onnx == embedded_network() else FaceNetwork(onnx, settings.runtime)

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        if self._network is None:
            features = np.array([fit.features for fit in fits])
        else:
            features = self._network.run([fit.crop for fit in fits])[:, FEATURES]
        return features @ self._weights + self._bias
