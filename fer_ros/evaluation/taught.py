"""How well teaching does on frames that it did not learn from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fer_ros.evaluation.metrics import Confusion
from fer_ros.evaluation.text import percent, table
from fer_ros.methods import from_model
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings
from fer_ros.teaching.adapt import adapt
from fer_ros.teaching.takes import Take, lessons

MIN_HALVED = 6  # views of a lone take that can be split in two
MAX_SCORED = 40  # views of each label
CONFUSED = 0.15


def hold_out(takes: Sequence[Take]) -> tuple[list[Take], list[Take], str]:
    """Takes to learn from, takes to score on, and the latter in words."""
    learned, held, halved = [], [], False
    for label in dict.fromkeys(take.label for take in takes):
        *earlier, last = (take for take in takes if take.label == label)
        if not earlier and len(last.views) >= MIN_HALVED:
            middle, halved = len(last.views) // 2, True
            earlier, last = [Take(label, last.views[:middle])], Take(label, last.views[middle:])
        learned += earlier or [last]
        held += [last] if earlier else []
    what = "the second half of a lone take, which flatters" if halved else "each label's last take"
    return learned, held, what


def confusion_on(model: Model, takes: Sequence[Take], settings: Settings) -> Confusion:
    classifier = from_model(model, settings)
    pairs = [
        (take.label, classifier.labels[classifier.probabilities(image, [reading]).argmax()])
        for take in takes
        for image, reading in take.views[:: -(-len(take.views) // MAX_SCORED)]
    ]
    truth, said = zip(*pairs, strict=True)
    return Confusion.of(truth, said, [*dict.fromkeys(truth)])


def held_out_report(start: Model, takes: Sequence[Take], settings: Settings) -> str:
    learned, held, what = hold_out(takes)
    if not held:
        return "There is one picture of each label, so none was left to score the model on."
    before = confusion_on(start, held, settings)
    after = confusion_on(adapt(start, lessons(learned), settings), held, settings)
    shares = after.counts / after.counts.sum(1, keepdims=True)
    rows = zip(
        after.labels,
        after.counts.sum(1),
        map(percent, before.sensitivity),
        map(percent, after.sensitivity),
        strict=True,
    )
    confusions = [
        f"It takes {after.labels[row]} for {after.answers[column]} in {shares[row, column]:.0%}."
        for row, column in np.argwhere(shares >= CONFUSED)
        if row != column
    ]
    return "\n".join(
        [
            f"Held out: {what}.",
            table([["label", "frames", "% right before", "after"], *rows]),
            f"Mean recall {percent(after.mean_recall)}%, from {percent(before.mean_recall)}%.",
            *(confusions or [f"No label is taken for another in {CONFUSED:.0%} of its frames."]),
        ]
    )
