"""Trains `shape_texture`."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fer_ros.faces.crop_box import CropBox
from fer_ros.features.aam import Aam
from fer_ros.methods.model_file import Model
from fer_ros.methods.shape_texture import CROP_SIDE, REGIONS, Prepared, features, prepare
from fer_ros.settings import TrainingSettings
from fer_ros.training.aam import build_aam
from fer_ros.training.examples import View
from fer_ros.training.training_set import TrainingSet, calibrate

LEARNING_RATE = 0.3
TARGET_ERROR = 0.1  # the mean cross-entropy at which training stops
HIDDEN_UNITS = 64
MAX_UPDATES = 2400  # data from the wild never reaches the target
CHECKS = 40
BATCH = 1000
MAX_AAM_EXAMPLES = 3000
# These two each gained a point on CK+'s even-numbered subjects.
TEXTURE_WEIGHT = 0.5  # beside the shape parameters, which are less noisy
SHIFT, MAX_SHIFTED = 0.01, 1000  # in crop sizes; a set of more views has variety enough
SHARP_SHARE = 0.8  # of a face's pixels, about what a lens and the crop's resampling leave of them


def shifted(views: Sequence[View]) -> list[View]:
    """Each twice more, with its crop as far off as the landmarks' own jitter puts it."""
    noise = np.random.default_rng(0).normal(0, SHIFT, (2 * len(views), 4)).view(complex).tolist()
    copies = []
    for (image, fit), (shift, turn) in zip([*views, *views], noise, strict=True):
        centre, axis = fit.crop_box
        crop_box = CropBox(centre + shift * axis, axis * (1 + 1.5 * turn))
        copies.append(View(image, fit._replace(crop_box=crop_box)))
    return copies


def build_aams(faces: Sequence[Prepared], modes: int) -> dict[str, Aam]:
    """An appearance model with `modes` shape modes for each of the REGIONS."""
    chosen = np.random.default_rng(0).permutation(len(faces))[:MAX_AAM_EXAMPLES]
    greys = [faces[index].grey for index in chosen]
    landmarks = np.array([faces[index].landmarks for index in chosen])
    return {
        name: build_aam(greys, landmarks[:, region.landmarks], modes)
        for name, region in REGIONS.items()
    }


def train_network(rows: np.ndarray, targets: np.ndarray, weight_decay: float) -> MLPClassifier:
    """Back-propagation with momentum, with rare labels repeated so that each counts alike."""
    members = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    even = np.concatenate([np.resize(each, max(map(len, members))) for each in members])
    batch = min(BATCH, len(even))
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        activation="logistic",
        solver="sgd",
        alpha=weight_decay * batch,
        batch_size=batch,
        learning_rate_init=LEARNING_RATE,
        max_iter=max(1, MAX_UPDATES * batch // len(even) // CHECKS),
        n_iter_no_change=MAX_UPDATES,
        random_state=np.random.RandomState(0),
        warm_start=True,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for _ in range(CHECKS):
            chances = network.fit(rows[even], targets[even]).predict_proba(rows[even])
            if -np.log(chances[np.arange(len(even)), targets[even]] + 1e-12).mean() < TARGET_ERROR:
                break
    return network


def fit(training_set: TrainingSet, settings: TrainingSettings) -> Model:
    """The method's model for these examples."""
    training_set = training_set.with_mirrors()
    if len(training_set.views) <= MAX_SHIFTED:
        training_set = training_set.with_copies(shifted(training_set.views))
    usual_size = float(np.median([view.fit.crop_box.size for view in training_set.views]))
    detail = min(CROP_SIDE, round(SHARP_SHARE * usual_size))
    faces = [prepare(*view, detail) for view in training_set.views]
    aams = build_aams(faces, settings.shape_modes)
    rows = np.array([features(aams, face) for face in faces])
    mean, scale = rows.mean(0), rows.std(0) + 1e-9
    scale.reshape(len(REGIONS), -1)[:, settings.shape_modes :] /= TEXTURE_WEIGHT
    rows, targets = (rows - mean) / scale, training_set.targets

    folds, decay = training_set.inner_folds(), settings.weight_decay
    held_out = np.vstack(
        [train_network(rows[a], targets[a], decay).predict_proba(rows[b]) for a, b in folds]
    )
    logs, truth = np.log(held_out + 1e-30), np.concatenate([targets[test] for _, test in folds])
    sharpness, _ = calibrate(lambda factor: factor * logs, truth)

    network = train_network(rows, targets, decay)
    weights, bias = network.coefs_[1], network.intercepts_[1]
    if len(training_set.labels) == 2:  # scikit-learn then has one output, for the second label
        weights, bias = weights * [0, 1], bias * [0, 1]
    arrays = {
        f"{name}_{field}": array
        for name, aam in aams.items()
        for field, array in aam._asdict().items()
    }
    arrays |= {
        "detail": np.array(detail),
        "mean": mean,
        "scale": scale,
        "hidden_weights": network.coefs_[0],
        "hidden_bias": network.intercepts_[0],
        "output_weights": weights,
        "output_bias": bias,
        "sharpness": np.array(sharpness),
    }
    return Model("shape_texture", training_set.labels, arrays, {"features": rows.shape[1]})
