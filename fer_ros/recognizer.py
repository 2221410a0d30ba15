"""The pipeline from an image to expressions. It knows no ROS and reads no clock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from fer_ros.faces.description import describe, redescribe
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.quality import TOO_DARK, is_dark
from fer_ros.faces.track import Track
from fer_ros.faces.tracker import Tracker
from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN
from fer_ros.methods import load_classifier
from fer_ros.observation import Event, Face, Observation
from fer_ros.settings import Settings
from fer_ros.temporal.attention import Attention
from fer_ros.temporal.steady import AMBIGUOUS
from fer_ros.temporal.visits import Visits

MAX_REWIND_SECONDS = 0.5  # a stamp further back than this starts a new stream


class Recognizer:
    """Images are uint8 arrays, grey or BGR. One recognizer serves one stream, from one thread."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.configure(self.settings)
        self._tracker = Tracker()
        self._visits = Visits()
        self._start_ns: int | None = None
        self._now = 0.0  # seconds since the start
        self._shape: tuple[int, ...] = ()

    def configure(self, settings: Settings) -> None:
        """Change the settings in mid-stream. After a ValueError the old ones still hold.

        The model file is read anew if it is another, or if the very same settings are given again.
        """
        finder, choice = (
            FaceFinder(settings),
            attrgetter("method", "model", "runtime", "prior_balance"),
        )
        if settings == self.settings or choice(settings) != choice(self.settings):
            self.classifier = load_classifier(settings)
        self.settings, self._finder = settings, finder
        self._described: dict[int, Face] = {}  # in the last frame

    def process(self, image: np.ndarray, stamp_ns: int) -> Observation:
        """The next frame of the stream."""
        _check(image)
        elapsed, ended = self._advance(stamp_ns, image.shape[:2])
        self._tracker.update(image, self._now, self._finder)
        tracks = self._tracker.tracks
        faces = self._describe_tracks(image, [track for track in tracks if track.in_view])
        seen = self._visits.update(stamp_ns, tracks, faces, self._now, elapsed, self.settings)
        if ended:
            seen = replace(seen, events=ended + seen.events)
        return _unless_dark(seen, image)

    def process_still(self, image: np.ndarray) -> Observation:
        """One photo; no state is read or kept. The largest face is the addressee."""
        _check(image)
        fits = dict(enumerate(self._finder.search_still(image), 1))
        faces = [self._judge(face) for face in self._describe(image, fits)]
        if not faces:
            return _unless_dark(Observation(0, [], [], None, NOBODY), image)
        first = faces[0]
        return Observation(0, faces, [], first, first.expression, first.reason, first.id)

    def hold_addressee(self, face_id: int | None) -> bool:
        """Keep this face the addressee, wherever it looks, until its visit ends; None lets go.

        False, and nothing changes, if no visit has that id.
        """
        return self._visits.hold(face_id)

    def rewind(self) -> None:
        """The next frame begins a new stream, and its events say who has left."""
        self._start_ns = None

    def finish(self, stamp_ns: int) -> Observation:
        """The stream has ended: everyone leaves, and is forgotten."""
        self._tracker.clear()
        self._start_ns = None
        return Observation(stamp_ns, [], self._visits.end(), None, NO_CAMERA)

    def _advance(self, stamp_ns: int, shape: tuple[int, ...]) -> tuple[float, list[Event]]:
        """Seconds since the last frame, and the visits that a break in the stream ends."""
        if self._start_ns is not None and shape == self._shape:
            elapsed = (stamp_ns - self._start_ns) / 1e9 - self._now
            if elapsed >= -MAX_REWIND_SECONDS:
                self._now += max(elapsed, 0.0)
                return max(elapsed, 0.0), []
        ended = self.finish(stamp_ns).events
        self._start_ns, self._now, self._shape = stamp_ns, 0.0, shape
        return 0.0, ended

    def _describe(self, image: np.ndarray, fits: Mapping[int, FaceFit]) -> list[Face]:
        if not fits:
            return []
        rows = self.classifier.probabilities(image, [*fits.values()]).tolist()
        labels = self.classifier.labels
        return [
            describe(image, face_id, fit, dict(zip(labels, row, strict=True)), self.settings)
            for (face_id, fit), row in zip(fits.items(), rows, strict=True)
        ]

    def _describe_tracks(self, image: np.ndarray, tracks: Sequence[Track]) -> dict[int, Face]:
        """A face that has only moved since it was last read is not classified again."""
        faces, changed = {}, {}
        for track in tracks:
            if track.is_carried_over and track.id in self._described:
                faces[track.id] = redescribe(image, self._described[track.id], track.fit)
            else:
                changed[track.id] = track.fit
        self._described = faces | {face.id: face for face in self._describe(image, changed)}
        return self._described

    def _judge(self, face: Face) -> Face:
        """Label it by this one image."""
        attention, label = Attention(), face.likeliest
        attention.update(face, 0.0)
        face = replace(face, attentive=attention.attentive)
        if face.reason or face.probabilities[label] < self.settings.min_confidence:
            return replace(face, reason=face.reason or AMBIGUOUS)
        return replace(face, expression=label, confidence=face.probabilities[label])


def _unless_dark(seen: Observation, image: np.ndarray) -> Observation:
    if not seen.faces and is_dark(image):
        return replace(seen, expression=UNKNOWN, reason=TOO_DARK)
    return seen


def _check(image: np.ndarray) -> None:
    if not isinstance(image, np.ndarray):
        raise TypeError(f"the image must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.shape[2:] not in ((), (3,)) or image.ndim < 2:
        raise ValueError(
            "the image must be uint8, height x width (grey) or height x width x 3 (BGR), "
            f"not {image.dtype} of shape {image.shape}"
        )
    if not image.size:
        raise ValueError(f"the image is empty: its shape is {image.shape}")
