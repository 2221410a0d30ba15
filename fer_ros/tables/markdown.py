"""Tables for a terminal, which are also valid Markdown."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence


def percent(share: float, digits: int = 1) -> str:
    """A share of 1 as a number of percent, or a dash for NaN."""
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
