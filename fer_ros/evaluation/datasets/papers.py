"""The two papers' tables, with our figures beside theirs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from fer_ros.evaluation.datasets.protocols import CrossValidation, Score, headline
from fer_ros.evaluation.metrics import Confusion, confusion_table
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


LABEL_SCORES = ("sensitivity", "specificity", "one_against_rest")
TABLES = ("scores", "labels", "confusion")

Tables = dict[str, list[dict[str, Any]]]  # rows, by the names in TABLES


def _keep(tables: Tables, trial: dict[str, Any], score: Score, paper: dict[str, float]) -> None:
    """Add a trial's rows. Shares are from 0 to 1."""
    confusion, (low, high) = score.confusion, score.interval
    ours = {"accuracy": confusion.accuracy, "low": low, "high": high}
    ours |= {"one_against_rest": confusion.one_against_rest.mean(), "ms": 1000 * score.seconds}
    tables["scores"].append(trial | ours | paper)
    columns = {name: getattr(confusion, name) for name in LABEL_SCORES}
    for index, label in enumerate(confusion.labels):
        scores = {name: column[index] for name, column in columns.items()}
        tables["labels"].append(trial | {"label": label} | scores)
        for said, count in zip(confusion.answers, confusion.counts[index], strict=True):
            tables["confusion"].append(trial | {"truth": label, "said": said, "pictures": count})


def pattern_averaging(
    examples: Sequence[Example], splits: Sequence[CrossValidation], tables: Tables
) -> Iterator[str]:
    """Paragraphs for a terminal, as the trials finish. Their figures are added to `tables`."""
    ours = [f"by {split.by}" for split in splits]
    rows = [["block", "level", "side", *ours, "ms", "paper: JAFFE", "CK", "MMI", "ms"]]
    for block, level in BLOCKS_AND_LEVELS:
        side = averaged_side(CROP_SIDE, block, level)
        paper, cells = {}, ["-"] * 4
        if side in PATTERN_AVERAGING:
            jaffe, ck, mmi, ms = PATTERN_AVERAGING[side]
            paper = {"paper_jaffe": jaffe / 100, "paper_ck": ck / 100, "paper_mmi": mmi / 100}
            paper["paper_ms"] = ms
            cells = [f"{jaffe:.2f}", f"{ck:.2f}", f"{mmi:.2f}", str(ms)]
        row, seconds = [f"{block}x{block}", str(level), str(side)], []
        for split in splits:
            score = split.run("pattern_svm", examples, TrainingSettings(block, level))
            trial = {"block": block, "level": level, "side": side, "split": split.by}
            _keep(tables, trial, score, paper)
            row.append(percent(score.confusion.accuracy, 2))
            seconds.append(score.seconds)
            yield f"{block}x{block} blocks, level {level}, {side}x{side}: {headline(score)}"
            yield confusion_table(score.confusion)
        rows.append([*row, f"{1000 * seconds[0]:.2f}", *cells])
    yield "Percent of pictures labelled right, and time for one face's features and prediction:"
    yield table(rows)


def shape_texture(
    examples: Sequence[Example],
    splits: Sequence[CrossValidation],
    modes: Sequence[int],
    tables: Tables,
) -> Iterator[str]:
    """Likewise. The first count of `modes` gets the paper's full table."""
    rows = [["shape modes", "features", "split", "labelled right", "one against rest", "ms"]]
    for count, split in product(modes, splits):
        score = split.run("shape_texture", examples, TrainingSettings(shape_modes=count))
        confusion, features = score.confusion, 3 * (count + 4)
        _keep(tables, {"shape_modes": count, "features": features, "split": split.by}, score, {})
        shares = percent(confusion.accuracy), percent(confusion.one_against_rest.mean())
        ms = f"{1000 * score.seconds:.1f}"
        rows.append([str(count), str(features), f"by {split.by}", *shares, ms])
        if count == modes[0]:
            yield f"{count} shape modes: {headline(score)}"
            yield _beside_the_paper(confusion)
            yield confusion_table(confusion)
    for row in tables["labels"]:
        for name, share in zip(LABEL_SCORES, SHAPE_TEXTURE[row["label"]], strict=True):
            row[f"paper_{name}"] = share / 100
    yield table(rows)


def _beside_the_paper(confusion: Confusion) -> str:
    ours = np.array([getattr(confusion, name) for name in LABEL_SCORES])
    rows = [["ours (the paper's)", "sensitivity", "specificity", "one against rest"]]
    for label, line in zip([*confusion.labels, "mean"], [*ours.T, ours.mean(1)], strict=True):
        pairs = zip(line, SHAPE_TEXTURE[label], strict=True)
        rows.append([label, *(f"{percent(share)} ({paper})" for share, paper in pairs)])
    return table(rows)
