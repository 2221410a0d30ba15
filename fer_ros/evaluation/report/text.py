"""Scores as text for a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from fer_ros.evaluation.metrics import Confusion, confusion_table
from fer_ros.evaluation.report.numbers import figure, metric_name
from fer_ros.tables.markdown import percent, table


def summary(results: Mapping[str, Any]) -> str:
    """Of what `summary.py` gives. The main table comes last, where a terminal leaves it."""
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
    paragraphs.append(table([heading, *rows]))
    if compared := [variant for variant in variants if variant["difference"]]:
        heading = [f"difference from {variants[0]['name']}", *(v["name"] for v in compared)]
        rows = [
            [metric_name(name), *(figure(name, v["difference"], signed=True) for v in compared)]
            for name in compared[0]["difference"]["metrics"]
        ]
        paragraphs.append(table([heading, *rows]))
    return "\n\n".join(paragraphs)
