"""Haralick's texture features, from a grey-level co-occurrence matrix."""

from __future__ import annotations

import numpy as np
from skimage.feature import graycomatrix, graycoprops

# scikit-image calls the inverse difference moment homogeneity.
PROPERTIES = ("ASM", "homogeneity", "contrast", "correlation")


def texture_features(grey: np.ndarray, levels: int, distance: int) -> list[float]:
    """The four PROPERTIES, of the pairs of pixels `distance` apart, one above the other."""
    quantised = (grey // (256 // levels)).astype(np.uint8)
    matrix = graycomatrix(quantised, [distance], [np.pi / 2], levels, symmetric=True)
    return [graycoprops(matrix, name).item() for name in PROPERTIES]
