"""Trains `pattern_svm`."""

from __future__ import annotations

import functools
from itertools import product

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from fer_ros.features.pattern_averaging import averaged_side
from fer_ros.methods.model_file import Model
from fer_ros.methods.pattern_svm import CROP_SIDE, Recipe, pairwise_logits
from fer_ros.settings import TrainingSettings
from fer_ros.training.training_set import TrainingSet, calibrate

COSTS = (1.0, 4.0, 30.0)
WIDTHS = (0.25, 1.0, 2.0)  # gamma, times the mean squared distance between two examples
MAX_PIXELS = 2 * 10**7  # with more in all examples together, the default is a reduced basis
DEFAULT_COMPONENTS = 128
MAX_BASIS_EXAMPLES = 6000
MAX_MIRRORED = 6000  # a larger set gains too little from mirrors for four times the training
MAX_PRECOMPUTED = 4000


def machine(cost: float, **kernel: object) -> SVC:
    return SVC(
        C=cost, class_weight="balanced", decision_function_shape="ovo", cache_size=500, **kernel
    )


def _decisions(svm: SVC, kernel: np.ndarray) -> np.ndarray:
    """scikit-learn turns the sign around when there are two labels."""
    values = svm.decision_function(kernel)
    return -values[:, None] if values.ndim == 1 else values


def _choose(points: np.ndarray, training_set: TrainingSet) -> tuple[float, float, float]:
    """C, gamma and the calibration's sharpness, by the log loss on inner folds."""
    folds = training_set.inner_folds()
    used = np.concatenate([test for _, test in folds])
    targets, distances = training_set.targets[used], euclidean_distances(points[used], squared=True)
    parts = np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])
    trials = []
    for width, cost in product(WIDTHS, COSTS):
        gamma = width / max(float(distances.mean()), 1e-9)
        kernel, decisions = np.exp(-gamma * distances), []
        for test in (parts == number for number in range(len(folds))):
            svm = machine(cost, kernel="precomputed").fit(kernel[~test][:, ~test], targets[~test])
            decisions.append(_decisions(svm, kernel[test][:, ~test]))
        logits_at = functools.partial(
            pairwise_logits, np.vstack(decisions), len(training_set.labels)
        )
        sharpness, loss = calibrate(logits_at, targets)
        trials.append((loss, cost, gamma, sharpness))
    return min(trials)[1:]


def _points(
    training_set: TrainingSet, recipe: Recipe, components: int
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The examples in the SVM's space, and the arrays that take a vector there."""
    vectors = (recipe.vector(image, fit.crop_box) for image, fit in training_set.views)
    if not components:
        points = np.array([*vectors])
        return points - points.mean(0), {"mean": points.mean(0)}
    chosen = np.random.default_rng(0).permutation(len(training_set.views))[:MAX_BASIS_EXAMPLES]
    some = np.array(
        [
            recipe.vector(training_set.views[i].image, training_set.views[i].fit.crop_box)
            for i in chosen
        ]
    )
    pca = PCA(min(components, *some.shape), svd_solver="randomized", random_state=0).fit(some)
    # Rounded before the fit, so that the half-size file holds exactly what was fitted.
    basis = pca.components_.astype(np.float16)
    exact = basis.astype(np.float32)
    points = np.array([exact @ (vector - pca.mean_) for vector in vectors], np.float16)
    return points, {"mean": pca.mean_, "basis": basis}


def fit(training_set: TrainingSet, settings: TrainingSettings) -> Model:
    """The method's model for these examples."""
    side = averaged_side(CROP_SIDE, settings.block, settings.level)
    if side < 2:
        raise ValueError(f"block {settings.block} at level {settings.level} leaves no pattern")
    if len(training_set.views) <= MAX_MIRRORED:
        training_set = training_set.with_mirrors()
    recipe = Recipe(settings.block, settings.level)
    components = settings.components
    if not components and len(training_set.views) * side**2 > MAX_PIXELS:
        components = DEFAULT_COMPONENTS
    stored, arrays = _points(training_set, recipe, components)
    points = stored.astype(np.float32)
    cost, gamma, sharpness = _choose(points, training_set)
    if len(points) <= MAX_PRECOMPUTED:
        # BLAS makes the kernel of long vectors many times faster than libsvm does.
        kernel = np.exp(-gamma * euclidean_distances(points, squared=True))
        svm = machine(cost, kernel="precomputed").fit(kernel, training_set.targets)
    else:
        svm = machine(cost, gamma=gamma).fit(points, training_set.targets)
    sign = -1 if len(training_set.labels) == 2 else 1
    arrays |= {
        "recipe": np.array(recipe),
        "support": stored[svm.support_],
        "support_counts": svm.n_support_,
        "dual": sign * svm.dual_coef_.astype(np.float32),
        "intercepts": sign * svm.intercept_,
        "gamma": np.array(gamma),
        "sharpness": np.array(sharpness),
    }
    return Model(
        "pattern_svm", training_set.labels, arrays, {"side": side, "C": cost, "gamma": gamma}
    )
