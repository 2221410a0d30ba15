"""Reads an image message from its CDR bytes without copying the pixels."""

from __future__ import annotations

import struct
from typing import NamedTuple

from fer_ros.frames.compressed import CompressedFrame
from fer_ros.frames.encodings import BadFrameError, RawFrame

RAW = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"

Frame = RawFrame | CompressedFrame


class Stamped(NamedTuple):
    stamp_ns: int
    frame_id: str
    frame: Frame


class _Fields:
    def __init__(self, message: bytes) -> None:
        self._view, self._offset = memoryview(message), 4
        self._order = "<" if message[1] & 1 else ">"

    def number(self, code: str = "I") -> int:
        size = struct.calcsize(code)
        start = self._offset + -self._offset % size
        self._offset = start + size
        number: int = struct.unpack_from(self._order + code, self._view, start)[0]
        return number

    def octets(self) -> memoryview:
        length = self.number()
        self._offset += length
        return self._view[self._offset - length : self._offset]

    def text(self) -> str:
        return str(self.octets()[:-1], "utf-8", "replace")


def parse_image(message: bytes, compressed: bool) -> Stamped:
    try:
        fields = _Fields(message)
        stamp_ns = fields.number("i") * 10**9 + fields.number()
        frame_id = fields.text()
        if compressed:
            return Stamped(stamp_ns, frame_id, CompressedFrame(fields.text(), fields.octets()))
        height, width, encoding = fields.number(), fields.number(), fields.text()
        frame = RawFrame(
            height, width, encoding, fields.number("B"), fields.number(), fields.octets()
        )
        return Stamped(stamp_ns, frame_id, frame)
    except (struct.error, IndexError) as error:
        raise BadFrameError(f"the message is cut off after {len(message)} bytes") from error
