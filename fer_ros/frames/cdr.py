"""Reads an image message from its CDR bytes without copying the pixels."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple, Protocol

import numpy as np

from fer_ros.frames.compressed import CompressedFrame
from fer_ros.frames.encodings import BadFrameError, RawFrame

RAW = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
FOXGLOVE_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"


class Frame(Protocol):
    """A picture that is decoded when it is asked for, as uint8. Decoding raises BadFrameError."""

    @property
    def data(self) -> Any:
        """A buffer of bytes, which differs from one picture to the next."""

    def grey(self) -> np.ndarray:
        """Height x width."""

    def bgr(self) -> np.ndarray:
        """Height x width x 3."""

    def image(self, colour: bool = False) -> np.ndarray:
        """For the Recognizer: grey or BGR, whichever costs less, unless it needs `colour`."""


class Stamped(NamedTuple):
    """A frame, with its message's header."""

    stamp_ns: int
    frame_id: str
    frame: Frame


class _Fields:
    def __init__(self, message: bytes) -> None:
        self._view, self._offset = memoryview(message), 4
        self._order = "<" if message[1] & 1 else ">"

    def number(self, code: str = "I") -> int:
        size = struct.calcsize(code)
        start = self._offset + (4 - self._offset) % size  # aligned from the end of CDR's own header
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
    """Of a sensor_msgs/Image, or else a CompressedImage. Raises BadFrameError."""
    return parse_message(message, COMPRESSED if compressed else RAW)


def parse_message(message: bytes, kind: str) -> Stamped:
    """Of any of the four types above. A packet of video becomes a CompressedFrame."""
    try:
        fields = _Fields(message)
        stamp_ns = fields.number("i") * 10**9 + fields.number()
        frame_id = fields.text()
        return Stamped(stamp_ns, frame_id, _frame(fields, kind))
    except (struct.error, IndexError) as error:
        raise BadFrameError(f"the message is cut off after {len(message)} bytes") from error


def _frame(fields: _Fields, kind: str) -> Frame:
    if kind == COMPRESSED:
        return CompressedFrame(fields.text(), fields.octets())
    if kind == FOXGLOVE_VIDEO:
        data = fields.octets()
        return CompressedFrame(fields.text(), data)
    height, width, encoding = fields.number(), fields.number(), fields.text()
    if kind == FFMPEG_PACKET:
        for code in "QBB":  # pts, flags and is_bigendian
            fields.number(code)
        return CompressedFrame(encoding, fields.octets())
    return RawFrame(height, width, encoding, fields.number("B"), fields.number(), fields.octets())
