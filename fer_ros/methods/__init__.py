"""The ways of naming an expression, behind one interface."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.face_network import CROP_SIDE, FEATURE_COUNT, FaceFit
from fer_ros.faces.network import WEIGHTS, resolve_runtime
from fer_ros.faces.shape import MEAN_FACE
from fer_ros.installing import pip_command
from fer_ros.labels import LABELS
from fer_ros.methods import cnn, imported, model_file
from fer_ros.methods.memory import Remembering
from fer_ros.methods.model_file import IMPORTED, Model
from fer_ros.settings import Settings


class Predictor(Protocol):
    """Each method's module has a class of this name, made from a Model and the Settings."""

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        """Faces x labels."""


@dataclass(frozen=True)
class Classifier:
    """A model that is ready to run. One that `wants_colour` does worse on a grey image."""

    predictor: Predictor
    labels: tuple[str, ...]
    name: str
    digest: str
    wants_colour: bool = False

    def probabilities(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        """Faces x labels, for faces of this grey or BGR image."""
        logits = self.predictor.logits(image, fits)
        odds = np.exp(logits - logits.max(1, keepdims=True), dtype=float)
        return odds / odds.sum(1, keepdims=True)


def from_model(model: Model, settings: Settings, name: str = "", digest: str = "") -> Classifier:
    """The classifier of a model that is already in memory."""
    method = importlib.import_module(f"{__name__}.{model.method}")
    if any(name.startswith("memory_") for name in model.arrays):
        untaught = replace(model, labels=model.labels[: int(model.arrays["method_labels"])])
        predictor = Remembering(method.Predictor(untaught, settings).logits, model.arrays)
    else:
        predictor = method.Predictor(model, settings)
    return Classifier(
        predictor, model.labels, name or model.method, digest, imported.wants_colour(model)
    )


def model_path(settings: Settings) -> Path | None:
    """None for the embedded `cnn`, which is part of the face network."""
    if settings.model:
        return Path(settings.model).expanduser()
    return None if settings.method == "cnn" else WEIGHTS / f"{settings.method}.fer"


def trained_on(settings: Settings) -> set[int]:
    """The checksums of the pictures that a user's model file learned from."""
    if not settings.model:
        return set()
    model, _ = model_file.read(Path(settings.model).expanduser())
    return {*map(int, model.arrays.get("trained_on", []))}


def wants_colour(settings: Settings) -> bool:
    """`Classifier.wants_colour` without loading the classifier, and cheap enough for each frame."""
    if not settings.model:
        return False
    path = Path(settings.model).expanduser()
    try:
        return _file_wants_colour(path, path.stat().st_mtime_ns)
    # The file has gone since it was loaded. Colour suits every model.
    except (OSError, ValueError):
        return True


@functools.lru_cache(maxsize=8)
def _file_wants_colour(path: Path, modified_ns: int) -> bool:
    return imported.wants_colour(model_file.read(path)[0])


def load_classifier(settings: Settings) -> Classifier:
    """The classifier of `model`, or else the embedded one of `method`. Raises ValueError."""
    if (path := model_path(settings)) is None:
        digest = model_file.digest(cnn.embedded_network())
        return Classifier(cnn.Embedded(settings), LABELS, "cnn", digest)
    model, digest = model_file.read(path)
    name = f"{model.method} from {path}" if settings.model else model.method
    try:
        classifier = from_model(model, settings, name, digest)
        _try_out(classifier)
    # Arrays that are missing or do not fit fail in as many ways as NumPy and OpenCV have.
    except Exception as error:
        cause = "its arrays are wrong"
        if model.method == IMPORTED:
            runtime = resolve_runtime(settings.runtime)
            cause = f"{runtime} cannot run its network"
            if runtime == "opencv":
                cause += f", so it needs onnxruntime: {pip_command('onnxruntime')}"
        raise ValueError(f"cannot use the model {path}: {cause} ({error!r})") from error
    return classifier


def _try_out(classifier: Classifier) -> None:
    """So that a bad model is refused now, and not on the first face."""
    image = np.random.default_rng(0).integers(256, size=(CROP_SIDE, CROP_SIDE), dtype=np.uint8)
    crop_box = CropBox(CROP_SIDE * (0.5 + 0.5j), CROP_SIDE)
    outputs = np.zeros(FEATURE_COUNT, np.float32)
    fit = FaceFit(image, 0.0, crop_box.to_image(MEAN_FACE), crop_box, 0.0, outputs)
    rows = classifier.probabilities(image, [fit])
    if rows.shape != (1, len({*classifier.labels})) or not np.isfinite(rows).all():
        raise ValueError("they do not give one probability for each label")
