"""Where a stream's picture has changed, and how the camera has moved, from coarse frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer_ros.faces.camera_motion import STILL, Motion, background, measure_motion
from fer_ros.faces.crop_box import CropBox, to_grey
from fer_ros.faces.detector import shrink

SPARSE_BLOCK = 8  # pixels; in a block so large, every other row is enough to average out noise
MIN_CHANGE = 2.5  # grey levels of a block's mean, which sensor noise seldom reaches
MIN_SHARE = 0.03  # and of its brightness, so that lamps may flicker
EDGE_SHARE = 0.15  # and of the contrast around it, so that the camera may tremble
# More of that contrast for each block that the picture has moved, up to a limit: perspective
# and resampling leave some.
MOVING_SHARE, MAX_MOVING_SHARE = 0.08, 0.2
SHADOW = 7, 7  # blocks; a change that is even over these is one of light
NEIGHBOURS = np.ones((3, 3), np.uint8)
NEVER = -1e9  # seconds
STIRRED = 0.015  # the share of changed blocks, off people, from which the camera may have moved
REPLACED = 0.15  # and from which it must have
MOTION_ROWS = 60  # of the frames in which its motion is measured
LEAST_MOTION = 0.12  # of their pixels; less is noise, which would add up


class View(NamedTuple):
    """A coarse frame, and which of its blocks show the room and not a person."""

    blocks: np.ndarray
    mask: np.ndarray


class Changes:
    """`changed_seconds` has, for each block of the picture, when it last changed.

    After a turn that was too quick to follow, `lost_view` is what the camera saw before it.
    """

    def __init__(self) -> None:
        self.changed_seconds: np.ndarray = np.empty((0, 0))
        self.lost_view: View | None = None
        self.seconds = -math.inf  # of the last frame
        self._blocks: np.ndarray = np.empty((0, 0), np.uint8)
        self._reference = self._blocks  # each block as it was when it last changed
        self._block_pixels = 0.0
        self.is_moving = False  # the camera, between the last two frames

    def update(
        self, image: np.ndarray, block: float, now: float, faces: Sequence[CropBox] = ()
    ) -> Motion:
        """Take in a frame as blocks of that many pixels; gives its motion in pixels."""
        rows, columns = (math.ceil(extent / block) for extent in image.shape[:2])
        grey = to_grey(image[:: 2 if block >= SPARSE_BLOCK else 1])
        before, self._blocks = self._blocks, shrink(grey, columns, rows)
        self.seconds, self.lost_view, self._block_pixels = now, None, image.shape[1] / columns
        if before.shape != self._blocks.shape:
            self.changed_seconds = np.full((rows, columns), NEVER)
            self._reference = self._blocks
            return STILL
        view = View(before, background(before.shape, faces, 1 / self._block_pixels))
        motion = self.motion_since(view) if self.is_moving else None
        if motion is None or motion is STILL:
            changed = self._differences(self._reference, 0.0)
            motion = motion or self._motion_behind(changed, view, len(faces))
        self.is_moving = motion is not STILL
        if self.is_moving:
            changed, self._reference = self._follow_camera(before, motion), self._blocks
        else:
            # Elsewhere the reference stays, so that a slow change adds up until it counts.
            renewed = cv2.dilate(changed, NEIGHBOURS)
            self._reference = cv2.copyTo(self._blocks, renewed, self._reference.copy())
        np.copyto(self.changed_seconds, now, where=changed.view(bool))
        return motion

    def _motion_behind(self, changed: np.ndarray, view: View, people: int) -> Motion:
        """That which may have caused these changes, unless a turn that goes on was matched."""
        share = cv2.countNonZero(changed & view.mask) / changed.size
        if share <= STIRRED and not self.is_moving:
            return STILL
        motion = None if self.is_moving else self.motion_since(view)
        if motion is None and (share > REPLACED or self.is_moving or people > 1):
            # Where the room shows too little, the people in it move with the picture too.
            motion = self.motion_since(View(view.blocks, np.ones_like(view.mask)))
        if motion is None and share > REPLACED:
            self.lost_view = view
        return motion or STILL

    def motion_since(self, view: View) -> Motion | None:
        """From that view to the last frame, in pixels; None if the two cannot be matched."""
        scale = min(1.0, MOTION_ROWS / min(self._blocks.shape))
        rows, columns = (round(extent * scale) for extent in self._blocks.shape)
        pair = shrink(view.blocks, columns, rows), shrink(self._blocks, columns, rows)
        if (motion := measure_motion(*pair, view.mask)) is None:
            return None
        if max(abs(motion.at(0)), abs(motion.at(complex(columns, rows)))) < LEAST_MOTION:
            return STILL
        return motion._replace(shift=motion.shift * self._block_pixels / scale)

    def _follow_camera(self, before: np.ndarray, motion: Motion) -> np.ndarray:
        """Move what is remembered along with the picture.

        What comes into view has changed, unless it only continues the old edge, as a wall does.
        """
        motion = motion._replace(shift=motion.shift / self._block_pixels)
        matrix, size = motion.matrix(), before.shape[::-1]
        self.changed_seconds = cv2.warpAffine(
            self.changed_seconds, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(NEVER,)
        )
        moved = cv2.warpAffine(before, matrix, size, borderMode=cv2.BORDER_REPLICATE)
        return self._differences(moved, min(MOVING_SHARE * abs(motion.shift), MAX_MOVING_SHARE))

    def _differences(self, before: np.ndarray, moving_share: float) -> np.ndarray:
        """1 for each block that differs by more than noise and light explain, and otherwise 0."""
        difference = cv2.subtract(self._blocks, before, dtype=cv2.CV_16S)
        local = cv2.convertScaleAbs(difference - cv2.blur(difference, SHADOW))
        edges = cv2.morphologyEx(before, cv2.MORPH_GRADIENT, NEIGHBOURS)
        allowed = cv2.addWeighted(
            self._blocks, MIN_SHARE, edges, EDGE_SHARE + moving_share, MIN_CHANGE - 0.5
        )
        changed = (local > allowed).view(np.uint8)
        # Noise changes single blocks; the smallest face, several that touch.
        return changed & (cv2.boxFilter(changed, -1, NEIGHBOURS.shape, normalize=False) > 1)
