"""Fits the methods' models. scikit-learn fits here; `fer_ros.methods` predicts with NumPy."""

from __future__ import annotations

import importlib
from collections import Counter
from collections.abc import Sequence

import numpy as np

from fer_ros.labels import in_order
from fer_ros.methods.model_file import Model
from fer_ros.settings import TrainingSettings
from fer_ros.training.examples import Example
from fer_ros.training.training_set import TrainingSet

MIN_EXAMPLES = 5  # for each label: some to fit on, some to calibrate on and one to score


def check_enough(examples: Sequence[Example]) -> None:
    """Raises ValueError unless there are two labels, each with MIN_EXAMPLES faces."""
    counts = Counter(example.item.label for example in examples if example.view)
    labels = in_order(example.item.label for example in examples)
    if len(labels) < 2:
        found = f"only {labels[0]!r}" if labels else "none"
        raise ValueError(f"training needs at least two labels, and the data set has {found}")
    if few := [f"{label} has {counts[label]}" for label in labels if counts[label] < MIN_EXAMPLES]:
        raise ValueError(
            f"too few examples: each label needs {MIN_EXAMPLES} pictures with a face, but "
            f"{', '.join(few)}. Add some, or choose the other labels with --classes"
        )


def fit(method: str, examples: Sequence[Example], settings: TrainingSettings) -> Model:
    """Pictures without a face are passed over, as is a label with a single picture."""
    counts = Counter(example.item.label for example in examples if example.view)
    usable = [(e.item, e.view) for e in examples if e.view and counts[e.item.label] > 1]
    labels = in_order(item.label for item, _ in usable)
    if len(labels) < 2:
        raise ValueError(
            "the people left to train on show fewer than two labels; "
            "add people, or split with --by image"
        )
    subjects = [item.subject for item, _ in usable]
    training_set = TrainingSet(
        [view for _, view in usable],
        np.array([labels.index(item.label) for item, _ in usable]),
        labels,
        np.array(subjects) if all(subjects) else None,
        np.arange(len(usable)),
    )
    return importlib.import_module(f"{__name__}.{method}").fit(training_set, settings)
