"""Checks a user's description of an ONNX classifier against the network, and completes it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.finder import FaceFinder
from fer_ros.labels import RESERVED, canonical
from fer_ros.methods import from_model
from fer_ros.methods.imported import BOX, GREY, Description, Predictor, as_model, open_session
from fer_ros.methods.model_file import Model
from fer_ros.settings import Settings
from fer_ros.training.examples import View

IGNORED = "-"  # in place of a label
DTYPES = {"float": "float32", "float16": "float16", "double": "float64", "uint8": "uint8"}
SIDES = 8, 1024
MARGINS = -0.25, 0.4  # a data set's pictures are kept no further out than the larger
SUM_TOLERANCE = 0.03  # of probabilities that have passed through eight bits
ON_ONNXRUNTIME = Settings(runtime="onnxruntime")


class Told(NamedTuple):
    """What the user says of the network. The fields are those of `fer import`'s flags."""

    labels: Sequence[str]
    colours: str
    pixel_range: int
    mean: Sequence[float] = (0.0,)
    std: Sequence[float] = (1.0,)
    size: Sequence[int] | None = None  # the side, or the width and the height
    crop: str = BOX
    margin: float = 0.0
    output_name: str | None = None
    threads: int = 1


def wrap(onnx: bytes, told: Told) -> Model:
    """The model file's content. ValueError says where the description and the network differ."""
    words = _labels(told.labels)
    labels = [word for word in words if word != IGNORED]
    session = open_session(onnx)
    if len(inputs := session.get_inputs()) != 1:
        names = ", ".join(each.name for each in inputs)
        raise ValueError(f"it must take a picture alone, but its inputs are {names}")
    channels_last, channels, height, width = _layout(inputs[0].shape, told)
    description = Description(
        inputs[0].name,
        _output_name(session.get_outputs(), told),
        width,
        height,
        channels,
        channels_last,
        _dtype(inputs[0].type, told),
        told.colours,
        told.pixel_range,
        told.mean,
        told.std,
        told.crop,
        told.margin,
        [column for column, word in enumerate(words) if word != IGNORED],
        False,
        told.threads,
    )
    _check_numbers(description)
    rows = _outputs_on_portraits(as_model(onnx, labels, description))
    if rows.shape[1] != len(words):
        raise ValueError(
            f"its output {description.output_name!r} has {rows.shape[1]} values, but --labels "
            f"names {len(words)}; write {IGNORED} for each value that is no expression"
        )
    if not np.isfinite(rows).all():
        raise ValueError("its output is not a number: check --pixel-range, --mean and --std")
    chosen = rows[:, description.columns]
    is_whole = any(np.allclose(each.sum(1), 1, atol=SUM_TOLERANCE) for each in (rows, chosen))
    gives_probabilities = bool(is_whole and chosen.min() >= 0)
    return as_model(onnx, labels, description._replace(gives_probabilities=gives_probabilities))


def try_on_portraits(model: Model) -> tuple[str, str]:
    """What it says of a broad smile and of a straight face; and why that is wrong, if it is."""
    classifier = from_model(model, ON_ONNXRUNTIME)
    smile, straight = (classifier.probabilities(image, [fit])[0] for image, fit in _portraits())
    labels, doubt = model.labels, ""
    report = (
        f"It reads a broad smile as {labels[smile.argmax()]} ({smile.max():.0%}), "
        f"and a straight face as {labels[straight.argmax()]} ({straight.max():.0%})."
    )
    if np.allclose(smile, straight, rtol=1e-3, atol=0):
        doubt = "it gives two different faces the same probabilities"
    elif "happy" in labels and labels[smile.argmax()] != "happy":
        doubt = f"it reads a broad smile as {labels[smile.argmax()]}"
    return report, doubt


def _portraits() -> list[View]:
    finder = FaceFinder(Settings())
    pictures = [compose([Figure(name, 320, 200, 130)]) for name in ("collins", "hopper")]
    return [View(picture, finder.search_still(picture)[0]) for picture in pictures]


