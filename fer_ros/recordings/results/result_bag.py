"""A bag of the topics that the node would have published."""

from __future__ import annotations

import contextlib
from pathlib import Path

from fer_ros.faces.location import Intrinsics
from fer_ros.frames.calibration import approximate_intrinsics, intrinsics_of
from fer_ros.messages.cdr import Header
from fer_ros.messages.results import TOPICS, Results
from fer_ros.recordings.replay import Moment
from fer_ros.settings import Settings


def camera_of(moment: Moment, field_of_view: float = 0.0) -> Intrinsics | None:
    """The calibration that came with the frame, if it fits.

    Otherwise an `approximate` one for `field_of_view` in degrees, or None if that is 0.
    """
    with contextlib.suppress(ValueError):
        if moment.shot.camera_info is not None:
            return intrinsics_of(moment.shot.camera_info, moment.shot.topic, *moment.shape)
    return approximate_intrinsics(field_of_view, *moment.shape)


class ResultBag:
    """Writes each moment's messages to a bag at `path`, under the time of its recording."""

    def __init__(self, path: Path, settings: Settings) -> None:
        from fer_ros.recordings.bags.writer import BagWriter

        self._bag = BagWriter(path, {f"/fer/{topic}": kind for topic, kind in TOPICS.items()})
        self._results, self._field_of_view = Results("face"), settings.field_of_view
        self.close = self._bag.close

    def add(self, moment: Moment) -> None:
        header = Header(moment.shot.stamped.stamp_ns, moment.shot.stamped.frame_id)
        self._results.update(header, moment.seen, camera_of(moment, self._field_of_view))
        for topic in TOPICS:
            for message in self._results.messages(topic):
                self._bag.write_cdr(f"/fer/{topic}", moment.shot.recorded_ns, message)
