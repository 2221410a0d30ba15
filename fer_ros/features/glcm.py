"""Haralick's texture features, from a grey-level co-occurrence matrix."""

from __future__ import annotations

import numpy as np
from skimage.feature import graycomatrix, graycoprops

# scikit-image calls the inverse difference moment homogeneity.
PROPERTIES = ("ASM", "homogeneity", "contrast", "correlation")


def texture_features(grey: np.ndarray, levels: int, distance: int, angle: float) -> list[float]:
    """The four PROPERTIES, of the pairs of pixels `distance` apart in the direction `angle`."""
    quantised = (grey // (256 // levels)).astype(np.uint8)
    matrix = graycomatrix(quantised, [distance], [angle], levels, symmetric=True)
    return [graycoprops(matrix, name).item() for name in PROPERTIES]
