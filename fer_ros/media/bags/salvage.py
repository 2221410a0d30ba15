"""Reads a bag's file from its start, for when a power loss has left it without an index.

Each reader goes on until the damage makes it raise.
"""

from __future__ import annotations

import bz2
import contextlib
import io
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
from mcap.reader import NonSeekingReader

ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


class Record(NamedTuple):
    topic: str
    kind: str
    recorded_ns: int
    data: bytes


def salvage(path: Path) -> Iterator[Record]:
    return {".mcap": _mcap, ".db3": _sqlite}.get(path.suffix, _ros1)(path)


def _mcap(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            yield Record(
                channel.topic, schema.name if schema else "", message.log_time, message.data
            )


def _sqlite(path: Path) -> Iterator[Record]:
    with tempfile.TemporaryDirectory() as folder:
        address = f"{path.resolve().as_uri()}?immutable=1"
        if Path(f"{path}-wal").exists():
            # Replaying the log writes to the database, so that is done on a copy.
            for ending in "", "-wal":
                shutil.copyfile(f"{path}{ending}", f"{folder}/bag{ending}")
            address = Path(folder, "bag").as_uri()
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            # This also makes SQLite accept a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            query = (
                "SELECT name, type, timestamp, data "
                "FROM messages CROSS JOIN topics ON topics.id = topic_id"
            )
            yield from map(Record._make, database.execute(query))


def _sized(file: BinaryIO) -> bytes:
    size = int.from_bytes(file.read(4), "little")
    if len(content := file.read(size)) < size:
        raise EOFError("the file ends inside a record")
    return content


def _fields(content: bytes) -> dict[bytes, bytes]:
    stream = io.BytesIO(content)
    return dict(field.partition(b"=")[::2] for field in iter(lambda: _sized(stream), b""))


def _ros1_records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while header := _fields(_sized(file)):
        data = _sized(file)
        # The chunk that was being written has no size yet; its records simply follow it.
        if header[b"op"] == ROS1_CHUNK and data:
            unpack = {b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}
            yield from _ros1_records(io.BytesIO(unpack.get(header[b"compression"], bytes)(data)))
        else:
            yield header, data


def _ros1(path: Path) -> Iterator[Record]:
    connections = {}
    with path.open("rb") as file:
        if file.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
            raise ValueError("it is not a ROS 1 bag")
        for header, data in _ros1_records(file):
            if header[b"op"] == ROS1_CONNECTION:
                kind = _fields(data)[b"type"].decode().replace("/", "/msg/")
                connections[header[b"conn"]] = header[b"topic"].decode(), kind
            elif header[b"op"] == ROS1_MESSAGE:
                nanoseconds, seconds = divmod(int.from_bytes(header[b"time"], "little"), 2**32)
                yield Record(*connections[header[b"conn"]], seconds * 10**9 + nanoseconds, data)
