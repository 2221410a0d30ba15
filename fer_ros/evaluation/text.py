"""Scores as text for a terminal. The tables are also valid Markdown."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from fer_ros.evaluation.metrics import Confusion
from fer_ros.evaluation.protocols import Score


def percent(share: float, digits: int = 1) -> str:
    return "-" if math.isnan(share) else f"{100 * share:.{digits}f}"


def table(rows: Iterable[Sequence[object]]) -> str:
    """The first row is the heading."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(
        "| " + " | ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]) + " |"
        for first, *others in cells
    )


def confusion_table(confusion: Confusion, digits: int = 0) -> str:
    rows = zip(confusion.labels, confusion.counts, strict=True)
    body = [[label, *(f"{count:.{digits}f}" for count in counts)] for label, counts in rows]
    return table([["true \\ said", *confusion.answers], *body])


def headline(score: Score) -> str:
    confusion, (low, high) = score.confusion, score.interval
    return (
        f"{len(score.examples)} pictures, {score.protocol}\n"
        f"Accuracy {percent(confusion.accuracy)}% (95% interval {percent(low)} to {percent(high)}), "
        f"mean recall {percent(confusion.mean_recall)}%"
    )


def full(score: Score) -> str:
    confusion = score.confusion
    columns = confusion.sensitivity, confusion.specificity, confusion.one_against_rest
    classes = [
        [label, *map(percent, row)] for label, *row in zip(confusion.labels, *columns, strict=True)
    ]
    heading = ["label", "sensitivity", "specificity", "one against rest"]
    mean = ["mean", *(percent(column.mean()) for column in columns)]
    return "\n\n".join(
        [headline(score), confusion_table(confusion), table([heading, *classes, mean])]
    )
