"""Scores and measures as people read them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

PLAIN_ENDINGS = ("kappa", "seconds", "_s", "minute")  # scores that are not shares


def metric_name(name: str) -> str:
    return re.sub(r" s$", " (s)", name.replace("_", " "))


def number(value: float, is_share: bool = False, signed: bool = False) -> str:
    """A share is in percent, and a difference of shares in percentage points."""
    if isinstance(value, int):
        return str(value)
    if math.isnan(value):
        return "-"
    value, digits = (100 * value, 1) if is_share else (value, 3 if signed else 2)
    # Adding zero takes the minus sign off a value that rounds to nothing.
    text = f"{round(value, digits) + 0.0:{'+' if signed else ''}.{digits}f}"
    return f"{text}%" if is_share else text


def interval(low: float, high: float, is_share: bool = False, signed: bool = False) -> str:
    """In brackets, after a space; empty if there is none."""
    if math.isnan(low):
        return ""
    return f" ({number(low, is_share, signed)} to {number(high, is_share, signed)})"


def figure_parts(name: str, scores: Mapping[str, Any], signed: bool = False) -> tuple[str, str]:
    """One of `scores["metrics"]`, and its interval from `scores["intervals"]`."""
    is_share = not name.endswith(PLAIN_ENDINGS)
    low, high = scores["intervals"].get(name, (math.nan, math.nan))
    return number(scores["metrics"][name], is_share, signed), interval(low, high, is_share, signed)


def figure(name: str, scores: Mapping[str, Any], signed: bool = False) -> str:
    """The same as one text."""
    return "".join(figure_parts(name, scores, signed))
