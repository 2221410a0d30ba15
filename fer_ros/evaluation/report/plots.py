"""Curves as SVG paths. A value takes one unit of width, and the plot is HEIGHT units high."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

HEIGHT = 100
LEAST_REACH = 0.05  # so that a plot does not make much of nothing

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "neutral": "#56b4e9",
    "happy": "#f0e442",
    "sad": "#0072b2",
    "angry": "#d55e00",
    "surprised": "#e69f00",
    "disgusted": "#009e73",
    "scared": "#cc79a7",
    "unknown": "#b5b5b5",
    "nobody": "#6b6b6b",
    "no_camera": "#111111",
}
SPARE_COLOURS = ("#7b3294", "#8c510a", "#a6d96a", "#f4a582", "#35978f")
LINE_COLOURS = ("#1f83c4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#8a8a8a")


def colours_of(words: Iterable[str]) -> dict[str, str]:
    """A colour for each word: ours in their order, and then the others."""
    present = {*words}
    colours = {word: colour for word, colour in COLOURS.items() if word in present}
    for index, word in enumerate(sorted(present - {*COLOURS})):
        colours[word] = SPARE_COLOURS[index % len(SPARE_COLOURS)]
    return colours


def area(values: Sequence[float] | np.ndarray) -> str:
    """Steps from 0 up to each value, of at most 1. NaN leaves a gap."""
    heights = (HEIGHT * (1 - np.nan_to_num(values))).round().astype(int).tolist()
    steps = "".join(f"V{height}h{len([*same])}" for height, same in groupby(heights))
    return f"M0 {HEIGHT}{steps}V{HEIGHT}z"


def stack(curves: Mapping[str, Sequence[float]]) -> list[tuple[str, str]]:
    """Each label of the curves `p_LABEL` with its area, in the order in which to paint them."""
    names = [name for name in curves if name.startswith("p_")]
    tops = np.cumsum([curves[name] for name in names], 0)
    return [(name[2:], area(top)) for name, top in zip(names, tops, strict=True)][::-1]


def reach(rows: Mapping[str, Mapping[str, float]], measures: Iterable[str]) -> float:
    """How far from 0 a plot of these measures' differences must go."""
    values = [rows[name][column] for name in measures for column in ("difference", "low", "high")]
    return max(LEAST_REACH, *np.abs(np.nan_to_num(values)))


def across(value: float, limit: float) -> str:
    """Its place in such a plot."""
    return f"{50 + 50 * value / limit:.1f}%"


def _pieces(xs: Sequence[float], *columns: Sequence[float]) -> list[list[tuple[float, ...]]]:
    """The unbroken runs of points."""
    points = zip(xs, *columns, strict=True)
    runs = groupby(points, lambda point: not math.isnan(sum(point)))
    return [[*run] for is_drawn, run in runs if is_drawn]


def _through(points: Iterable[Sequence[float]], limits: tuple[float, float]) -> str:
    bottom, top = limits
    return "M" + " ".join(f"{x:.3f},{HEIGHT * (top - y) / (top - bottom):.1f}" for x, y in points)


def line(xs: Sequence[float], ys: Sequence[float], limits: tuple[float, float]) -> str:
    """Here the width is in the unit of `xs`. `limits` are the values at the bottom and the top."""
    return "".join(_through(piece, limits) for piece in _pieces(xs, ys))


def band(
    xs: Sequence[float], lows: Sequence[float], highs: Sequence[float], limits: tuple[float, float]
) -> str:
    """Likewise, the area between two lines."""
    outlines = (
        [*((x, low) for x, low, _ in piece), *((x, high) for x, _, high in reversed(piece))]
        for piece in _pieces(xs, lows, highs)
    )
    return "".join(f"{_through(outline, limits)}z" for outline in outlines)
