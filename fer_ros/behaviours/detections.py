"""The ids and scores in vision_msgs messages, read straight from their CDR bytes.

rclpy builds several poses for every score, which costs a tree more than the faces cost the node.
"""

from __future__ import annotations

import functools
import struct
from typing import Any

from rclpy.serialization import deserialize_message

POSE_DOUBLES = 7 + 36  # a geometry_msgs/PoseWithCovariance
BOX_DOUBLES = 5


class Detections:
    """One serialised message, whose class `kind` is Detection2D or Detection2DArray.

    `scores` has each face's results by name, under its id. `words` has the first of those names.
    """

    def __init__(self, cdr: bytes, kind: Any) -> None:
        self._cdr, self._kind = cdr, kind
        reader, count = _Reader(cdr), 1
        if kind.__name__ == "Detection2DArray":
            reader.skip_header()
            count = reader.integer()
        self.scores = dict(reader.detection() for _ in range(count))
        self.words = {
            face_id: next(iter(scores)) for face_id, scores in self.scores.items() if scores
        }

    @functools.cached_property
    def message(self) -> Any:
        """The whole message, as rclpy gives it."""
        return deserialize_message(self._cdr, self._kind)


class _Reader:
    def __init__(self, cdr: bytes) -> None:
        # The first four bytes give the byte order, and alignment counts from their end.
        self._data, self._offset = cdr[4:], 0
        order = "<" if cdr[1] & 1 else ">"
        self._integer, self._double = f"{order}I", f"{order}d"

    def detection(self) -> tuple[str, dict[str, float]]:
        self.skip_header()
        scores = {}
        for _ in range(self.integer()):
            name = self._text()
            start = self._advance(8, 1 + POSE_DOUBLES)
            scores[name] = struct.unpack_from(self._double, self._data, start)[0]
        self._advance(8, BOX_DOUBLES)
        return self._text(), scores

    def skip_header(self) -> None:
        self._advance(4, 2)
        self._text()

    def integer(self) -> int:
        return struct.unpack_from(self._integer, self._data, self._advance(4, 1))[0]

    def _text(self) -> str:
        length = self.integer()
        start = self._advance(1, length)
        return self._data[start : start + length - 1].decode(errors="replace")

    def _advance(self, size: int, count: int) -> int:
        """Pass over `count` fields of `size` bytes, and give the offset of the first."""
        start = self._offset + -self._offset % size
        self._offset = start + size * count
        return start