def _outputs_on_portraits(model: Model) -> np.ndarray:
    predictor, portraits = Predictor(model, ON_ONNXRUNTIME), _portraits()
    try:
        return np.array([predictor.outputs(*view) for view in portraits], float)
    # onnxruntime's errors have no base class of their own.
    except Exception as error:
        raise ValueError(f"it does not run on a picture of that size: {error}") from error


def _labels(texts: Sequence[str]) -> list[str]:
    words = [text if text == IGNORED else canonical(text) for text in texts]
    labels = [word for word in words if word != IGNORED]
    for label in labels:
        if label in RESERVED:
            raise ValueError(
                f"{label!r} is one of the node's own words: rename it, or write {IGNORED} for it"
            )
        if labels.count(label) > 1:
            raise ValueError(f"--labels names {label!r} twice")
    if len(labels) < 2:
        raise ValueError("--labels must name two expressions or more")
    return words


def _layout(shape: Sequence[Any], told: Told) -> tuple[bool, int, int, int]:
    """Whether the channels come last, their number, the height and the width."""
    # A size that is free is a name, or None.
    sizes = [size if isinstance(size, int) else 0 for size in shape]
    if len(sizes) != 4 or sizes[0] > 1 or not {sizes[1], sizes[3]} & {1, 3}:
        raise ValueError(
            f"its input has the shape {shape}, which is not one picture of 1 or 3 channels"
        )
    channels_last = sizes[1] not in (1, 3)
    channels, height, width = (sizes[3], *sizes[1:3]) if channels_last else sizes[1:]
    if channels == 1 and told.colours != GREY:
        raise ValueError(f"its input has one channel, so --colours must be {GREY}")
    if not told.size:
        if not (width and height):
            raise ValueError("it takes pictures of any size: give that of its training with --size")
        return channels_last, channels, height, width
    if len(told.size) > 2:
        raise ValueError("--size takes a side, or a width and a height")
    if width not in (0, told.size[0]) or height not in (0, told.size[-1]):
        raise ValueError(f"it takes pictures of {width}x{height}, which is not what --size says")
    return channels_last, channels, told.size[-1], told.size[0]


def _dtype(onnx_type: str, told: Told) -> str:
    dtype = DTYPES.get(onnx_type.removeprefix("tensor(").removesuffix(")"))
    if dtype is None:
        raise ValueError(f"its input is a {onnx_type}; only floats and uint8 can be given")
    if dtype == "uint8" and (told.pixel_range, {*told.mean}, {*told.std}) != (255, {0}, {1}):
        raise ValueError("it takes uint8 pixels: give --pixel-range 255, and no --mean or --std")
    return dtype


def _output_name(outputs: Sequence[Any], told: Told) -> str:
    names = [output.name for output in outputs]
    if told.output_name is not None:
        fitting = [name for name in names if name == told.output_name]
    elif len(names) > 1:
        fitting = [output.name for output in outputs if len(told.labels) in output.shape[1:]]
    else:
        fitting = names
    if len(fitting) != 1:
        listed = ", ".join(f"{output.name} {output.shape}" for output in outputs)
        raise ValueError(f"choose one of its outputs with --output-name: {listed}")
    return fitting[0]


def _check_numbers(description: Description) -> None:
    for flag, values in ("--mean", description.mean), ("--std", description.std):
        if len(values) not in (1, description.channels) or not all(map(math.isfinite, values)):
            raise ValueError(
                f"{flag} takes one number, or one for each of {description.channels} channels"
            )
        if description.pixel_range == 1 and max(values) > 1:
            raise ValueError(f"{flag} is above 1, so --pixel-range must be 255")
    if min(description.std) <= 0:
        raise ValueError("--std must be above 0")
    if not MARGINS[0] <= description.margin <= MARGINS[1]:
        raise ValueError(f"--margin must be from {MARGINS[0]} to {MARGINS[1]}")
    if not all(SIDES[0] <= side <= SIDES[1] for side in (description.width, description.height)):
        raise ValueError(f"its pictures must have {SIDES[0]} to {SIDES[1]} pixels a side")
