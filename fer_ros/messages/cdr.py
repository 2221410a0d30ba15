"""Writes messages as the CDR bytes that DDS and bags carry.

Building rclpy's message objects costs as much as sending them, and a publisher takes bytes too.
"""

from __future__ import annotations

import functools
import struct
from typing import NamedTuple

LITTLE_ENDIAN = b"\x00\x01\x00\x00"  # each message starts so, and its alignment counts from here


class Header(NamedTuple):
    """The fields of a std_msgs/Header."""

    stamp_ns: int
    frame_id: str


class Message:
    """A message whose fields are added in the order of its definition."""

    def __init__(self) -> None:
        self._data = bytearray(LITTLE_ENDIAN)

    def __bytes__(self) -> bytes:
        return bytes(self._data)

    def add(self, fields: bytes, alignment: int = 4) -> None:
        """Fields that are packed already. `alignment` is the size of the first, in bytes."""
        padding = (len(LITTLE_ENDIAN) - len(self._data)) % alignment
        self._data += bytes(padding)
        self._data += fields

    def integers(self, *values: int) -> None:
        """32-bit fields, or the length that comes before a sequence."""
        self.add(struct.pack(f"<{len(values)}i", *values))

    def floats(self, *values: float) -> None:
        self.add(struct.pack(f"<{len(values)}f", *values))

    def doubles(self, *values: float) -> None:
        self.add(struct.pack(f"<{len(values)}d", *values), 8)

    def boolean(self, value: bool) -> None:
        self._data.append(value)

    def text(self, text: str) -> None:
        self.add(_packed_text(text))

    def header(self, header: Header) -> None:
        stamp = struct.pack("<iI", *divmod(header.stamp_ns, 10**9))
        self.add(stamp + _packed_text(header.frame_id))


def headed(header: Header) -> Message:
    """A message whose first field is this header."""
    message = Message()
    message.header(header)
    return message


@functools.lru_cache(maxsize=1024)
def aligned_text(text: str) -> bytes:
    """A string that stands between two doubles."""
    packed = _packed_text(text)
    return packed + bytes(-len(packed) % 8)


@functools.lru_cache(maxsize=1024)
def _packed_text(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return struct.pack("<I", len(encoded)) + encoded
