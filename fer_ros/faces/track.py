"""One face through time: where it is expected, and how long its visit goes on."""

from __future__ import annotations

import math

import numpy as np

from fer_ros.faces.changes import View
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.face_network import FaceFit, standardise
from fer_ros.faces.template import Template
from fer_ros.features.pattern_averaging import average_blocks

COAST_SECONDS = 1.5  # how long a hidden face is taken to move on as it did
VELOCITY_SECONDS = 0.12
LOOK_SECONDS = 0.5
REACH = 1.2  # crop sizes between where a face is expected and where it may turn up
SPRINT = 12.0  # crop sizes a second (2 m/s), added to the reach while the loss is fresh
MAX_REACH = 3.0
MAX_GROWTH = 1.8
READ_SECONDS = 0.19  # however still a face keeps, the network reads it five times a second
CARRY_LOGIT, WELL_PLACED = 2.0, 0.03  # the score and the misfit of a fit that may be carried over
TRUSTED_LOGIT = 6.5
PROBATION_SECONDS = 0.15
# Of the camera's motion: what perspective and the lag of both estimates leave unexplained.
UNSURE_SPEED, UNSURE_PLACE = 0.5, 0.12
SWEEP_SECONDS = 0.5  # how long the camera's motion, and the face's largest size, are remembered
EDGE = 0.35  # crop sizes from the picture's edge, within which a face is seldom found


def look_of(fit: FaceFit) -> np.ndarray:
    """A 12 x 12 pattern of unit length: enough to tell apart two people who cross."""
    return standardise(average_blocks(fit.crop, 4, 12)).ravel() / 12


