"""How well teaching does on frames that it did not learn from."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from fer_ros.evaluation.metrics import Confusion
from fer_ros.labels import LABELS
from fer_ros.methods import from_model
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings
from fer_ros.tables.markdown import percent, table
from fer_ros.teaching.adapt import adapt
from fer_ros.teaching.takes import Take, labelled_views

MIN_HALVED = 6  # views of a lone take that can be split in two
MAX_SCORED = 40  # views of each label
CONFUSED = 0.15
PLAINLY = 0.7  # the share of a label's frames from which they are said to look like another
BROAD_SMILE = 0.95  # a resting face that merely reads as happy is not so sure
TOLERANCE = 0.05  # of mean recall; a few frames either way are chance
USELESS = 0.3  # a mean recall under this is no gain, however the untaught model did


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
        (take.label, classifier.labels[classifier.probabilities(image, [fit]).argmax()])
        for take in takes
        for image, fit in take.views[:: math.ceil(len(take.views) / MAX_SCORED)]
    ]
    truth, said = zip(*pairs, strict=True)
    return Confusion.of(truth, said, [*dict.fromkeys(truth)])


def mislabellings(start: Model, takes: Sequence[Take], settings: Settings) -> list[str]:
    """Signs that pictures are under the wrong labels, which no held-out score can show.

    A resting face that reads as sad is what teaching is for, so one misreading is no such sign.
    """
    seen = confusion_on(start, takes, settings)
    shares = seen.counts / seen.counts.sum(1, keepdims=True)
    read_as = {
        seen.labels[row]: seen.answers[column] for row, column in np.argwhere(shares >= PLAINLY)
    }
    signs = []
    for label, other in read_as.items():
        views = [view for take in takes if take.label == label for view in take.views]
        if label < other and read_as.get(other) == label:
            signs.append(f"{label} and {other} seem to be swapped: each looks like the other")
        elif label in LABELS and label != other == "happy" and read_as.get("happy") != label:
            chances = from_model(start, settings).probabilities
            sure = [chances(image, [fit]).max() for image, fit in views[:MAX_SCORED]]
            if np.median(sure) >= BROAD_SMILE:
                signs.append(f"{label} shows a broad smile, so smiles would no longer be found")
    return signs


def assess(start: Model, takes: Sequence[Take], settings: Settings) -> tuple[str, list[str]]:
    """A report on teaching `start` these takes, and any reasons why that makes it worse."""
    harms = mislabellings(start, takes, settings)
    learned, held, what = hold_out(takes)
    if not held:
        return "There is one picture of each label, so none was left to score the model on.", harms
    before = confusion_on(start, held, settings)
    after = confusion_on(adapt(start, labelled_views(learned), settings), held, settings)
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
    if after.mean_recall < max(before.mean_recall - TOLERANCE, USELESS):
        harms.append(
            f"the taught model gets {percent(after.mean_recall)}% of the held-out frames right, "
            f"and the untaught one {percent(before.mean_recall)}%: were the prompts followed?"
        )
    report = "\n".join(
        [
            f"Held out: {what}.",
            table([["label", "frames", "% right before", "after"], *rows]),
            f"Mean recall {percent(after.mean_recall)}%, from {percent(before.mean_recall)}%.",
            *(confusions or [f"No label is taken for another in {CONFUSED:.0%} of its frames."]),
        ]
    )
    return report, harms
