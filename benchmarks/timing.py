"""CPU time for each frame of a stream. The peers' environments import this too."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np

RATE = 30
WARM_UP = 5

Step = Callable[[np.ndarray, int], int]  # a BGR frame and its stamp, to the number of faces


def time_stream(step: Step, frames: Sequence[np.ndarray], count: int) -> list[tuple[float, int]]:
    """Milliseconds and faces. The clip plays forth and back, so that it has no cut."""
    results = []
    for index, frame in zip(range(WARM_UP + count), cycle([*frames, *frames[::-1]])):
        started = time.process_time()
        faces = step(frame, index * 10**9 // RATE)
        results.append((1000 * (time.process_time() - started), faces))
    return results[WARM_UP:]
