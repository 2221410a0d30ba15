"""Scores as text for a terminal."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from fer_ros.evaluation.metrics import Confusion, confusion_table
from fer_ros.tables.markdown import percent, table

PLAIN_ENDINGS = ("kappa", "seconds", "_s", "minute")  # metrics that are not shares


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
