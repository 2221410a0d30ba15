"""Keeps an id on each face, from frame to frame and while it is out of sight."""

from __future__ import annotations

import itertools
import math

import numpy as np

from fer_ros.faces.box_index import BoxIndex
from fer_ros.faces.camera_motion import STILL
from fer_ros.faces.changes import Changes
from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.face_network import CROP_SIDE, FaceFit
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.regions import BLOCKS_PER_FACE
from fer_ros.faces.search import SLACK_SECONDS, Search
from fer_ros.faces.track import MAX_GROWTH, Track, look_of

MISSED_FRAMES, SLOWEST_SECONDS = 3, 15.0
COMPARE_SECONDS = 0.2  # between the coarse frames that show changes and the camera's motion
QUICK_TURN = 0.3  # picture widths a second, from which they are compared twice as often
OVERLAP = 0.8  # crop sizes between the centres of faces that hide each other
CERTAIN_LOGIT = 9.0  # only a whole face gets this from both networks together
LOOK_WEIGHT = 3.0  # two people's looks differ by about 0.5, so this is worth 1.5 crop sizes


class Tracker:
    """After each `update`, `tracks` holds everyone whose visit goes on, in view or not."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self.clear()

    def clear(self) -> None:
        self.tracks: list[Track] = []
        self._tracks: list[Track] = []  # also those on probation
        self._changes = Changes()
        self._search = Search(self._changes)
        self._now = self._elapsed = 0.0
        self._shift = 0j
        self._motion, self._motion_seconds = STILL, math.inf  # the last one, and how long it took

    def update(self, image: np.ndarray, now: float, finder: FaceFinder) -> None:
        """Take in the next frame, at `now` seconds from the stream's start."""
        settings, self._elapsed, self._now = finder.settings, now - self._now, now
        # However slow the camera, someone may be missed in a frame or two.
        patience = max(settings.visit_seconds, min(MISSED_FRAMES * self._elapsed, SLOWEST_SECONDS))
        self._tracks = [
            track
            for track in self._tracks
            if track.goes_on(now, image.shape, patience, settings.out_of_view_seconds)
        ]
        is_quick = abs(self._shift) > QUICK_TURN * image.shape[1] * self._motion_seconds
        period = min(COMPARE_SECONDS / (2 if is_quick else 1), settings.scan_seconds)
        if now - self._changes.seconds + SLACK_SECONDS >= period:
            self._compare(image, finder)
        fits, was_read = self._follow(image, finder)
        if len(fits) < sum(track.in_view for track in self._tracks):
            fits += self._recover(image, finder, fits)
        elif found := self._search.step(image, now, self._elapsed, finder, fits, was_read):
            fits += found
            if not all(track.in_view for track in self._tracks):
                self._compare(image, finder)  # or have come back to someone
        if len(fits) > settings.max_faces:
            fits.sort(key=lambda fit: -fit.crop_box.size)
        self._assign(fits[: settings.max_faces], image.shape)
        self._end_probations(settings.min_face_score)

    def _recover(self, image: np.ndarray, finder: FaceFinder, fits: list[FaceFit]) -> list[FaceFit]:
        """Search for those who were in the last frame and could not be followed."""
        places = BoxIndex(fit.crop_box for fit in fits)
        in_view = {track: track.expected(self._now) for track in self._tracks if track.in_view}
        lost = {track: box for track, box in in_view.items() if not places.has_face(box)}
        if lost and not any(track.is_trusted for track in lost):
            # A face on probation is often none, and is not worth a search of the whole picture.
            return finder.search_around(image, [*lost.values()], fits)
        self._compare(image, finder)  # the camera may have jerked
        return finder.search(image, fits)

    def _compare(self, image: np.ndarray, finder: FaceFinder) -> None:
        """Find what has changed, and move the places of the unseen along with the picture."""
        if self._now == self._changes.seconds:
            return
        faces = [track.fit.crop_box for track in self._tracks if track.in_view]
        block = finder.smallest(image) / BLOCKS_PER_FACE
        self._motion_seconds = self._now - self._changes.seconds
        self._motion = self._changes.update(image, block, self._now, faces)
        middle = complex(image.shape[1], image.shape[0]) / 2
        self._shift = self._motion.at(middle)
        for track in self._tracks:
            if track.lost_view and (motion := self._changes.motion_since(track.lost_view)):
                track.regain_view(motion.at(middle))
            elif not track.in_view:
                track.pan(self._shift)

    def _camera_velocity(self, fit: FaceFit) -> complex:
        """How fast the camera has lately moved the picture at that face, in pixels a second."""
        return self._motion.at(fit.crop_box.centre) / self._motion_seconds

    def _follow(self, image: np.ndarray, finder: FaceFinder) -> tuple[list[FaceFit], bool]:
        """The known faces, and whether any had changed so that the network had to read it."""
        matched, places, crops = [], [], []
        for track in self._tracks:
            if track.in_view or track.is_coasting(self._now):
                template = track.template(self._now)
                place = track.expected(self._now, track.fit.cut_at if template else None)
                crop = cut(image, place, CROP_SIDE)
                if template and (fit := template.match(crop, place)):
                    matched.append(fit)
                else:
                    places.append(place)
                    crops.append(crop)
        return finder.follow(image, places, crops, matched), bool(places)

    def _assign(self, fits: list[FaceFit], shape: tuple[int, ...]) -> None:
        now, pairs = self._now, self._pairs(fits)
        if len(pairs) == len(fits) == len(self._tracks) == 1:  # as in most frames
            pairs[0][1].advance(fits[0], now, self._elapsed, self._camera_velocity(fits[0]), False)
            return
        coasting = [track for track in self._tracks if track.is_coasting(now)]
        expected = [track.expected(now) for track in coasting]
        index, unseen, unclaimed = BoxIndex(expected), {*self._tracks}, dict(enumerate(fits))

        def overlapping(box: CropBox) -> list[Track]:
            nearby = index.near(box.centre, OVERLAP * MAX_GROWTH * box.size)
            return [coasting[n] for n in nearby if expected[n].distance(box) < OVERLAP]

        for number, track in pairs:
            if number in unclaimed and track in unseen:
                fit = unclaimed.pop(number)
                unseen.remove(track)
                crowded = len(self._tracks) > 1 and bool({*overlapping(fit.crop_box)} - {track})
                track.advance(fit, now, self._elapsed, self._camera_velocity(fit), crowded)
        for track in unseen:
            if track.in_view:
                track.lose(self._camera_velocity(track.fit), self._elapsed, self._changes.lost_view)
            track.wait(self._elapsed, shape)
        # A face that comes out from behind something first shows as a smaller, doubtful one.
        self._tracks += [
            Track(next(self._ids), fit, now)
            for fit in unclaimed.values()
            if fit.face_logit > CERTAIN_LOGIT or unseen.isdisjoint(overlapping(fit.crop_box))
        ]

    def _pairs(self, fits: list[FaceFit]) -> list[tuple[int, Track]]:
        """Each fit's number with each track that it may belong to, the best matches first."""
        # A fit that a template made shares the network's outputs with the track's last one.
        by_outputs = {id(fit.outputs): number for number, fit in enumerate(fits)}
        sure = {
            t: by_outputs[key] for t in self._tracks if (key := id(t.fit.outputs)) in by_outputs
        }
        pairs = [(number, track) for track, number in sure.items()]
        if len(pairs) == len(fits):
            return pairs
        now, index = self._now, BoxIndex(fit.crop_box for fit in fits)
        taken, options = {*sure.values()}, []
        for track in (track for track in self._tracks if track not in sure):
            place = track.expected(now)
            pixels = track.reach(now) * MAX_GROWTH * place.size
            pixels += abs(place.centre - track.last_place().centre)
            options += [
                (mismatch, track.id, number, track)
                for number in index.near(place.centre, pixels)
                if number not in taken
                and (mismatch := track.mismatch(fits[number].crop_box, now)) < math.inf
            ]
        if len(options) > 1:
            looks = {number: look_of(fits[number]) for number in {each[2] for each in options}}
            options.sort(key=lambda o: (o[0] - LOOK_WEIGHT * float(looks[o[2]] @ o[3].look), o[1]))
        return pairs + [o[2:] for o in options]

    def _end_probations(self, min_score: float) -> None:
        """On probation, each frame needs the score of a new face."""
        self._tracks = [
            track
            for track in self._tracks
            if track.is_trusted or (track.in_view and track.fit.score >= min_score)
        ]
        for track in self._tracks:
            track.is_trusted = track.is_trusted or track.seen_seconds >= track.trusted_seconds
        self.tracks = [track for track in self._tracks if track.is_trusted]
