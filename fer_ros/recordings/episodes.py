"""The stretches for which each face kept one label."""

from __future__ import annotations

from dataclasses import dataclass

from fer_ros.recordings.replay import Moment


@dataclass
class Episode:
    face_id: int
    expression: str
    start: float
    end: float = 0.0  # when the face was last seen with this label, or when the next label began
    frames: int = 0
    confidence_sum: float = 0.0


class Episodes:
    def __init__(self) -> None:
        self._open: dict[int, Episode] = {}

    def add(self, moment: Moment) -> list[Episode]:
        """The episodes that this moment ends."""
        ended = []
        for event in moment.seen.events:
            if episode := self._open.pop(event.face.id, None):
                ended.append(episode)
                if (
                    any(face.id == episode.face_id for face in moment.seen.faces)
                    and episode.expression != event.face.expression
                ):
                    episode.end = moment.seconds
        for face in moment.seen.faces:
            episode = self._open.setdefault(
                face.id, Episode(face.id, face.expression, moment.seconds)
            )
            episode.end, episode.frames = moment.seconds, episode.frames + 1
            episode.confidence_sum += face.confidence
        return ended
