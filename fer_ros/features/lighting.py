"""Takes the lighting out of a pattern, so that distances between patterns are about the face."""

from __future__ import annotations

import cv2
import numpy as np

MIN_SIDE = 8  # a smaller pattern has no detail to tell from its lighting


def level_lighting(pattern: np.ndarray, reach: float) -> np.ndarray:
    """A flat vector of unit length. `reach` is the neighbourhood's width, in pattern sides."""
    if len(pattern) >= MIN_SIDE:
        window = (max(3, 2 * int(reach * len(pattern) / 2) + 1),) * 2
        pattern = pattern - cv2.blur(cv2.blur(pattern, window), window)
        energy = cv2.blur(cv2.blur(pattern * pattern, window), window)
        # The mean keeps a smooth cheek's noise from being raised to the contrast of an eye.
        pattern = pattern / np.sqrt(energy + 0.3 * energy.mean() + 1e-3)
        # So that a faint fold counts nearly as much as a dark brow.
        pattern = np.copysign(np.sqrt(np.abs(pattern)), pattern)
    flat = (pattern - pattern.mean()).ravel()
    return flat / (np.linalg.norm(flat) + 1e-6)
