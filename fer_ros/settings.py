"""The one table of options. ROS parameters and command-line flags are made from it."""

from __future__ import annotations

import numbers
import os
import re
from dataclasses import Field, dataclass, field, fields
from typing import Any

METHODS = ("cnn", "pattern_svm", "shape_texture")
MIN_FIELD_OF_VIEW = 4.0  # degrees; a smaller number was meant as radians
ROS_NAME = r"/?[A-Za-z_]\w{0,39}(/[A-Za-z_]\w{0,39}){0,3}"  # short enough for a topic below it


def option(
    default: Any,
    help: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[Any, ...] = (),
) -> Any:
    """A field of a table of options. The type of `default` is the option's type."""
    return field(default=default, metadata={"help": help, "limits": limits, "choices": choices})


@dataclass(frozen=True)
class Options:
    """Checks each field against its `option`, and raises ValueError with the reason."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            object.__setattr__(self, entry.name, _checked(entry, getattr(self, entry.name)))


@dataclass(frozen=True)
class Settings(Options):
    """The options of the pipeline, live and offline. A bad value raises ValueError."""

    method: str = option("cnn", "Which embedded classifier to use.", choices=METHODS)
    model: str = option("", "A file from `fer train` or `fer teach`, used in place of `method`.")
    runtime: str = option(
        "auto",
        "What runs the networks; auto is onnxruntime where it is installed.",
        choices=("auto", "onnxruntime", "opencv"),
    )
    rotation: int = option(
        0, "Degrees clockwise that would turn the image upright.", choices=(0, 90, 180, 270)
    )
    min_face_size: int = option(
        0, "Smallest face to look for, in pixels; 0 is a 20th of the shorter side.", (0, 4000)
    )
    max_faces: int = option(32, "Most faces to report; the largest are taken.", (1, 256))
    min_face_score: float = option(0.8, "Score that a new face needs.", (0.01, 0.999))
    ignore_regions: tuple[float, ...] = option(
        (), "x, y, width and height in pixels of each region, such as a poster, to ignore."
    )
    scan_seconds: float = option(0.2, "Time between searches for newcomers.", (0.0, 5.0))
    prior_balance: float = option(
        0.35, "Embedded cnn: 0 expects mostly neutral and happy; 1, all labels alike.", (0.0, 1.0)
    )
    min_confidence: float = option(0.5, "Below this probability the label is unknown.", (0.0, 1.0))
    min_label_size: int = option(20, "A face of fewer pixels is unknown.", (0, 4000))
    max_turn: float = option(50.0, "A face turned by more degrees is unknown.", (0.0, 90.0))
    onset_seconds: float = option(0.18, "How long a clear expression must last.", (0.0, 10.0))
    hold_seconds: float = option(0.4, "Shortest time that a label stays.", (0.0, 60.0))
    visit_seconds: float = option(4.0, "How long someone unseen keeps their id.", (0.0, 600.0))
    out_of_view_seconds: float = option(
        10.0, "The same, for someone whom the camera has turned away from.", (0.0, 600.0)
    )
    addressee_seconds: float = option(
        0.3, "How long someone must face the camera to become the addressee.", (0.0, 60.0)
    )
    field_of_view: float = option(
        60.0,
        "Degrees across the image's width, for positions without camera_info; 0 gives none.",
        (0.0, 170.0),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.field_of_view < MIN_FIELD_OF_VIEW:
            raise ValueError(
                f"field_of_view must be in degrees, 0 or from {MIN_FIELD_OF_VIEW} up, "
                f"not {self.field_of_view!r}"
            )


@dataclass(frozen=True)
class NodeSettings(Settings):
    """The node's parameters: those of the recognizer, and its own."""

    autostart: bool = option(True, "Configure and activate without a lifecycle manager.")
    image_transport: str = option(
        "auto",
        "auto takes `<image>/compressed` only when there is no raw topic.",
        choices=("auto", "raw", "compressed"),
    )
    max_rate: float = option(0.0, "Most frames to process a second; 0 is all.", (0.0, 1000.0))
    camera_timeout: float = option(
        0.7, "Seconds without a fresh frame that mean no_camera.", (0.1, 600.0)
    )
    ros4hri: bool = option(False, "Also publish REP-155's face topics and TF frames.")
    ros4hri_namespace: str = option(
        "humans", "Where those topics go; /humans is outside the node's own namespace."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(ROS_NAME, self.ros4hri_namespace, re.ASCII):
            raise ValueError(
                "ros4hri_namespace must be a ROS name such as /humans, "
                f"not {self.ros4hri_namespace!r}"
            )


@dataclass(frozen=True)
class TrainingSettings(Options):
    """The options of `fer train`."""

    block: int = option(2, "pattern_svm: the side of the blocks that are averaged.", (2, 50))
    level: int = option(1, "pattern_svm: how many times they are averaged.", (1, 6))
    components: int = option(
        0, "pattern_svm: size of a reduced basis; 0 uses one for large sets alone.", (0, 2000)
    )
    shape_modes: int = option(4, "shape_texture: shape parameters for each region.", (1, 20))
    weight_decay: float = option(5e-5, "shape_texture: more gives a smoother network.", (0.0, 1.0))


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _checked(entry: Field[Any], value: Any) -> Any:
    """The value in the option's own type."""
    name, kind = entry.name, type(entry.default)
    if kind is tuple:
        return _checked_regions(name, value)
    if kind is str and isinstance(value, os.PathLike):
        value = os.fspath(value)
    if _is_number(value) and (kind is float or (kind is int and float(value).is_integer())):
        value = kind(value)
    if type(value) is not kind:
        wanted = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
        raise ValueError(f"{name} must be {wanted[kind]}, not {value!r}")
    choices, limits = entry.metadata["choices"], entry.metadata["limits"]
    if choices and value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    if limits and not limits[0] <= value <= limits[1]:
        raise ValueError(f"{name} must be from {limits[0]} to {limits[1]}, not {value!r}")
    return value


def _checked_regions(name: str, value: Any) -> tuple[float, ...]:
    flat = list(value) if hasattr(value, "__iter__") else [value]
    if (
        len(flat) % 4
        or not all(map(_is_number, flat))
        or not all(extent > 0 for extent in flat[2::4] + flat[3::4])
    ):
        raise ValueError(
            f"{name} must be one list with x, y and a positive width and height for each region, "
            f"not {value!r}"
        )
    return tuple(map(float, flat))
