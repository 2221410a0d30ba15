"""Keeps an id on each face, from frame to frame and while it is out of sight."""

from __future__ import annotations

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from fer_ros.faces.changes import Changes
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.face_network import FaceFit, standardise
from fer_ros.faces.finder import FaceFinder
from fer_ros.features.pattern_averaging import average_blocks
from fer_ros.settings import Settings

COAST_SECONDS = 1.5  # how long a hidden face is taken to move on as it did
MISSED_FRAMES, SLOWEST_SECONDS = 3, 15.0
VELOCITY_SECONDS = 0.12
LOOK_SECONDS = 0.5
REACH = 1.2  # crop sizes between where a face is expected and where it may turn up
SPRINT = 12.0  # crop sizes a second (2 m/s), added to the reach while the loss is fresh
MAX_REACH = 3.0
OVERLAP = 0.8  # crop sizes between the centres of faces that hide each other
TRUSTED_LOGIT = 6.5
PROBATION_SECONDS = 0.15
CERTAIN_LOGIT = 9.0  # only a whole face gets this from both networks together
MAX_GROWTH = math.log(1.8)
LOOK_WEIGHT = 3.0  # two people's looks differ by about 0.5, so this is worth 1.5 crop sizes


def _look(fit: FaceFit) -> np.ndarray:
    """A 12 x 12 pattern of unit length: enough to tell apart two people who cross."""
    return standardise(average_blocks(fit.crop, 4, 12)).ravel() / 12


def _probation(fit: FaceFit) -> float:
    """An ear or a hand can pass for a face in one frame, but seldom keeps it up."""
    return PROBATION_SECONDS if fit.face_logit < TRUSTED_LOGIT else 0.0


@dataclass(eq=False)
class Track:
    id: int
    fit: FaceFit
    seen_seconds: float
    look: np.ndarray
    trusted_seconds: float  # from when it is reported, if it has kept its score all along
    velocity: complex = 0j  # pixels a second
    in_view: bool = True
    is_trusted: bool = False

    def expected(self, now: float) -> CropBox:
        centre, axis = self.fit.crop_box
        return CropBox(centre + self.velocity * min(now - self.seen_seconds, COAST_SECONDS), axis)

    def mismatch(self, fit: FaceFit, now: float) -> float:
        """How unlike this track's next fit it is, by place and size; infinite if impossible."""
        last, unseen = self.fit.crop_box, now - self.seen_seconds
        distance = min(
            self.expected(now).distance(fit.crop_box),
            # People also stop, and turn back.
            last.distance(fit.crop_box) + (0.5 if unseen <= COAST_SECONDS else 0),
        )
        reach = min(REACH + SPRINT * unseen, MAX_REACH) if unseen <= COAST_SECONDS else REACH
        growth = abs(math.log(fit.crop_box.size / last.size))
        return distance + 2 * growth if distance < reach and growth < MAX_GROWTH else math.inf

    def advance(self, fit: FaceFit, look: np.ndarray, now: float, crowded: bool) -> None:
        elapsed = now - self.seen_seconds
        # Where faces overlap, a fit may be a blend of both.
        if elapsed > 0 and not crowded:
            velocity = (fit.crop_box.centre - self.fit.crop_box.centre) / elapsed
            self.velocity += (velocity - self.velocity) * -math.expm1(-elapsed / VELOCITY_SECONDS)
            self.look += (look - self.look) * -math.expm1(-elapsed / LOOK_SECONDS)
        self.fit, self.seen_seconds, self.in_view = fit, now, True


class Tracker:
    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self.clear()

    def clear(self) -> None:
        self.tracks: list[Track] = []
        self._tracks: list[Track] = []  # also those on probation
        self._changes = Changes()
        self._scanned_seconds = -math.inf
        self._now = 0.0

    def update(self, image: np.ndarray, now: float, finder: FaceFinder, settings: Settings) -> None:
        """Afterwards `tracks` holds everyone whose visit goes on, in view or not."""
        # However slow the camera, someone may be missed in a frame or two.
        patience = max(
            settings.visit_seconds, min(MISSED_FRAMES * (now - self._now), SLOWEST_SECONDS)
        )
        self._tracks = [track for track in self._tracks if _goes_on(track, image, now, patience)]
        self._now = now
        recent = [t for t in self._tracks if t.in_view or now - t.seen_seconds <= COAST_SECONDS]
        fits = finder.follow(image, [track.expected(now) for track in recent])
        just_lost = len(fits) < sum(track.in_view for track in recent)
        # The millisecond keeps rounding in the stamps from putting a scan off by a frame.
        if just_lost or now - self._scanned_seconds + 1e-3 >= settings.scan_seconds:
            choose = None if just_lost else functools.partial(self._changes.window, now=now)
            fits += finder.search(image, fits, choose=choose)
            self._scanned_seconds = now
        if len(fits) > settings.max_faces:
            fits.sort(key=lambda fit: -fit.crop_box.size)
        self._assign(fits[: settings.max_faces], now)
        for track in self._tracks:
            if not track.is_trusted and _keeps_it_up(track, settings):
                track.is_trusted = track.seen_seconds >= track.trusted_seconds
        self.tracks = [track for track in self._tracks if track.is_trusted]
        self._tracks = [t for t in self._tracks if t.is_trusted or _keeps_it_up(t, settings)]

    def _assign(self, fits: list[FaceFit], now: float) -> None:
        looks = [_look(fit) for fit in fits]
        pairs = sorted(
            (
                mismatch + LOOK_WEIGHT * (1 - float(looks[index] @ track.look)),
                track.id,
                index,
                track,
            )
            for track in self._tracks
            for index, fit in enumerate(fits)
            if (mismatch := track.mismatch(fit, now)) < math.inf
        )
        expected = {
            t: t.expected(now) for t in self._tracks if now - t.seen_seconds <= COAST_SECONDS
        }
        unclaimed = dict(enumerate(fits))
        for track in self._tracks:
            track.in_view = False
        for *_, index, track in pairs:
            if index in unclaimed and not track.in_view:
                fit = unclaimed.pop(index)
                crowded = any(
                    other is not track and place.distance(fit.crop_box) < OVERLAP
                    for other, place in expected.items()
                )
                track.advance(fit, looks[index], now, crowded)
        # A face that comes out from behind something first shows as a smaller, doubtful one.
        hidden = [place for track, place in expected.items() if not track.in_view]
        self._tracks += [
            Track(next(self._ids), fit, now, looks[index], now + _probation(fit))
            for index, fit in unclaimed.items()
            if fit.face_logit > CERTAIN_LOGIT
            or all(place.distance(fit.crop_box) > OVERLAP for place in hidden)
        ]


def _keeps_it_up(track: Track, settings: Settings) -> bool:
    """On probation, each frame needs the score of a new face."""
    return track.in_view and track.fit.score >= settings.min_face_score


def _goes_on(track: Track, image: np.ndarray, now: float, patience: float) -> bool:
    unseen = now - track.seen_seconds
    if unseen <= COAST_SECONDS:
        return track.in_view or unseen <= patience
    # Whoever comes in where someone walked out of the picture is somebody new.
    centre = track.expected(now).centre
    inside = 0 <= centre.real < image.shape[1] and 0 <= centre.imag < image.shape[0]
    return unseen <= patience and (inside or track.in_view)
