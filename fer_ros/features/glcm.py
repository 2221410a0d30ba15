"""Haralick's texture features, from a grey-level co-occurrence matrix."""

from __future__ import annotations

import numpy as np
from skimage import feature

# Ubuntu 22.04's scikit-image has only the older spelling.
_SPELLING = "gray" if hasattr(feature, "graycomatrix") else "grey"
graycomatrix, graycoprops = (getattr(feature, f"{_SPELLING}co{end}") for end in ("matrix", "props"))

# scikit-image calls the inverse difference moment homogeneity.
PROPERTIES = ("ASM", "homogeneity", "contrast", "correlation")


def texture_features(grey: np.ndarray, levels: int, distance: int, angle: float) -> list[float]:
    """The four PROPERTIES, of the pairs of pixels `distance` apart in the direction `angle`."""
    quantised = (grey // (256 // levels)).astype(np.uint8)
    matrix = graycomatrix(quantised, [distance], [angle], levels, symmetric=True)
    return [graycoprops(matrix, name).item() for name in PROPERTIES]
