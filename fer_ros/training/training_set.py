"""What a method is trained on, and the folds and calibration that all methods share."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from fer_ros.training.examples import View

Fold = tuple[np.ndarray, np.ndarray]  # indices to train on, and to test on

INNER_FOLDS = 3
MAX_SEARCH = 2000  # examples that a choice of hyperparameters is made on


def split(labels: np.ndarray, subjects: np.ndarray | None, count: int, seed: int) -> list[Fold]:
    """Stratified folds, with each subject wholly in one. Fewer where the data has too few."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        count = min(count, np.unique(labels, return_counts=True)[1].max())
        if subjects is None:
            return [*StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels)]
    places = _deal(labels, subjects, count, seed)
    return [(np.flatnonzero(places != p), np.flatnonzero(places == p)) for p in np.unique(places)]


def _deal(labels: np.ndarray, subjects: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each example's fold: a subject goes to the one that has least of their labels so far.

    Ubuntu 22.04's scikit-learn has no StratifiedGroupKFold.
    """
    people, kinds = (np.unique(each, return_inverse=True)[1] for each in (subjects, labels))
    shares = np.zeros((people.max() + 1, kinds.max() + 1))
    np.add.at(shares, (people, kinds), 1 / np.bincount(kinds)[kinds])
    folds, places = np.zeros((count, shares.shape[1])), np.zeros(len(shares), int)
    for person in np.random.default_rng(seed).permutation(len(shares)):
        places[person] = (folds @ shares[person] + 1e-9 * folds.sum(1)).argmin()
        folds[places[person]] += shares[person]
    return places[people]


@dataclass(frozen=True)
class TrainingSet:
    views: Sequence[View]
    targets: np.ndarray  # indices into `labels`
    labels: tuple[str, ...]
    subjects: np.ndarray | None
    origins: np.ndarray  # the picture that each view is of

    def with_mirrors(self) -> TrainingSet:
        return self.with_copies([view.mirrored() for view in self.views])

    def with_copies(self, copies: Sequence[View]) -> TrainingSet:
        """`copies` are further views of the same pictures: all of them in order, once or more."""
        rounds = 1 + len(copies) // len(self.views)
        return TrainingSet(
            [*self.views, *copies],
            np.tile(self.targets, rounds),
            self.labels,
            None if self.subjects is None else np.tile(self.subjects, rounds),
            np.tile(self.origins, rounds),
        )

    def inner_folds(self) -> list[Fold]:
        """Folds that each train on every label: by subject if they can, or else by picture."""
        pictures, first = np.unique(self.origins, return_index=True)
        targets, kept = self.targets[first], np.arange(len(pictures))
        limit = MAX_SEARCH * len(pictures) // len(self.origins)
        if len(kept) > limit:
            # Rare labels keep all their examples.
            order = np.random.default_rng(0).permutation(len(kept))
            share = max(INNER_FOLDS, limit // len(self.labels))
            kept = np.concatenate([order[targets[order] == t][:share] for t in np.unique(targets)])
        folds = []
        if self.subjects is not None and len({*self.subjects[first][kept]}) >= INNER_FOLDS:
            folds = split(targets[kept], self.subjects[first][kept], INNER_FOLDS, 0)
        if not folds or any(len({*targets[kept][train]}) < len(self.labels) for train, _ in folds):
            folds = split(targets[kept], None, INNER_FOLDS, 0)

        def views_of(indices: np.ndarray) -> np.ndarray:
            return np.flatnonzero(np.isin(self.origins, pictures[kept][indices]))

        return [(views_of(train), views_of(test)) for train, test in folds]


def calibrate(logits_at: Callable[[float], np.ndarray], targets: np.ndarray) -> tuple[float, float]:
    """The sharpness at which held-out logits are the best probabilities, and its log loss.

    Each label counts alike. Targets are softened by one example's worth, so that a set without
    mistakes does not ask for certainty.
    """
    weights, doubt = compute_sample_weight("balanced", targets), 1 / (len(targets) + 2)

    def loss(log_sharpness: float) -> float:
        logs = log_softmax(logits_at(np.exp(log_sharpness)), axis=1)
        each = (1 - doubt) * logs[np.arange(len(targets)), targets] + doubt * logs.mean(1)
        return -float(np.average(each, weights=weights))

    best = minimize_scalar(loss, bounds=(-4, 6), method="bounded", options={"xatol": 0.02})
    return float(np.exp(best.x)), float(best.fun)
