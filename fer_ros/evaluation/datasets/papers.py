"""The two papers' tables, with our figures beside theirs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from fer_ros.evaluation.datasets.protocols import CrossValidation, headline
from fer_ros.evaluation.metrics import confusion_table
from fer_ros.features.pattern_averaging import averaged_side
from fer_ros.methods.pattern_svm import CROP_SIDE
from fer_ros.settings import TrainingSettings
from fer_ros.tables.markdown import percent, table
from fer_ros.training.examples import Example

BLOCKS_AND_LEVELS = [*product((2, 3, 4), (1, 2, 3))]
# Gopalan and Bellamkonda, by side: percent right on JAFFE, CK and MMI, and milliseconds an image.
PATTERN_AVERAGING = {
    21: (82.83, 85.50, 89.66, 33),
    24: (83.16, 86.00, 90.16, 26),
    49: (86.17, 88.50, 93.50, 104),
    66: (88.67, 92.34, 94.33, 574),
    99: (90.17, 93.34, 96.16, 584),
}
# Suneetha, in percent: sensitivity, specificity and one-against-rest accuracy on JAFFE.
SHAPE_TEXTURE = {
    "neutral": (96, 94, 96),
    "happy": (95, 94, 97),
    "sad": (98, 93, 98),
    "angry": (89, 88, 91),
    "surprised": (98, 95, 95),
    "disgusted": (87, 86, 93),
    "scared": (89, 89, 95),
    "mean": (93, 91, 95),
}


def pattern_averaging(
    examples: Sequence[Example], splits: Sequence[CrossValidation]
) -> Iterator[str]:
    ours = [f"by {split.by}" for split in splits]
    rows = [["block", "level", "side", *ours, "ms", "paper: JAFFE", "CK", "MMI", "ms"]]
    for block, level in BLOCKS_AND_LEVELS:
        side = averaged_side(CROP_SIDE, block, level)
        scores = [
            split.run("pattern_svm", examples, TrainingSettings(block, level)) for split in splits
        ]
        for score in scores:
            yield f"{block}x{block} blocks, level {level}, {side}x{side}: {headline(score)}"
            yield confusion_table(score.confusion)
        paper = PATTERN_AVERAGING.get(side)
        rows.append(
            [
                *(f"{block}x{block}", str(level), str(side)),
                *(percent(score.confusion.accuracy, 2) for score in scores),
                f"{1000 * scores[0].seconds:.2f}",
                *([*(f"{share:.2f}" for share in paper[:3]), str(paper[3])] if paper else "----"),
            ]
        )
    yield "Percent of pictures labelled right, and time for one face's features and prediction:"
    yield table(rows)


def shape_texture(
    examples: Sequence[Example], splits: Sequence[CrossValidation], modes: Sequence[int]
) -> Iterator[str]:
    rows = [["shape modes", "features", "split", "labelled right", "one against rest", "ms"]]
    for count, split in product(modes, splits):
        score = split.run("shape_texture", examples, TrainingSettings(shape_modes=count))
        confusion = score.confusion
        shares = percent(confusion.accuracy), percent(confusion.one_against_rest.mean())
        rows.append(
            [
                str(count),
                str(3 * (count + 4)),
                f"by {split.by}",
                *shares,
                f"{1000 * score.seconds:.1f}",
            ]
        )
        if count == modes[0]:
            ours = np.array(
                [confusion.sensitivity, confusion.specificity, confusion.one_against_rest]
            )
            lines = zip([*confusion.labels, "mean"], [*ours.T, ours.mean(1)], strict=True)
            body = [
                [
                    label,
                    *(
                        f"{percent(a)} ({b})"
                        for a, b in zip(line, SHAPE_TEXTURE[label], strict=True)
                    ),
                ]
                for label, line in lines
            ]
            yield f"{count} shape modes: {headline(score)}"
            yield table(
                [["ours (the paper's)", "sensitivity", "specificity", "one against rest"], *body]
            )
            yield confusion_table(confusion)
    yield table(rows)
