"""The formats that `fer analyze` writes. Each takes moments one by one and keeps none."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from fer_ros.faces.location import Intrinsics, locate
from fer_ros.observation import Face
from fer_ros.recordings.episodes import Episodes
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.result_bag import camera_of
from fer_ros.tables.writer import Sheet


class Writer(Protocol):
    def add(self, moment: Moment) -> None: ...
    def close(self) -> None: ...


def _rounded(values: Sequence[float], digits: int) -> list[float]:
    return [round(value, digits) for value in values]


class JsonLines:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8")

    def add(self, moment: Moment) -> None:
        if moment.is_frame:
            seen, camera = moment.seen, camera_of(moment)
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