class Track:
    """Places are in the picture's pixels, and times in seconds from the stream's start."""

    def __init__(self, face_id: int, fit: FaceFit, now: float) -> None:
        self.id, self.fit, self.look = face_id, fit, look_of(fit)
        self.seen_seconds = self.read_seconds = (
            now  # when it was last seen, and read by the network
        )
        self.absence_seconds = 0.0  # how long it had been unseen before that
        self.in_view = True
        self.velocity = 0j  # across the picture, in pixels a second
        self.own_velocity = 0j  # without the camera's share
        # An ear or a hand can pass for a face in one frame, but seldom keeps it up.
        self.trusted_seconds = now + (PROBATION_SECONDS if fit.face_logit < TRUSTED_LOGIT else 0)
        self.is_trusted = False
        self._template: Template | None = None
        self._read = fit
        self._swept = 0j  # how far the camera has lately moved it
        self._size = fit.crop_box.size  # lately; a face at the picture's edge seems to shrink
        self._forget_camera()

    def _forget_camera(self) -> None:
        self.lost_view: View | None = None  # in which it was last seen, until the camera is back
        self._panned = 0j  # how far the camera has carried its place since it was seen
        self._farthest = 0.0
        self._out_of_view_seconds = 0.0

    def template(self, now: float) -> Template | None:
        """Of the network's last fit; None if the network should read the face in any case."""
        read = self._read
        due = now - self.read_seconds >= READ_SECONDS or not (self.in_view and self.is_trusted)
        if due or read.face_logit < CARRY_LOGIT or read.misfit > WELL_PLACED:
            return None
        self._template = self._template or Template(read)
        return self._template

    def expected(self, now: float, box: CropBox | None = None) -> CropBox:
        """Where its crop box, or another box that moves with it, should be by now."""
        centre, axis = box or self.fit.crop_box
        velocity = self.velocity if self.in_view else self.own_velocity
        moved = velocity * min(now - self.seen_seconds, COAST_SECONDS)
        return CropBox(centre + self._panned + moved, axis)

    def reach(self, now: float) -> float:
        """In crop sizes, from where it is expected or from where it was."""
        unseen = now - self.seen_seconds
        reach = min(REACH + SPRINT * unseen, MAX_REACH) if unseen <= COAST_SECONDS else REACH
        return reach + UNSURE_PLACE * self._farthest / self.fit.crop_box.size

    def last_place(self) -> CropBox:
        """Where it was last seen, as the camera now shows that spot."""
        centre, axis = self.fit.crop_box
        return CropBox(centre + self._panned, axis)

    def mismatch(self, box: CropBox, now: float) -> float:
        """How unlike this track's next box it is, by place and size; infinite if impossible."""
        distance = min(
            self.expected(now).distance(box),
            # People also stop, and turn back.
            self.last_place().distance(box) + (0.5 if self.is_coasting(now) else 0),
        )
        growth = max(
            math.log(box.size / self._size), math.log(self.fit.crop_box.size / box.size), 0
        )
        possible = distance < self.reach(now) and growth < math.log(MAX_GROWTH)
        return distance + 2 * growth if possible else math.inf

    @property
    def is_carried_over(self) -> bool:
        """Its fit is the template's, and the network has not read this frame."""
        return self.fit is not self._read

    def is_coasting(self, now: float) -> bool:
        return now - self.seen_seconds <= COAST_SECONDS

    def advance(
        self,
        fit: FaceFit,
        now: float,
        frame_seconds: float,
        camera_velocity: complex,
        crowded: bool,
    ) -> None:
        """It is seen in this frame, which came `frame_seconds` after the last one."""
        elapsed = now - self.seen_seconds
        # Where faces overlap, a fit may be a blend of both.
        if elapsed > 0 and not crowded:
            share = -math.expm1(-elapsed / VELOCITY_SECONDS)
            velocity = (fit.crop_box.centre - self.last_place().centre) / elapsed
            velocity += camera_velocity if self._panned else 0
            self.velocity += (velocity - self.velocity) * share
            self.own_velocity = self.velocity - camera_velocity
            if abs(self.own_velocity) < UNSURE_SPEED * abs(camera_velocity):
                self.own_velocity = 0j
        kept = math.exp(-elapsed / SWEEP_SECONDS)
        self._swept = kept * self._swept + camera_velocity * frame_seconds
        self._size = fit.crop_box.size + kept * max(0.0, self._size - fit.crop_box.size)
        if fit.outputs is not self._read.outputs:
            if not crowded:
                share = -math.expm1((self.read_seconds - now) / LOOK_SECONDS)
                self.look += (look_of(fit) - self.look) * share
            self._read, self._template, self.read_seconds = fit, None, now
        self.fit, self.seen_seconds, self.in_view = fit, now, True
        self.absence_seconds = elapsed - frame_seconds
        self._forget_camera()

    def lose(self, camera_velocity: complex, frame_seconds: float, view: View | None) -> None:
        """It was in the last frame and is not in this one; `view` is one that the camera lost."""
        self.in_view, self.lost_view = False, view
        self.pan(camera_velocity * frame_seconds)
        # Both speeds are unsure where a turn begins or ends, so a face that went its way stood.
        swept = self._swept + camera_velocity * SWEEP_SECONDS
        went_along = (swept * self.velocity.conjugate()).real > 0
        if view is not None or (went_along and abs(swept) > EDGE * self._size):
            self.own_velocity, self._farthest = 0j, abs(swept)

    def regain_view(self, shift: complex) -> None:
        """The camera shows `lost_view` again, moved by this much."""
        self.lost_view = None
        self.pan(shift - self._panned)

    def pan(self, shift: complex) -> None:
        """While it is unseen, the camera has moved the picture by this much."""
        self._panned += shift
        self._farthest = max(self._farthest, abs(self._panned))

    def wait(self, seconds: float, shape: tuple[int, ...]) -> None:
        """It has stayed unseen for one more frame, of this height and width."""
        centre, size = self.last_place().centre, self.fit.crop_box.size
        turned_away = self._farthest > EDGE * size and not _is_inside(centre, shape, EDGE * size)
        if turned_away or self.lost_view is not None:
            self._out_of_view_seconds += seconds

    def goes_on(
        self, now: float, shape: tuple[int, ...], patience: float, out_of_view_patience: float
    ) -> bool:
        """Whether its visit does, if it may be unseen for `patience` seconds in its place."""
        unseen = now - self.seen_seconds - min(self._out_of_view_seconds, out_of_view_patience)
        if self.is_coasting(now):
            return self.in_view or unseen <= patience
        if self._out_of_view_seconds > max(out_of_view_patience, patience):
            return False
        # Whoever comes in where someone walked out of the picture is somebody new.
        stayed = self.in_view or _is_inside(self.expected(now).centre - self._panned, shape, 0)
        return stayed and unseen <= patience


def _is_inside(point: complex, shape: tuple[int, ...], margin: float) -> bool:
    return margin <= point.real < shape[1] - margin and margin <= point.imag < shape[0] - margin
