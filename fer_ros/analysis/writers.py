"""The formats that `fer analyze` writes. Each takes moments one by one and keeps none."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from fer_ros.analysis.episodes import Episodes
from fer_ros.analysis.replay import Moment
from fer_ros.faces.location import Intrinsics, locate
from fer_ros.media.calibration import intrinsics_of
from fer_ros.media.drawing import annotate
from fer_ros.media.messages import Messages
from fer_ros.media.spreadsheet import Sheet
from fer_ros.media.video import VideoWriter
from fer_ros.observation import Face


class Writer(Protocol):
    def add(self, moment: Moment) -> None: ...
    def close(self) -> None: ...


def _camera(moment: Moment) -> Intrinsics | None:
    with contextlib.suppress(ValueError):
        if moment.shot.camera_info is not None:
            return intrinsics_of(moment.shot.camera_info, moment.shot.topic, *moment.shape)
    return None


def _rounded(values: Sequence[float], digits: int) -> list[float]:
    return [round(value, digits) for value in values]


class JsonLines:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8")

    def add(self, moment: Moment) -> None:
        if moment.is_frame:
            seen, camera = moment.seen, _camera(moment)
            line = {
                "source": moment.shot.source,
                "stamp_ns": moment.shot.stamped.stamp_ns,
                "seconds": round(moment.seconds, 4),
                "expression": seen.expression,
                "reason": seen.reason,
                "addressee": seen.addressee and seen.addressee.id,
                "faces": [self._face(face, camera) for face in seen.faces],
            }
            self._file.write(json.dumps(line) + "\n")

    def close(self) -> None:
        self._file.close()

    def _face(self, face: Face, camera: Intrinsics | None) -> dict[str, Any]:
        return {
            "id": face.id,
            "box": _rounded(face.box, 2),
            "score": round(face.score, 4),
            "expression": face.expression,
            "confidence": round(face.confidence, 4),
            "reason": face.reason,
            "probabilities": {label: round(p, 4) for label, p in face.probabilities.items()},
            "pose": _rounded(face.pose, 1),
            "position": camera and _rounded(locate(face, camera).position, 3),
        }


class FaceRows:
    HEADING = (
        "source", "stamp_ns", "seconds", "id", "addressee", "expression", "confidence", "reason",
        "score", "x", "y", "width", "height", "yaw", "pitch", "roll",
    )  # fmt: skip

    def __init__(self, path: Path, labels: Sequence[str]) -> None:
        self._sheet = Sheet(path, [*self.HEADING, *(f"p_{label}" for label in labels)])
        self._width = len(self.HEADING) + len(labels)
        self.close = self._sheet.close

    def add(self, moment: Moment) -> None:
        frame = moment.shot.source, moment.shot.stamped.stamp_ns, moment.seconds
        if moment.is_frame and not moment.seen.faces:
            self._sheet.add([*frame, *[""] * (self._width - len(frame))])
        for face in moment.seen.faces:
            said = face.id, int(face is moment.seen.addressee), face.expression, face.confidence
            view = face.score, *_rounded(face.box, 2), *_rounded(face.pose, 1)
            self._sheet.add([*frame, *said, face.reason, *view, *face.probabilities.values()])


class EpisodeRows:
    HEADING = ("source", "id", "expression", "start", "end", "frames", "confidence")

    def __init__(self, path: Path) -> None:
        self._sheet, self._episodes = Sheet(path, self.HEADING), Episodes()
        self.close = self._sheet.close

    def add(self, moment: Moment) -> None:
        for e in self._episodes.add(moment):
            row = e.face_id, e.expression, e.start, e.end, e.frames, e.confidence_sum / e.frames
            self._sheet.add([moment.shot.source, *row])


class Video:
    """Its time 0 is `start` seconds after the recording's first image."""

    def __init__(self, path: Path, clean: bool, start: float) -> None:
        self._writer, self._clean, self._start = VideoWriter(path), clean, start
        self.close = self._writer.close

    def add(self, moment: Moment) -> None:
        if moment.is_frame:
            bgr = moment.shot.stamped.frame.bgr()
            self._writer.write(
                moment.seconds - self._start, bgr if self._clean else annotate(bgr, moment.seen)
            )


class ResultBag:
    def __init__(self, path: Path) -> None:
        from fer_ros.media.bags.types import message_class
        from fer_ros.media.bags.writer import BagWriter

        topics = {
            "/fer/expression": "std_msgs/String",
            "/fer/faces": "vision_msgs/Detection2DArray",
            "/fer/events": "vision_msgs/Detection2D",
        }
        self._bag, self._messages = BagWriter(path, topics), Messages(message_class, "face")
        self._string = message_class("std_msgs/String")
        self.close = self._bag.close

    def add(self, moment: Moment) -> None:
        seen, camera, at = moment.seen, _camera(moment), moment.shot.recorded_ns
        header = self._messages.header(*moment.shot.stamped[:2])
        self._bag.write("/fer/expression", at, self._string(seen.expression))
        self._bag.write("/fer/faces", at, self._messages.faces(header, seen, camera))
        for event in seen.events:
            self._bag.write("/fer/events", at, self._messages.event(header, event, camera))
