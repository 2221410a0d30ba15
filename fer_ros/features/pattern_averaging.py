"""Pattern averaging: each block of a picture is replaced by its mean."""

from __future__ import annotations

import cv2
import numpy as np


def average_blocks(picture: np.ndarray, block: int, side: int) -> np.ndarray:
    """The means of the first side x side blocks of a grey picture, in the picture's type."""
    covered = picture[: side * block, : side * block]
    return cv2.resize(covered, (side, side), interpolation=cv2.INTER_AREA)


def averaged_side(side: int, block: int, level: int) -> int:
    """The sizes of Gopalan and Bellamkonda's Table 1, which drops even a whole last row."""
    for _ in range(level):
        side = (side - 1) // block
    return side


def pattern_average(picture: np.ndarray, block: int, level: int) -> np.ndarray:
    """Average a square picture's blocks `level` times over, in float32."""
    pattern = picture.astype(np.float32)
    for _ in range(level):
        pattern = average_blocks(pattern, block, averaged_side(len(pattern), block, 1))
    return pattern
