"""What the recognizer reports."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fer_ros.labels import CHANGED


class Box(NamedTuple):
    """Pixels of the image as it was given."""

    x: float
    y: float
    width: float
    height: float


class Pose(NamedTuple):
    """Degrees, all zero for an upright face that looks into the camera.

    Positive yaw turns the nose to the image's right, positive pitch lowers it, and positive roll
    tilts the head clockwise in the image.
    """

    yaw: float
    pitch: float
    roll: float

    @property
    def turn(self) -> float:
        """The angle between where the face points and the line to the camera."""
        cosine = math.cos(math.radians(self.yaw)) * math.cos(math.radians(self.pitch))
        return math.degrees(math.acos(cosine))


@dataclass(frozen=True, eq=False)
class Face:
    """One face in one frame. Its `id` stays for the length of a visit."""

    id: int
    box: Box
    score: float  # that it is a face
    landmarks: np.ndarray  # 68 x 2 pixels, in dlib's order
    pose: Pose
    size: float  # pixels that the head would span if it were frontal
    probabilities: Mapping[str, float]  # of this frame, with no smoothing
    expression: str  # the steady label, or UNKNOWN
    confidence: float  # the label's recent mean probability; 0 for UNKNOWN
    reason: str  # why the expression is UNKNOWN; otherwise empty
    actions: Mapping[str, float]  # by name, 0 to 1, of this frame; the mouth's are 0 if covered
    speaking: bool  # the lips move as in speech; False in a photo
    attentive: bool  # turned to the camera with open eyes; a blink does not end it

    @property
    def likeliest(self) -> str:
        """This frame's most probable label, however unsure."""
        return max(self.probabilities, key=self.probabilities.__getitem__)


def amended(face: Face, **changes: object) -> Face:
    """As `dataclasses.replace`, which is slow enough to show in the time of each frame."""
    copy = object.__new__(Face)
    vars(copy).update(vars(face), **changes)
    return copy


@dataclass(frozen=True)
class Event:
    """A visit has begun or ended, or a face's steady label has changed."""

    kind: str  # APPEARED, CHANGED or LEFT
    face: Face  # as it was last seen

    @property
    def word(self) -> str:
        return self.face.expression if self.kind == CHANGED else self.kind


@dataclass(frozen=True)
class Observation:
    """Everything that is said about one frame."""

    stamp_ns: int
    faces: list[Face]  # those in view: the addressee, then the others from the largest down
    events: list[Event]
    addressee: Face | None
    expression: str  # the addressee's steady label, or UNKNOWN, NOBODY or NO_CAMERA
    reason: str = ""  # why the expression is UNKNOWN
    addressee_id: int | None = None  # also while the addressee is hidden
