"""Scores from a confusion matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from fer_ros.tables.markdown import table

NO_FACE = "no face"
RESAMPLES = 2000


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> np.ndarray:
    """NaN where the whole is zero."""
    return np.asarray(part) / np.where(whole, whole, np.nan)


@dataclass(frozen=True)
class Confusion:
    """Rows are true labels. Columns begin with the same labels, and go on with other answers."""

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
        answers = (*labels, *sorted({*said} - {*labels}))
        index = {answer: number for number, answer in enumerate(answers)}
        cells = np.array(
            [index[t] * len(answers) + index[s] for t, s in zip(truth, said, strict=True)], int
        )
        counts = np.bincount(cells, weights, len(labels) * len(answers))
        return cls(tuple(labels), answers, counts.reshape(len(labels), len(answers)))

    @property
    def accuracy(self) -> float:
        return float(ratio(self.counts.trace(), self.counts.sum()))

    @property
    def sensitivity(self) -> np.ndarray:
        """Each label's recall."""
        return ratio(self.counts.diagonal(), self.counts.sum(1))

    @property
    def mean_recall(self) -> float:
        return float(np.nanmean(self.sensitivity))

    @property
    def precision(self) -> np.ndarray:
        return ratio(self.counts.diagonal(), self._said)

    @property
    def specificity(self) -> np.ndarray:
        return ratio(self._true_negatives, self.counts.sum() - self.counts.sum(1))

    @property
    def one_against_rest(self) -> np.ndarray:
        return ratio(self.counts.diagonal() + self._true_negatives, self.counts.sum())

    @property
    def kappa(self) -> float:
        """Cohen's."""
        chance = ratio(self._said @ self.counts.sum(1), self.counts.sum() ** 2)
        return float(ratio(self.accuracy - chance, 1 - chance))

    @property
    def _said(self) -> np.ndarray:
        return self.counts.sum(0)[: len(self.labels)]

    @property
    def _true_negatives(self) -> np.ndarray:
        return self.counts.sum() - self.counts.sum(1) - self._said + self.counts.diagonal()


def resamples(count: int) -> np.ndarray:
    """RESAMPLES x count: how often each of so many people is drawn. The same on every run."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)


def accuracy_interval(right: np.ndarray, subjects: Sequence[str]) -> tuple[float, float]:
    """95%. Wilson's, widened to a bootstrap over the subjects where they are known.

    `right` holds, for each picture, the share of the repeats that labelled it rightly.
    """
    low, high = binomtest(round(right.sum()), len(right)).proportion_ci(method="wilson")
    if all(subjects) and len({*subjects}) > 1:
        # One person's pictures are right or wrong together.
        people = np.unique(subjects, return_inverse=True)[1]
        drawn = resamples(people.max() + 1)
        accuracies = drawn @ np.bincount(people, right) / (drawn @ np.bincount(people))
        lowest, highest = np.percentile(accuracies, [2.5, 97.5])
        low, high = min(low, lowest), max(high, highest)
    return float(low), float(high)


def confusion_table(confusion: Confusion) -> str:
    rows = zip(confusion.labels, confusion.counts, strict=True)
    body = [[label, *(f"{count:.0f}" for count in counts)] for label, counts in rows]
    return table([["true \\ said", *confusion.answers], *body])
