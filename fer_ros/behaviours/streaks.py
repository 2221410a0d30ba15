"""How long something has been true of a face. Times are arguments, in seconds.

bt_plugin's decisions.hpp decides the same way, and one table of scenarios tests both.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fer_ros.labels import NO_CAMERA, NOBODY, UNKNOWN

# A face that is out of view keeps its word, and is then `unknown`, as long as the addressee does.
BLINK_SECONDS = 0.2
HIDDEN_SECONDS = 0.8
FORGET_SECONDS = 600.0


@dataclass
class Streak:
    """Whether the words heard have been ones that it `accepts` for `hold_seconds`.

    Once held, it stays so through `grace_seconds` of other words. A silence of over
    `max_age_seconds` ends it.
    """

    accepts: Callable[[str], bool]
    hold_seconds: float
    max_age_seconds: float
    grace_seconds: float = 0.0
    heard: float = -math.inf
    _word: str = ""
    _since: float = math.inf
    _accepted: float = -math.inf
    _held: bool = False

    def hear(self, now: float, word: str) -> None:
        if not self.word(now):
            self._since, self._held = math.inf, False
        self._word, self.heard = word, now
        if self.accepts(word):
            self._since, self._accepted = min(self._since, now), now
            # Held until the last message, not until now: silence proves nothing.
            self._held = self._held or now - self._since >= self.hold_seconds
        else:
            self._since = math.inf
            self._held = self._held and now - self._accepted < self.grace_seconds

    def word(self, now: float) -> str:
        """The latest word, or an empty string if it is stale."""
        return self._word if now - self.heard <= self.max_age_seconds else ""

    def is_held(self, now: float) -> bool:
        return self._held and bool(self.word(now))


@dataclass
class _Face:
    streak: Streak
    word: str
    seen: float


class FaceStreaks:
    """A copy of `blank` for every face, so that a leaf may be pointed at any of them later."""

    def __init__(self, blank: Streak) -> None:
        self._absent = copy.copy(blank)  # of any face that has not been seen
        self._faces: dict[str, _Face] = {}
        self.camera_lost = False

    def hear(self, now: float, words: Mapping[str, str]) -> None:
        """`words` has the word for each id in one frame."""
        for face_id, word in words.items():
            known = self._faces.get(face_id)
            streak = known.streak if known else copy.copy(self._absent)
            self._faces[face_id] = _Face(streak, word, now)
        for face_id, face in list(self._faces.items()):
            face.streak.hear(now, self._word(face.word, now - face.seen))
            if now - face.seen > FORGET_SECONDS:
                del self._faces[face_id]
        self._absent.hear(now, self._word(NOBODY, math.inf))

    def of(self, face_id: str) -> Streak:
        face = self._faces.get(face_id)
        return face.streak if face else self._absent

    def _word(self, last_word: str, unseen_seconds: float) -> str:
        if self.camera_lost:
            return NO_CAMERA
        if unseen_seconds <= BLINK_SECONDS:
            return last_word
        return UNKNOWN if unseen_seconds <= HIDDEN_SECONDS else NOBODY
