"""Means and differences with Student's 95% intervals, which hold for a handful of people too."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Estimate(NamedTuple):
    """Arrays of one shape. The bounds are NaN where there are fewer than two values."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    size: np.ndarray  # how many values there were


def average(values: np.ndarray) -> np.ndarray:
    """Along the first axis, of the values that are not NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, 0) / np.isfinite(values).sum(0)


def mean_of(values: np.ndarray) -> Estimate:
    """The same, with its interval."""
    mean, variance, size = _moments(values)
    return _around(mean, variance, size - 1, size)


def unpaired_difference(values: np.ndarray, baseline: np.ndarray) -> Estimate:
    """Between the means of two groups of different people, with Welch's interval."""
    (mean, variance, size), (base, base_variance, base_size) = _moments(values), _moments(baseline)
    total = variance + base_variance
    with np.errstate(invalid="ignore", divide="ignore"):
        freedom = total**2 / (variance**2 / (size - 1) + base_variance**2 / (base_size - 1))
    return _around(mean - base, total, np.where(total == 0, 1, freedom), size + base_size)


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, the variance of that mean, and the number of values."""
    mean, size = average(values), np.isfinite(values).sum(0)
    return mean, average((values - mean) ** 2) / np.where(size > 1, size - 1, np.nan), size


def _around(
    mean: np.ndarray, variance: np.ndarray, freedom: np.ndarray, size: np.ndarray
) -> Estimate:
    reach = np.sqrt(variance)
    if np.isfinite(reach).any():
        # Loading SciPy takes as long as analysing five seconds of video.
        from scipy.special import stdtrit

        reach = reach * stdtrit(np.maximum(freedom, 1.0), 0.975)
    return Estimate(mean, mean - reach, mean + reach, size)
