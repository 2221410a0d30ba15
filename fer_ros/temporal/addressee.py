"""Chooses the one person whom the robot is dealing with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from fer_ros.observation import Face
from fer_ros.settings import Settings

PASSING_SPEED = 2.5  # face sizes a second across the image: about 0.4 m/s
PATIENCE_SECONDS = 1.0  # how long the addressee may look away or be hidden
NEARER = 1.3  # a rival must be this much larger, so that the choice does not hop
HANDOVER_SECONDS = 0.2  # nobody is the addressee for this long between two people


class Addressee:
    """After each `update`, `id` is that face's, or None."""

    def __init__(self) -> None:
        self.id: int | None = None
        self.held_id: int | None = None  # whom the robot has asked for, until their visit ends
        self._attention: dict[int, float] = {}  # seconds that each face has been attentive
        self._size = 0.0
        self._absent_seconds = 0.0
        self._handover_seconds = 0.0

    def update(
        self, faces: Sequence[Face], speeds: Mapping[int, float], elapsed: float, settings: Settings
    ) -> None:
        """`speeds` holds everyone whose visit goes on, in pixels a second."""
        self._attention = {
            face.id: self._attention.get(face.id, -elapsed) + elapsed
            for face in faces
            if face.attentive
            and face.pose.turn < settings.max_turn
            and speeds[face.id] < PASSING_SPEED * face.size
        }
        attentive = [
            face for face in faces if self._attention.get(face.id, -1) >= settings.addressee_seconds
        ]
        nearest = max(attentive, key=lambda face: face.size, default=None)
        if self.held_id not in speeds:
            self.held_id = None
        if self.id is None:
            self._handover_seconds -= elapsed
            wanted = self.held_id or (nearest.id if nearest else None)
            if wanted is None or self._handover_seconds > 0:
                return
            self.id = wanted
        self._absent_seconds += elapsed
        for face in faces:
            if face.id == self.id and face.pose.turn < settings.max_turn:
                self._size, self._absent_seconds = face.size, 0.0
        if self.held_id is None:
            displaced = nearest is not None and nearest.size > NEARER * self._size
            is_over = displaced or self.id not in speeds or self._absent_seconds > PATIENCE_SECONDS
        else:
            is_over, self._absent_seconds = self.id != self.held_id, 0.0
        if is_over:
            self.id, self._handover_seconds = None, HANDOVER_SECONDS
