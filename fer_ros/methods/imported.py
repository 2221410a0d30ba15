"""Someone else's ONNX classifier, which `fer import` has wrapped in a model file."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.network import resolve_runtime
from fer_ros.methods.model_file import IMPORTED, Model
from fer_ros.settings import Settings

RGB, BGR, GREY = "rgb", "bgr", "grey"
BOX, ARCFACE = "box", "arcface"
# ArcFace's alignment, from -0.5 to 0.5: the eyes, the tip of the nose and the mouth's corners.
ARCFACE_POINTS = np.array(
    [38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j]
) / 112 - (0.5 + 0.5j)
_ARCFACE_FIT = np.linalg.pinv(np.stack([np.ones(5), ARCFACE_POINTS], 1))
EXTERNAL_DATA = b"\x0a\x08location\x12"  # how ONNX names another file that holds weights
LEAST_PROBABILITY = 1e-9


class Description(NamedTuple):
    """How a face becomes the network's input, and its output our logits."""

    input_name: str
    output_name: str
    width: int
    height: int
    channels: int  # 1 or 3; a grey picture may be given three times
    channels_last: bool
    dtype: str
    colours: str  # RGB, BGR or GREY
    pixel_range: int  # the value of white, before `mean` and `std` are applied
    mean: Sequence[float]  # one value, or one for each channel
    std: Sequence[float]
    crop: str  # BOX or ARCFACE
    margin: float  # added on each side of the crop, in its own size
    columns: list[int]  # of the output, for each of the model's labels
    gives_probabilities: bool
    threads: int

    def crop_box(self, fit: FaceFit) -> CropBox:
        """The square of the image that the network is shown."""
        centre, axis = fit.crop_box
        if self.crop == ARCFACE:
            marks = fit.landmarks
            points = [marks[36:42].mean(), marks[42:48].mean(), *marks[[30, 48, 54]]]
            centre, axis = (_ARCFACE_FIT @ points).tolist()
        return CropBox(centre, axis * (1 + 2 * self.margin))

    def pixels(self, image: np.ndarray, fit: FaceFit) -> np.ndarray:
        """Height x width x channels, in the network's order of colours."""
        crop_box, side = self.crop_box(fit), max(self.width, self.height)
        if self.colours == GREY or image.ndim == 2:
            planes = [cut(image, crop_box, side)] * self.channels
        else:
            order = (2, 1, 0) if self.colours == RGB else (0, 1, 2)
            planes = [cut(image[..., channel], crop_box, side) for channel in order]
        size = self.width, self.height
        return np.dstack(
            [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes]
        )

    def batch(self, image: np.ndarray, fit: FaceFit) -> np.ndarray:
        """Of one face: many networks are exported for no other number."""
        values = self.pixels(image, fit).astype(np.float32) / (255 / self.pixel_range)
        values = (values - np.array(self.mean, np.float32)) / np.array(self.std, np.float32)
        return np.ascontiguousarray(
            (values if self.channels_last else values.transpose(2, 0, 1))[None], self.dtype
        )


def as_model(onnx: bytes, labels: Sequence[str], description: Description) -> Model:
    """The content of a model file for this network."""
    arrays = {
        "network": np.frombuffer(onnx, np.uint8),
        "description": np.array(json.dumps(description._asdict())),
    }
    return Model(IMPORTED, tuple(labels), arrays)


def description_of(model: Model) -> Description:
    """Of a model whose method is IMPORTED."""
    return Description(**json.loads(model.arrays["description"].item()))


def wants_colour(model: Model) -> bool:
    """Of a model of any method. Ours read grey alone."""
    return model.method == IMPORTED and description_of(model).colours != GREY


def open_session(onnx: bytes, threads: int = 1) -> Any:
    """An onnxruntime session. ValueError says why there can be none."""
    if EXTERNAL_DATA in onnx:
        raise ValueError(
            "its weights are in a file of their own; join the two with "
            "`onnx.save(onnx.load('model.onnx'), 'whole.onnx')`"
        )
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    # Waiting threads would otherwise use their cores between the frames too.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])
    # Its errors have no base class of their own.
    except Exception as error:
        raise ValueError(f"onnxruntime cannot load it as an ONNX model: {error}") from error


class Predictor:
    """Runs the network on onnxruntime or on `cv2.dnn`, one face at a time."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._description, onnx = description_of(model), model.arrays["network"]
        self._session = None
        if resolve_runtime(settings.runtime) == "opencv":
            self._net = cv2.dnn.readNetFromONNX(onnx)
        else:
            self._session = open_session(onnx.tobytes(), self._description.threads)

    def outputs(self, image: np.ndarray, fit: FaceFit) -> np.ndarray:
        """All that the network's chosen output holds for one face."""
        told = self._description
        batch = told.batch(image, fit)
        if self._session is not None:
            return self._session.run([told.output_name], {told.input_name: batch})[0].ravel()
        self._net.setInput(batch)
        return self._net.forward(told.output_name).ravel()

    def logits(self, image: np.ndarray, fits: Sequence[FaceFit]) -> np.ndarray:
        told = self._description
        rows = np.array([self.outputs(image, fit)[told.columns] for fit in fits], float)
        return np.log(rows.clip(LEAST_PROBABILITY)) if told.gives_probabilities else rows
