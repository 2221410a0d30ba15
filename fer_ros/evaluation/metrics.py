"""Scores from a confusion matrix, and bootstrap intervals of them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn import metrics

from fer_ros.evaluation.estimates import mean_of
from fer_ros.tables.markdown import table

NO_FACE = "no face"
RESAMPLES = 2000


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """NaN where the whole is zero."""
    return np.asarray(part) / np.where(whole, whole, np.nan)


@dataclass(frozen=True)
class Confusion:
    """Rows are true labels. Columns begin with the same labels, and go on with other answers.

    Scores for each label are arrays in the order of `labels`, with NaN where one is undefined.
    """

    labels: tuple[str, ...]
    answers: tuple[str, ...]
    counts: np.ndarray

    @classmethod
    def of(
        cls,
        truth: Sequence[str],
        said: Sequence[str],
        labels: Sequence[str],
        weights: np.ndarray | None = None,
    ) -> Confusion:
        """`weights` says how often each pair of a truth and an answer occurred."""
        answers = (*labels, *sorted({*said} - {*labels}))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A single label was found")
            counts = metrics.confusion_matrix(truth, said, labels=answers, sample_weight=weights)
        return cls(tuple(labels), answers, counts[: len(labels)])

    @property
    def accuracy(self) -> float:
        return float(ratio(self.counts.trace(), self.counts.sum()))

    @property
    def sensitivity(self) -> np.ndarray:
        """Each label's recall."""
        recall = self._score(metrics.recall_score, average=None, zero_division=0)
        return np.where(self.counts.sum(1), recall, np.nan)

    @property
    def mean_recall(self) -> float:
        return float(np.nanmean(self.sensitivity))

    @property
    def precision(self) -> np.ndarray:
        precision = self._score(metrics.precision_score, average=None, zero_division=0)
        return np.where(self.counts.sum(0)[: len(self.labels)], precision, np.nan)

    @property
    def specificity(self) -> np.ndarray:
        negatives = self._score(metrics.multilabel_confusion_matrix)[:, 0]
        return ratio(negatives[:, 0], negatives.sum(1))

    @property
    def one_against_rest(self) -> np.ndarray:
        """The accuracy of telling each label from all the others."""
        matrices = self._score(metrics.multilabel_confusion_matrix)
        return ratio(matrices.trace(0, 1, 2), self.counts.sum())

    @property
    def kappa(self) -> float:
        """Cohen's. NaN where there was only ever one label."""
        if self.counts.diagonal().max() == self.counts.sum():
            return math.nan
        return float(self._score(metrics.cohen_kappa_score, labels=range(len(self.answers))))

    def _score(self, function: Callable[..., Any], **options: Any) -> Any:
        """scikit-learn takes pairs and not a matrix, so each cell is a pair with a weight."""
        truth, said = self.counts.nonzero()
        options = {"labels": range(len(self.labels)), **options}
        return function(truth, said, sample_weight=self.counts[truth, said], **options)


def resamples(count: int) -> np.ndarray:
    """RESAMPLES x count: how often each of so many people is drawn. The same on every run."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)


def middle_95(draws: np.ndarray) -> tuple[float, float]:
    """The bootstrap's interval, from the draws that are not NaN."""
    if np.isnan(draws).all():
        return math.nan, math.nan
    low, high = np.nanpercentile(draws, [2.5, 97.5]).tolist()
    return low, high


def _over_subjects(values: np.ndarray, subjects: Sequence[str]) -> tuple[float, float] | None:
    """95% of the values' mean, if there are people to draw: one's pictures go wrong together."""
    if not all(subjects) or len({*subjects}) < 2:
        return None
    people = np.unique(subjects, return_inverse=True)[1]
    drawn = resamples(people.max() + 1)
    return middle_95(drawn @ np.bincount(people, values) / (drawn @ np.bincount(people)))


def accuracy_interval(right: np.ndarray, subjects: Sequence[str]) -> tuple[float, float]:
    """95%. Wilson's, widened to a bootstrap over the subjects where they are known.

    `right` holds, for each picture, the share of the repeats that labelled it rightly.
    """
    low, high = binomtest(round(right.sum()), len(right)).proportion_ci(method="wilson")
    lowest, highest = _over_subjects(right, subjects) or (low, high)
    return float(min(low, lowest)), float(max(high, highest))


def gain_interval(gains: np.ndarray, subjects: Sequence[str]) -> tuple[float, float]:
    """The same for a difference in accuracy, from each picture's: Student's, widened likewise."""
    _, low, high, _ = mean_of(gains)
    lowest, highest = _over_subjects(gains, subjects) or (low, high)
    return float(min(low, lowest)), float(max(high, highest))


def confusion_table(confusion: Confusion) -> str:
    """For a terminal."""
    rows = zip(confusion.labels, confusion.counts, strict=True)
    body = [[label, *(f"{count:.0f}" for count in counts)] for label, counts in rows]
    return table([["true \\ said", *confusion.answers], *body])
