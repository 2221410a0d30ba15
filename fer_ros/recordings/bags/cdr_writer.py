"""Writes messages that are serialised already into a bag."""

from __future__ import annotations

from fer_ros.recordings.bags.writer import BagWriter


class CdrBagWriter(BagWriter):
    def write_cdr(self, topic: str, recorded_ns: int, message: bytes) -> None:
        self._writer.write(self._connections[topic], recorded_ns, message)
