"""What is exported about a face only on request: it is large, or takes time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.shape import align
from fer_ros.methods import model_file, model_path
from fer_ros.observation import Face
from fer_ros.recordings.replay import Moment
from fer_ros.settings import Settings


class Extra(Protocol):
    """More values about a face, which `of` gives as an array."""

    key: str  # in JSON
    columns: Sequence[str]  # in CSV, for the flattened array

    def of(self, moment: Moment, face: Face) -> np.ndarray: ...


class Landmarks:
    """68 x 2 pixels, in dlib's order."""

    key = "landmarks"
    columns: Sequence[str] = [f"{axis}_{number}" for number in range(68) for axis in "xy"]

    def of(self, moment: Moment, face: Face) -> np.ndarray:
        return face.landmarks.round(2)


class ShapeTextureFeatures:
    """What the embedded `shape_texture` classifies, whichever method names the expression."""

    key = "features"

    def __init__(self) -> None:
        from fer_ros.features.glcm import PROPERTIES
        from fer_ros.methods import shape_texture

        settings = Settings(method="shape_texture")
        path = model_path(settings)
        assert path is not None
        model, _ = model_file.read(path)
        self._aams = shape_texture.Predictor(model, settings).aams
        self._detail = model.arrays["detail"].item()
        columns = []
        for region, aam in self._aams.items():
            columns += [f"{region}_shape_{mode + 1}" for mode in range(len(aam.deviations))]
            columns += [f"{region}_{texture.lower()}" for texture in PROPERTIES]
        self.columns: Sequence[str] = columns

    def of(self, moment: Moment, face: Face) -> np.ndarray:
        from fer_ros.methods import shape_texture

        assert moment.image is not None
        landmarks = face.landmarks @ np.array([1, 1j])
        # The method reads nothing of a fit but its landmarks and the box that follows from them.
        fit = FaceFit(np.empty(0), 0.0, landmarks, align(landmarks), 0.0, np.empty(0))
        prepared = shape_texture.prepare(moment.image, fit, self._detail)
        return shape_texture.features(self._aams, prepared).astype(float).round(4)
