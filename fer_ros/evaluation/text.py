"""Scores as text for a terminal. The tables are also valid Markdown."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fer_ros.evaluation.metrics import Confusion
from fer_ros.evaluation.protocols import Score

PLAIN_ENDINGS = ("kappa", "seconds", "_s", "minute")  # metrics that are not shares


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


def confusion_table(confusion: Confusion) -> str:
    rows = zip(confusion.labels, confusion.counts, strict=True)
    body = [[label, *(f"{count:.0f}" for count in counts)] for label, counts in rows]
    return table([["true \\ said", *confusion.answers], *body])


def headline(score: Score) -> str:
    confusion, (low, high) = score.confusion, score.interval
    return (
        f"{len(score.examples)} pictures, {score.protocol}\n"
        f"Accuracy {percent(confusion.accuracy)}% "
        f"(95% interval {percent(low)} to {percent(high)}), "
        f"mean recall {percent(confusion.mean_recall)}%"
    )


def metric_name(name: str) -> str:
    return re.sub(r" s$", " (s)", name.replace("_", " "))


def figure(name: str, scores: Mapping[str, Any]) -> str:
    """One of `scores["metrics"]`, with its interval if it has one."""

    def show(value: float) -> str:
        if isinstance(value, int) or math.isnan(value):
            return str(value).replace("nan", "-")
        return f"{value:.2f}" if name.endswith(PLAIN_ENDINGS) else f"{percent(value)}%"

    interval = scores["intervals"].get(name)
    bounds = f" ({show(interval[0])} to {show(interval[1])})" if interval else ""
    return show(scores["metrics"][name]) + bounds


def summary(results: Mapping[str, Any]) -> str:
    variants, paragraphs = results["variants"], []
    for variant in variants:
        labels, answers, counts = variant["confusion"].values()
        heading = ["label", "precision", "sensitivity", "specificity", "one against rest"]
        classes = [
            [label, *map(percent, row.values())] for label, row in variant["classes"].items()
        ]
        paragraphs += [
            f"\n{variant['name']}: {variant['protocol']}",
            confusion_table(Confusion(labels, answers, np.array(counts))),
            table([heading, *classes]),
        ]
        if len(lines := variant.get("participants", [])) > 1:
            shown = "frames", "accuracy", "kappa"
            rows = [
                [li["participant"], li["condition"], *(figure(n, li) for n in shown)]
                for li in lines
            ]
            paragraphs.append(table([["participant", "condition", *shown], *rows]))
    heading = ["(95% interval)" if variants[0]["intervals"] else "", *(v["name"] for v in variants)]
    rows = [[metric_name(n), *(figure(n, v) for v in variants)] for n in variants[0]["metrics"]]
    return "\n\n".join([*paragraphs, table([heading, *rows])])
