"""A bag of the topics that the node would have published."""

from __future__ import annotations

import contextlib
from pathlib import Path

from fer_ros.faces.location import Intrinsics
from fer_ros.frames.calibration import intrinsics_of
from fer_ros.messages.builder import Messages
from fer_ros.recordings.replay import Moment
from fer_ros.settings import Settings


def camera_of(moment: Moment) -> Intrinsics | None:
    """The calibration that came with the frame, if it fits."""
    with contextlib.suppress(ValueError):
        if moment.shot.camera_info is not None:
            return intrinsics_of(moment.shot.camera_info, moment.shot.topic, *moment.shape)
    return None


class ResultBag:
    def __init__(self, path: Path, settings: Settings) -> None:
        from fer_ros.recordings.bags.types import message_class
        from fer_ros.recordings.bags.writer import BagWriter

        topics = {
            "/fer/expression": "std_msgs/String",
            "/fer/faces": "vision_msgs/Detection2DArray",
            "/fer/addressee": "vision_msgs/Detection2D",
            "/fer/actions": "vision_msgs/Detection2DArray",
            "/fer/events": "vision_msgs/Detection2D",
        }
        self._bag, self._messages = BagWriter(path, topics), Messages(message_class, "face")
        self._string = message_class("std_msgs/String")
        self.close = self._bag.close

    def add(self, moment: Moment) -> None:
        seen, camera, at = moment.seen, camera_of(moment), moment.shot.recorded_ns
        header = self._messages.header(*moment.shot.stamped[:2])
        self._bag.write("/fer/expression", at, self._string(seen.expression))
        self._bag.write("/fer/faces", at, self._messages.faces(header, seen, camera))
        self._bag.write("/fer/addressee", at, self._messages.addressee(header, seen, camera))
        self._bag.write("/fer/actions", at, self._messages.actions(header, seen))
        for event in seen.events:
            self._bag.write("/fer/events", at, self._messages.event(header, event, camera))
