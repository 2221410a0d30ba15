"""Fits a personal model: the least change, as strangers would feel it, that gets the person right.

The change is a Gaussian process over the starting model's logits. One part of its kernel is the
likeness of two patterns, which becomes the file's memory. For `cnn` the other is linear in the
network's features, whitened on strangers, and is folded into the last layer.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.face_network import FaceNetwork
from fer_ros.faces.network import WEIGHTS, embedded
from fer_ros.methods import cnn, from_model, memory, model_file, model_path
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings
from fer_ros.teaching.face_warp import CANVAS
from fer_ros.teaching.synthetic_expressions import RECIPES, synthesise
from fer_ros.training.examples import View

# These were chosen on CK+'s even-numbered subjects and FER+'s validation part.
LAYER_VARIANCE = 150.0
MEMORY_VARIANCE = {True: 100.0, False: 2000.0}  # by whether the layer does most of the work
SYNTHETIC_WEIGHT = 0.25  # of an expression made from the resting face, beside a real one
SYNTHETIC_STRENGTH = 0.7, 1.4
DOUBT = 0.02
MIN_VIEWS = 8  # for each label; fewer are cut again, a little off
JITTER = 0.02
SYNTHETIC_VIEWS = 16

STRANGERS = WEIGHTS / "strangers.npz"


def starting_model(settings: Settings) -> Model:
    """The model that these settings choose, with all that its file would hold."""
    if path := model_path(settings):
        return model_file.read(path)[0]
    with np.load(STRANGERS) as strangers:
        return cnn.Embedded(settings).as_model(strangers["weights"], strangers["bias"])


def adapt(start: Model, taught: Mapping[str, Sequence[View]], settings: Settings) -> Model:
    """`taught` holds each label's views, and `neutral` is among them."""
    labels = (*start.labels, *(label for label in taught if label not in start.labels))
    labelled = [
        *_labelled_views(
            taught, labels, FaceNetwork(embedded("face", settings.runtime), settings.runtime)
        )
    ]
    fits = [view.fit for _, view in labelled]
    targets = np.array([labels.index(label) for label, _ in labelled])

    with np.load(STRANGERS) as file:
        strangers = dict(file)
    # The strangers' features are known for the embedded network alone.
    has_layer = (
        start.method == "cnn" and start.arrays["network"].tobytes() == cnn.embedded_network()
    )
    arrays = _with_room(start, len(labels), strangers, has_layer)
    predictor = from_model(Model(start.method, labels, arrays), settings).predictor
    logits = np.vstack([predictor.logits(image, [fit]) for _, (image, fit) in labelled])

    patterns = [memory.pattern_of(*view) for _, view in labelled]
    keys = memory.keys(patterns, arrays["memory_mean"], arrays["memory_basis"].astype(np.float32))
    whitening = strangers["whitening"].astype(float)
    white = (np.array([fit.features for fit in fits]) - strangers["feature_mean"]) @ whitening
    variance = MEMORY_VARIANCE[has_layer]
    kernel = variance * memory.likeness(keys, keys).astype(float)
    if has_layer:
        kernel += LAYER_VARIANCE * white @ white.T
    # A synthetic view that the model misreads is no evidence, and would crowd the resting face.
    synthetic_weights = np.where(logits.argmax(1) == targets, SYNTHETIC_WEIGHT, 0.0)
    is_taught = [label in taught for label, _ in labelled]
    weights = np.where(is_taught, 1.0, synthetic_weights) / np.bincount(targets)[targets]
    soft = (1 - DOUBT) * np.eye(len(labels))[targets] + DOUBT / len(labels)
    shares = _solve(kernel, logits, soft, weights)

    for name, new in ("memory_keys", keys), ("memory_values", variance * shares):
        arrays[name] = np.vstack([arrays[name], new]).astype(np.float32)
    if has_layer:
        change = LAYER_VARIANCE * whitening @ white.T @ shares
        arrays["weights"] = arrays["weights"] + change
        arrays["bias"] = arrays["bias"] - strangers["feature_mean"] @ change
    return Model(start.method, labels, arrays)


def _with_room(
    start: Model, count: int, strangers: Mapping[str, np.ndarray], has_layer: bool
) -> dict[str, np.ndarray]:
    """The same model, with a memory and with outputs for `count` labels."""
    arrays = {
        "memory_mean": strangers["pattern_mean"],
        "memory_basis": strangers["pattern_basis"],
        "memory_keys": np.empty((0, strangers["pattern_basis"].shape[1])),
        "memory_values": np.empty((0, count)),
        "method_labels": np.array(len(start.labels)),
        **start.arrays,
    }
    values = arrays["memory_values"]
    arrays["memory_values"] = np.pad(values, [(0, 0), (0, count - values.shape[1])])
    if has_layer:
        arrays["weights"] = memory.widen(arrays["weights"], count, doubt=0)
        arrays["bias"] = memory.widen(arrays["bias"][None], count)[0]
        arrays["method_labels"] = np.array(count)
    return arrays


def _labelled_views(
    taught: Mapping[str, Sequence[View]], labels: Sequence[str], network: FaceNetwork
) -> Iterator[tuple[str, View]]:
    """The person's views and their mirrors, and the untaught expressions, synthesised on them.

    Without those, whatever the person did would be drawn towards the labels that were taught.
    """
    random = Random(0)

    def read(image: np.ndarray, crop_box: CropBox) -> View:
        return View(image, network.read(image, [crop_box])[0])

    for label, views in taught.items():
        for view in views:
            for number in range(max(2, math.ceil(MIN_VIEWS / len(views)))):
                image, fit = view.mirrored() if number % 2 else view
                centre, axis = fit.crop_box
                jitter = JITTER if number > 1 else 0.0
                shift, turn = (
                    complex(random.gauss(0, jitter), random.gauss(0, jitter)) for _ in range(2)
                )
                yield (
                    label,
                    read(image, CropBox(centre + shift * axis, axis * cmath.exp(2 * turn))),
                )
    for label in labels:
        if label in RECIPES and label not in taught:
            for image, fit in islice(cycle(taught["neutral"]), SYNTHETIC_VIEWS):
                strength = random.uniform(*SYNTHETIC_STRENGTH)
                made = synthesise(image, fit.crop_box, fit.landmarks, label, strength, random)[0]
                yield label, read(made, CANVAS)


def _solve(
    kernel: np.ndarray, logits: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each view's share in the most probable correction, which is `kernel @ shares`."""
    values, vectors = np.linalg.eigh(kernel)
    roots = np.sqrt(values.clip(1e-4))
    root = vectors * roots

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        point = flat.reshape(targets.shape)
        logs = log_softmax(logits + root @ point, axis=1)
        slope = root.T @ (weights[:, None] * (np.exp(logs) - targets)) + point
        return flat @ flat / 2 - weights @ (targets * logs).sum(1), slope.ravel()

    best = minimize(loss, np.zeros(targets.size), jac=True, method="L-BFGS-B", tol=1e-6).x
    return vectors / roots @ best.reshape(targets.shape)
