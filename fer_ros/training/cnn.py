"""Trains a new last layer on the embedded face network."""

from __future__ import annotations

import functools

import numpy as np
from sklearn.linear_model import LogisticRegression

from fer_ros.methods.cnn import embedded_network
from fer_ros.methods.model_file import Model
from fer_ros.settings import TrainingSettings
from fer_ros.training.training_set import TrainingSet, calibrate

COSTS = (0.003, 0.03, 0.3)


def _layer(rows: np.ndarray, targets: np.ndarray, cost: float) -> tuple[np.ndarray, np.ndarray]:
    # The scale stands for the option C, which scikit-learn is renaming.
    mean, scale = rows.mean(0), (rows.std(0).mean() + 1e-9) / np.sqrt(cost)
    fitted = LogisticRegression(class_weight="balanced", max_iter=1000)
    fitted.fit((rows - mean) / scale, targets)
    weights, bias = fitted.coef_.T / scale, fitted.intercept_
    if len(bias) == 1:  # with two labels there is one output, for the second
        weights, bias = weights * [0, 1], bias * [0, 1]
    return weights, bias - mean @ weights


def fit(training_set: TrainingSet, settings: TrainingSettings) -> Model:
    """The method's model for these examples."""
    rows = np.array([view.fit.features for view in training_set.views], float)
    folds, trials = training_set.inner_folds(), []
    truth = np.concatenate([training_set.targets[test] for _, test in folds])
    for cost in COSTS:
        layers = [_layer(rows[train], training_set.targets[train], cost) for train, _ in folds]
        logits = np.vstack(
            [rows[test] @ w + b for (_, test), (w, b) in zip(folds, layers, strict=True)]
        )
        sharpness, loss = calibrate(functools.partial(np.multiply, logits), truth)
        trials.append((loss, cost, sharpness))
    _, cost, sharpness = min(trials)
    weights, bias = _layer(rows, training_set.targets, cost)
    arrays = {
        "network": np.frombuffer(embedded_network(), np.uint8),
        "weights": sharpness * weights,
        "bias": sharpness * bias,
    }
    return Model("cnn", training_set.labels, arrays, {"C": cost})
