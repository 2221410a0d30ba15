"""Writes a ROS 2 bag: a folder, or a single `.mcap` or `.db3` file."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from fer_ros.recordings.bags.types import full_name, typestore


class BagWriter:
    """`path` must be in a folder of its own, as `staged` gives it; `topics` maps names to types."""

    def __init__(self, path: Path, topics: dict[str, str]) -> None:
        self._path, self._single = path, path.suffix in (".mcap", ".db3")
        self._folder = path.with_name("bag") if self._single else path
        plugin = StoragePlugin.SQLITE3 if path.suffix == ".db3" else StoragePlugin.MCAP
        self._writer = Writer(self._folder, version=8, storage_plugin=plugin)
        self._writer.open()
        self._connections = {
            topic: self._writer.add_connection(topic, full_name(kind), typestore=typestore())
            for topic, kind in topics.items()
        }

    def write(self, topic: str, recorded_ns: int, message: Any) -> None:
        """`message` is of the topic's `message_class`."""
        kind = self._connections[topic].msgtype
        self.write_cdr(topic, recorded_ns, typestore().serialize_cdr(message, kind))

    def write_cdr(self, topic: str, recorded_ns: int, message: bytes | memoryview) -> None:
        """`message` is serialised already."""
        self._writer.write(self._connections[topic], recorded_ns, message)

    def close(self) -> None:
        """Write the index and the metadata."""
        self._writer.close()
        if self._single:
            (self._folder / f"bag{self._path.suffix}").rename(self._path)
            shutil.rmtree(self._folder)
