"""Whether someone is looking the camera's way."""

from __future__ import annotations

import math

from fer_ros.observation import Face

FACING_DEGREES = 35.0
SLACK_DEGREES = 5.0  # someone who is attentive may turn this much further, so it does not flicker
BLINK_SECONDS = 0.5  # a slow blink
CLOSED = 0.5  # `eyes_closed` from which the lids are down
# A smile narrows the eyes too, and a bowed head needs less of the lids to look at the floor.
SMILE_ALLOWANCE = 0.2
BOWED_DEGREES = 100.0  # of pitch, that would count as wholly closed eyes


def eyes_are_open(face: Face) -> bool:
    """And not cast down."""
    actions, bowed = face.actions, max(face.pose.pitch, 0.0) / BOWED_DEGREES
    return actions["eyes_closed"] + bowed < CLOSED + SMILE_ALLOWANCE * actions["smile"]


class Attention:
    """Follows one face; `attentive` is true while it is turned to the camera with open eyes."""

    def __init__(self) -> None:
        self._closed_seconds = math.inf
        self.attentive = False

    def update(self, face: Face, elapsed: float) -> None:
        self._closed_seconds = 0.0 if eyes_are_open(face) else self._closed_seconds + elapsed
        limit = FACING_DEGREES + SLACK_DEGREES if self.attentive else FACING_DEGREES
        self.attentive = face.pose.turn < limit and self._closed_seconds <= BLINK_SECONDS
