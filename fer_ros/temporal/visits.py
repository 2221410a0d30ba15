"""What is remembered about each visitor, and the events and the one word that follow from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fer_ros.faces.sighting import Sighting
from fer_ros.faces.tracker import COAST_SECONDS, Track
from fer_ros.labels import APPEARED, CHANGED, LEFT, NOBODY, UNKNOWN
from fer_ros.observation import Event, Face, Observation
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
    label: SteadyLabel
    speech: Speech
    attention: Attention
    unseen_seconds: float = 0.0


class Visits:
    def __init__(self) -> None:
        self._visits: dict[int, Visit] = {}
        self._addressee = Addressee()

    def update(
        self,
        stamp_ns: int,
        tracks: Sequence[Track],
        sightings: dict[int, Sighting],
        elapsed: float,
        settings: Settings,
    ) -> Observation:
        """`tracks` is everyone whose visit goes on; `sightings` are of those in view, by id."""
        speeds = {track.id: abs(track.velocity) for track in tracks}
        gone = [face_id for face_id in self._visits if face_id not in speeds]
        events = [Event(LEFT, self._visits.pop(face_id).face) for face_id in gone]
        for face_id, visit in self._visits.items():
            if face_id not in sightings:
                visit.unseen_seconds += elapsed
        for face_id, sighting in sightings.items():
            events += self._see(face_id, sighting, elapsed, settings)
        faces = [self._visits[face_id].face for face_id in sightings]
        self._addressee.update(faces, speeds, elapsed, settings)
        chosen = self._addressee.id
        faces.sort(key=lambda face: (face.id != chosen, -face.size))
        addressee = faces[0] if chosen in sightings else None
        return Observation(stamp_ns, faces, events, addressee, *self._word(), chosen)

    def _see(
        self, face_id: int, sighting: Sighting, elapsed: float, settings: Settings
    ) -> list[Event]:
        before = self._visits.get(face_id)
        # After a long absence the old label says nothing about the present.
        recent = before if before and before.unseen_seconds <= COAST_SECONDS else None
        label, speech, attention = (
            (recent.label, recent.speech, recent.attention)
            if recent
            else (SteadyLabel(), Speech(), Attention())
        )
        attention.update(sighting, elapsed)
        speech.update(None if sighting.flaw else sighting.landmarks, elapsed)
        beginning = speech.may_be_beginning(sighting.actions["brow_raise"])
        step = elapsed if recent else 0.0
        label.update(
            sighting.probabilities, sighting.flaw, speech.speaking, step, settings, beginning
        )
        verdict = label.label, label.confidence, label.reason
        face = sighting.to_face(face_id, verdict, speech.speaking, attention.attentive)
        self._visits[face_id] = Visit(face, label, speech, attention)
        events = [] if before else [Event(APPEARED, face)]
        if face.expression != (before.face.expression if before else UNKNOWN):
            events.append(Event(CHANGED, face))
        return events

    def _word(self) -> tuple[str, str]:
        if self._addressee.id is not None:
            visit = self._visits[self._addressee.id]
            if visit.unseen_seconds <= BLINK_SECONDS:
                return visit.face.expression, visit.face.reason
        unseen = min((visit.unseen_seconds for visit in self._visits.values()), default=None)
        if unseen is None or unseen > HIDDEN_SECONDS:
            return NOBODY, ""
        return UNKNOWN, HIDDEN if unseen or self._addressee.id is not None else NO_ADDRESSEE

    def hold(self, face_id: int | None) -> bool:
        """See `Recognizer.hold_addressee`."""
        if face_id is not None and face_id not in self._visits:
            return False
        self._addressee.held_id = face_id
        return True

    def end(self) -> list[Event]:
        events = [Event(LEFT, visit.face) for visit in self._visits.values()]
        self._visits, self._addressee = {}, Addressee()
        return events
