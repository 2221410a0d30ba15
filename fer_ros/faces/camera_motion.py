"""How the whole picture moves when the camera turns or drives."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox

# Lengths are in pixels of the coarse frame that is given.
COLUMNS, ROWS = 7, 5  # of the points that are followed
WINDOW = 9, 9
STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03
MIN_TEXTURE = 3e-4  # OpenCV's measure, below which a point is of a blank wall or a straight edge
MIN_POINTS = 4
MIN_SPREAD = 0.3  # of the picture's width, which the points that agree must span
AGREEMENT = 0.4
PERSPECTIVE = 0.2  # in a turn, the picture's edges move this much faster or slower than the whole
MIN_PEAK = 0.12  # of the phase correlation; below it, the two pictures share nothing
PERSON = np.array([-1.6 - 1.4j, 1.6 - 1.4j, 1.6 + 8j, -1.6 + 8j])  # in face sizes, from the face


class Motion(NamedTuple):
    """What was at the complex point p is now at `zoom * p + shift`."""

    shift: complex = 0j
    zoom: complex = 1 + 0j

    def at(self, point: complex) -> complex:
        """How far it has carried that point."""
        return self.shift + (self.zoom - 1) * point

    def matrix(self) -> np.ndarray:
        (x, y), (a, b) = ((z.real, z.imag) for z in self)
        return np.array([[a, -b, x], [b, a, y]])


STILL = Motion()


def background(shape: tuple[int, ...], faces: Sequence[CropBox], zoom: float) -> np.ndarray:
    """A mask that is 0 on these people, and otherwise 1. `zoom` takes boxes to its pixels."""
    mask = np.ones(shape, np.uint8)
    for face in faces:
        corners = (zoom * face.to_image(PERSON)).view(float).astype(np.int32).reshape(4, 2)
        cv2.fillConvexPoly(mask, corners, (0,))
    return mask


@functools.lru_cache(maxsize=4)
def _grid(height: int, width: int) -> np.ndarray:
    columns = (np.arange(COLUMNS) + 0.5) * width / COLUMNS
    rows = (np.arange(ROWS) + 0.5) * height / ROWS
    return (columns + 1j * rows[:, None]).ravel().astype(np.complex64)


def measure_motion(before: np.ndarray, after: np.ndarray, mask: np.ndarray) -> Motion | None:
    """Between two small grey frames, by the parts that a `background` mask of any size leaves.

    None where those have too little texture, or do not move as one.
    """
    usable = cv2.resize(mask, (COLUMNS, ROWS), interpolation=cv2.INTER_LINEAR)
    starts = _grid(*before.shape)[usable.ravel() > 0]
    if len(starts) < MIN_POINTS or min(before.shape) < 2 * WINDOW[0]:
        return None
    if (motion := _follow(before, after, starts, 0j)) is not None:
        return motion
    # A quick turn is beyond the reach of optical flow, unless that is told where to look.
    guess, peak = cv2.phaseCorrelate(before.astype(np.float32), after.astype(np.float32))
    return _follow(before, after, starts, complex(*guess)) if peak > MIN_PEAK else None


def _follow(
    before: np.ndarray, after: np.ndarray, starts: np.ndarray, guess: complex
) -> Motion | None:
    """The motion that most of the textured points share, if there is one."""
    pairs = starts.view(np.float32).reshape(-1, 2)
    guessed = (starts + np.complex64(guess)).view(np.float32).reshape(-1, 2)
    ends, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, pairs, guessed, None, None, WINDOW, 1, STOP,
        cv2.OPTFLOW_USE_INITIAL_FLOW, MIN_TEXTURE,
    )  # fmt: skip
    found: np.ndarray = status.ravel() > 0
    starts, moves = starts[found], (ends - pairs)[found].view(np.complex64).ravel()
    if len(moves) < MIN_POINTS:
        return None
    # Each point's move is tried as the camera's.
    agrees = abs(moves - moves[:, None]) < AGREEMENT + PERSPECTIVE * abs(moves[:, None])
    most = agrees[agrees.sum(1).argmax()]
    if most.sum() < max(MIN_POINTS, len(moves) / 2):
        # Driving spreads the points apart, which no one shift explains.
        matrix, inliers = cv2.estimateAffinePartial2D(
            pairs[found], ends[found], ransacReprojThreshold=AGREEMENT, maxIters=20, refineIters=0
        )
        most = inliers.ravel() > 0
        if matrix is None or most.sum() < max(MIN_POINTS + 1, 0.6 * len(moves)):
            return None
    starts, moves = starts[most].tolist(), moves[most].tolist()
    xs = [start.real for start in starts]
    if max(xs) - min(xs) < MIN_SPREAD * before.shape[1]:
        return None
    return _least_squares(starts, moves)


def _least_squares(starts: list[complex], moves: list[complex]) -> Motion:
    middle = sum(starts) / len(starts)
    offsets = [start - middle for start in starts]
    growth = sum(move * offset.conjugate() for move, offset in zip(moves, offsets, strict=True))
    growth /= sum(abs(offset) ** 2 for offset in offsets)
    return Motion(sum(moves) / len(moves) - growth * middle, 1 + growth)
