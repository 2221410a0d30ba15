"""What `fer teach` adds to any method: a correction that only faces like the taught ones get."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import FaceFit
from fer_ros.features.lighting import level_lighting

ZOOM, DROP = 0.85, 0.04  # of the face network's crop: no hair or background
SIDE = 24
LIGHTING_REACH = 0.2
WIDTH = 0.3  # the likeness falls to 1 / e when the cosine between two keys falls by this much
NEW_LABEL_DOUBT = 1.0  # a label that the method lacks starts this far below its mean logit


def pattern_of(image: np.ndarray, fit: FaceFit) -> np.ndarray:
    """Cut anew: the network's own crop may be too far off to compare pixel by pixel."""
    centre, axis = fit.crop_box
    crop = cut(image, CropBox(centre + 1j * DROP * axis, ZOOM * axis), SIDE)
    return level_lighting(crop.astype(np.float32), LIGHTING_REACH)


def keys(patterns: Sequence[np.ndarray], mean: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Faces x components, of unit length: how each differs from the mean of strangers."""
    points = (np.array(patterns) - mean) @ basis
    return points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-6)


def likeness(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each of N unit vectors to each of M others: N x M, from 0 to 1."""
    return np.exp((some @ others.T - 1) / WIDTH)


def widen(logits: np.ndarray, count: int, doubt: float = NEW_LABEL_DOUBT) -> np.ndarray:
    """With columns for new labels, up to `count`."""
    if logits.shape[1] == count:
        return logits
    new = np.repeat(logits.mean(1, keepdims=True) - doubt, count - logits.shape[1], axis=1)
    return np.hstack([logits, new])


class Remembering:
    def __init__(
        self,
        method: Callable[[np.ndarray, Sequence[FaceFit]], np.ndarray],
        arrays: Mapping[str, np.ndarray],
    ) -> None:
        self._method = method
        self._mean, self._basis, self._keys, self._values = (
            arrays[f"memory_{name}"].astype(np.float32)
            for name in ("mean", "basis", "keys", "values")
        )

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        patterns = [pattern_of(image, fit) for fit in fits]
        correction = likeness(keys(patterns, self._mean, self._basis), self._keys) @ self._values
        return widen(self._method(image, fits), correction.shape[1]) + correction
