"""The stretches for which each face, or the one word, stayed the same."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from fer_ros.recordings.replay import Moment


class Run(NamedTuple):
    """Seconds from the recording's first image."""

    start: float
    end: float
    label: str


class Runs:
    """A word over time. Each lasts until the next one is said."""

    def __init__(self) -> None:
        self._changes: list[tuple[float, str]] = []
        self._now = 0.0

    def add(self, seconds: float, word: str) -> None:
        self._now = seconds
        if not self._changes or self._changes[-1][1] != word:
            self._changes.append((round(seconds, 5), word))

    def all(self) -> list[Run]:
        ends = [start for start, _ in self._changes[1:]] + [round(self._now, 5)]
        pairs = zip(self._changes, ends, strict=False)
        return [Run(start, end, word) for (start, word), end in pairs if end > start]


@dataclass
class Episode:
    face_id: int
    expression: str
    start: float
    end: float = 0.0  # when the face was last seen with this label, or when the next label began
    frames: int = 0
    confidence_sum: float = 0.0


class Episodes:
    """Follows every face's label."""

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


class FaceRuns:
    """Keeps each face's episodes, by its id."""

    def __init__(self) -> None:
        self.by_id: dict[int, list[Run]] = {}
        self._episodes = Episodes()

    def add(self, moment: Moment) -> None:
        for episode in self._episodes.add(moment):
            run = Run(episode.start, episode.end, episode.expression)
            self.by_id.setdefault(episode.face_id, []).append(run)
