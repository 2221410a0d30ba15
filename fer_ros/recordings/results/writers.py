"""The text formats that `fer analyze` writes. Each takes a recording's moments one by one."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from fer_ros.faces.location import Intrinsics, locate
from fer_ros.labels import ACTIONS, NO_CAMERA, NOBODY, UNKNOWN
from fer_ros.observation import Face
from fer_ros.recordings.episodes import Episodes, FaceRuns, Runs
from fer_ros.recordings.replay import Moment
from fer_ros.recordings.results.extras import Extra
from fer_ros.recordings.results.result_bag import camera_of
from fer_ros.tables.elan import ADDRESSEE_TIER, MODEL_LABELLED, write_eaf
from fer_ros.tables.writer import Sheet


class Writer(Protocol):
    """One output: it takes each of a recording's moments, and is whole once it is closed."""

    def add(self, moment: Moment) -> None: ...
    def close(self) -> None: ...


def _rounded(values: Iterable[float], digits: int) -> list[float]:
    return [round(value, digits) for value in values]


class JsonLines:
    """An object for each frame."""

    def __init__(self, path: Path, extras: Sequence[Extra], field_of_view: float) -> None:
        self._file = path.open("w", encoding="utf-8")
        self._extras, self._field_of_view = extras, field_of_view

    def add(self, moment: Moment) -> None:
        if moment.is_frame:
            seen, camera = moment.seen, camera_of(moment, self._field_of_view)
            line = {
                "source": moment.shot.source,
                "stamp_ns": moment.shot.stamped.stamp_ns,
                "seconds": round(moment.seconds, 4),
                "expression": seen.expression,
                "reason": seen.reason,
                "addressee": seen.addressee and seen.addressee.id,
                "faces": [self._face(moment, face, camera) for face in seen.faces],
            }
            self._file.write(json.dumps(line) + "\n")

    def close(self) -> None:
        self._file.close()

    def _face(self, moment: Moment, face: Face, camera: Intrinsics | None) -> dict[str, Any]:
        return {
            "id": face.id,
            "box": _rounded(face.box, 2),
            "score": round(face.score, 4),
            "expression": face.expression,
            "confidence": round(face.confidence, 4),
            "reason": face.reason,
            "probabilities": {label: round(p, 4) for label, p in face.probabilities.items()},
            "actions": {name: round(value, 4) for name, value in face.actions.items()},
            "speaking": bool(face.speaking),
            "attentive": bool(face.attentive),
            "pose": _rounded(face.pose, 1),
            "position": camera and _rounded(locate(face, camera).position, 3),
            "position_approximate": camera and camera.approximate,
            **{extra.key: extra.of(moment, face).tolist() for extra in self._extras},
        }


class FaceRows:
    """A row for each face in each frame. A label that the model lacks has an empty column."""

    HEADING = (
        "source", "stamp_ns", "seconds", "id", "addressee", "expression", "confidence",
        "reason", "score", "x", "y", "width", "height", "yaw", "pitch", "roll",
    )  # fmt: skip

    def __init__(self, path: Path, labels: Sequence[str], extras: Sequence[Extra]) -> None:
        heading = [*self.HEADING, *(f"p_{label}" for label in labels), *ACTIONS]
        heading += ["speaking", "attentive", *(name for extra in extras for name in extra.columns)]
        heading.append("word")
        self._sheet, self._width = Sheet(path, heading), len(heading)
        self._labels, self._extras = labels, extras
        self.close = self._sheet.close

    def add(self, moment: Moment) -> None:
        shot = moment.shot
        frame = shot.source, shot.stamped.stamp_ns, moment.seconds
        if moment.is_frame and not moment.seen.faces:
            self._sheet.add(
                [*frame, *[""] * (self._width - len(frame) - 1), moment.seen.expression]
            )
        for face in moment.seen.faces:
            row: list[object] = [*frame, face.id, int(face is moment.seen.addressee)]
            row += face.expression, face.confidence, face.reason, face.score
            row += _rounded(face.box, 2) + _rounded(face.pose, 1)
            row += [face.probabilities.get(label, "") for label in self._labels]
            row += [face.actions[name] for name in ACTIONS]
            row += int(face.speaking), int(face.attentive)
            for extra in self._extras:
                row += extra.of(moment, face).ravel().tolist()
            self._sheet.add([*row, moment.seen.expression])


class EpisodeRows:
    """A row for each stretch in which a face kept one label."""

    HEADING = ("source", "id", "expression", "start", "end", "frames", "confidence")

    def __init__(self, path: Path) -> None:
        self._sheet, self._episodes = Sheet(path, self.HEADING), Episodes()
        self.close = self._sheet.close

    def add(self, moment: Moment) -> None:
        for e in self._episodes.add(moment):
            row = e.face_id, e.expression, e.start, e.end, e.frames, e.confidence_sum / e.frames
            self._sheet.add([moment.shot.source, *row])


class ElanDraft:
    """The one word and each face's episodes as tiers. `media` and `start` go to `write_eaf`."""

    def __init__(
        self, path: Path, labels: Sequence[str], media: Mapping[str, str] | None, start: float
    ) -> None:
        self._path, self._labels, self._media, self._start = path, labels, media, start
        self._words, self._faces = Runs(), FaceRuns()

    def add(self, moment: Moment) -> None:
        self._words.add(moment.seconds, moment.seen.expression)
        self._faces.add(moment)

    def close(self) -> None:
        tiers = {ADDRESSEE_TIER: self._words.all()}
        for face_id, runs in sorted(self._faces.by_id.items()):
            tiers[f"face {face_id}{MODEL_LABELLED}"] = runs
        words = *self._labels, UNKNOWN, NOBODY, NO_CAMERA
        write_eaf(self._path, tiers, words, self._media, self._start)
