"""The adaptive median filter: removes impulse noise and leaves other pixels as they are."""

from __future__ import annotations

import cv2
import numpy as np


def adaptive_median(grey: np.ndarray, max_window: int = 7) -> np.ndarray:
    """Each pixel's window grows until its median is not one of its extremes.

    The pixel is then kept, unless it is an extreme itself and gives way to that median. Where even
    the largest window has no such median, its median is taken.
    """
    result = grey.copy()
    growing = np.ones(grey.shape, bool)
    for window in range(3, max_window + 1, 2):
        square = np.ones((window, window), np.uint8)
        low, high = cv2.erode(grey, square), cv2.dilate(grey, square)
        median = cv2.medianBlur(grey, window)
        settled = growing & (low < median) & (median < high)
        np.copyto(result, median, where=settled & ((grey == low) | (grey == high)))
        growing &= ~settled
        if not growing.any():
            return result
    np.copyto(result, median, where=growing)
    return result
