"""What is remembered about each visitor, and the events and the one word that follow from it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fer_ros.faces.track import COAST_SECONDS, Track
from fer_ros.labels import APPEARED, CHANGED, LEFT, NOBODY, UNKNOWN
from fer_ros.observation import Event, Face, Observation, amended
from fer_ros.settings import Settings
from fer_ros.temporal.addressee import Addressee
from fer_ros.temporal.attention import Attention
from fer_ros.temporal.speech import Speech
from fer_ros.temporal.steady import SteadyLabel

HIDDEN = "hidden"
NO_ADDRESSEE = "no_addressee"
BLINK_SECONDS = 0.2  # the word survives a loss this short
HIDDEN_SECONDS = 0.8  # after a longer one, the room is empty


@dataclass
class Visit:
    face: Face
    label: SteadyLabel = field(default_factory=SteadyLabel)
    speech: Speech = field(default_factory=Speech)
    attention: Attention = field(default_factory=Attention)

    def see(self, face: Face, elapsed: float, is_first: bool, settings: Settings) -> None:
        """Take in a described face, and keep it with its label, speech and attention."""
        label, speech, flaw = self.label, self.speech, face.reason
        self.attention.update(face, elapsed)
        speech.update(None if flaw else face.landmarks, elapsed)
        beginning = speech.may_be_beginning(face.actions["brow_raise"])
        step = 0.0 if is_first else elapsed
        label.update(face.probabilities, flaw, speech.speaking, step, settings, beginning)
        self.face = amended(
            face,
            expression=label.label,
            confidence=label.confidence,
            reason=label.reason,
            speaking=speech.speaking,
            attentive=self.attention.attentive,
        )


class Visits:
    """Turns the tracker's faces into observations."""

    def __init__(self) -> None:
        self._visits: dict[int, Visit] = {}
        self._addressee = Addressee()

    def update(
        self,
        stamp_ns: int,
        tracks: Sequence[Track],
        described: Mapping[int, Face],
        now: float,
        elapsed: float,
        settings: Settings,
    ) -> Observation:
        """`tracks` is everyone whose visit goes on; those in view are `described`, by id."""
        speeds = {track.id: abs(track.own_velocity) for track in tracks}
        gone = [face_id for face_id in self._visits if face_id not in speeds]
        events = [Event(LEFT, self._visits.pop(face_id).face) for face_id in gone]
        for track in tracks:
            if track.in_view:
                events += self._see(track, described[track.id], elapsed, settings)
        faces = [self._visits[face_id].face for face_id in described]
        self._addressee.update(faces, speeds, elapsed, settings)
        chosen = self._addressee.id
        faces.sort(key=lambda face: (face.id != chosen, -face.size))
        addressee = faces[0] if chosen in described else None
        word, reason = self._word({track.id: now - track.seen_seconds for track in tracks})
        return Observation(stamp_ns, faces, events, addressee, word, reason, chosen)

    def _see(self, track: Track, face: Face, elapsed: float, settings: Settings) -> list[Event]:
        visit = self._visits.get(track.id)
        before, events = visit.face.expression if visit else UNKNOWN, [] if visit else [APPEARED]
        # After a long absence the old label says nothing about the present.
        is_first = visit is None or track.absence_seconds > COAST_SECONDS
        if visit is None or is_first:
            visit = self._visits[track.id] = Visit(face)
        visit.see(face, elapsed, is_first, settings)
        if visit.face.expression != before:
            events.append(CHANGED)
        return [Event(kind, visit.face) for kind in events]

    def _word(self, unseen_seconds: Mapping[int, float]) -> tuple[str, str]:
        chosen = self._addressee.id
        if chosen is not None and unseen_seconds[chosen] <= BLINK_SECONDS:
            face = self._visits[chosen].face
            return face.expression, face.reason
        unseen = min(unseen_seconds.values(), default=math.inf)
        if unseen > HIDDEN_SECONDS:
            return NOBODY, ""
        return UNKNOWN, HIDDEN if unseen or chosen is not None else NO_ADDRESSEE

    def hold(self, face_id: int | None) -> bool:
        """See `Recognizer.hold_addressee`."""
        if face_id is not None and face_id not in self._visits:
            return False
        self._addressee.held_id = face_id
        return True

    def end(self) -> list[Event]:
        """Everyone leaves."""
        events = [Event(LEFT, visit.face) for visit in self._visits.values()]
        self._visits, self._addressee = {}, Addressee()
        return events
