"""Runs one function on many recordings, in several processes."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tqdm import tqdm

Result = TypeVar("Result")


def in_workers(
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], jobs: int
) -> list[Result]:
    """Its result for each tuple of arguments. A killed worker leaves no temporary file behind."""
    from joblib import Parallel, delayed

    with tempfile.TemporaryDirectory() as scratch:
        calls = [delayed(_with_scratch)(scratch, function, task) for task in tasks]
        hidden = True if len(tasks) == 1 else None
        return Parallel(min(jobs, len(tasks)))(tqdm(calls, "Inputs", leave=False, disable=hidden))


def _with_scratch(scratch: str, function: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    before, tempfile.tempdir = tempfile.tempdir, scratch
    try:
        return function(*task)
    finally:
        tempfile.tempdir = before
