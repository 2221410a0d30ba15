"""The leaves that ask what a face does."""

from __future__ import annotations

from typing import Any

from fer_ros.behaviours.conditions import ActionCondition
from fer_ros.labels import ACTIONS

# About midway between a face at rest and one that shows the action (docs/signal.md). The actions
# that are missing here rise by only a few hundredths, which is less than faces differ.
USUAL_THRESHOLDS = {
    "smile": 0.5,
    "mouth_open": 0.3,
    "brow_raise": 0.3,
    "brow_lower": 0.4,
    "squint": 0.4,
    "eyes_closed": 0.5,
}


class IsAttentive(ActionCondition):
    """SUCCESS while the face has been turned to the camera, eyes open, for `hold_seconds`."""

    def __init__(self, name: str = "Is attentive?", **options: Any) -> None:
        super().__init__(name, "attentive", 1.0, **options)


class IsSpeaking(ActionCondition):
    """SUCCESS while the lips have moved as in speech for `hold_seconds`."""

    def __init__(self, name: str = "Is speaking?", **options: Any) -> None:
        super().__init__(name, "speaking", 1.0, **options)


class ShowsAction(ActionCondition):
    """SUCCESS while `action` has been `at_least` so strong, from 0 to 1, for `hold_seconds`."""

    def __init__(
        self, action: str, name: str | None = None, *, at_least: float | None = None, **options: Any
    ) -> None:
        if action not in ACTIONS:
            raise ValueError(f"there is no action {action!r}; they are {', '.join(ACTIONS)}")
        if at_least is None:
            if action not in USUAL_THRESHOLDS:
                raise ValueError(f"{action} is too slight for a usual threshold: give at_least")
            at_least = USUAL_THRESHOLDS[action]
        if not 0 < at_least <= 1:
            raise ValueError(f"at_least must be above 0 and at most 1, not {at_least!r}")
        super().__init__(name or f"ShowsAction({action})", action, at_least, **options)
