"""Reads a bag's file from its start, for when it has no index that can be used.

Each reader goes on until the damage makes it raise.
"""

from __future__ import annotations

import bz2
import contextlib
import io
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk

from fer_ros.frames.encodings import MAX_MESSAGE_BYTES

TOO_LARGE = f"takes more than {MAX_MESSAGE_BYTES >> 20} MiB"
ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"


class Record(NamedTuple):
    """One message: its topic, its type, the recorder's time and its bytes."""

    topic: str
    kind: str
    recorded_ns: int
    data: bytes


def needs_no_salvage(path: Path) -> bool:
    """Whether `rosbags` can read all of a sound file, within the limit on size.

    Of an MCAP file it wants an index of every message, and a definition of every type.
    """
    if path.suffix == ".db3":
        with contextlib.closing(sqlite3.connect(_read_only(path), uri=True)) as database:
            [[largest]] = database.execute("SELECT max(length(data)) FROM messages")
        return (largest or 0) <= MAX_MESSAGE_BYTES
    if path.suffix != ".mcap":
        return True
    with path.open("rb") as file:
        summary = SeekingReader(file).get_summary()
    return bool(
        summary
        and summary.chunk_indexes
        and all(
            c.message_index_offsets and c.uncompressed_size <= MAX_MESSAGE_BYTES
            for c in summary.chunk_indexes
        )
        and all(s.encoding in ("ros2msg", "ros2idl") for s in summary.schemas.values())
    )


def _read_only(path: Path) -> str:
    return f"{path.resolve().as_uri()}?immutable=1"


def salvage(path: Path, warn: Callable[[str], None]) -> Iterator[Record]:
    """In the file's own order. `warn` is told of what is too large to read."""
    if path.suffix == ".mcap":
        return _mcap(path, warn)
    return _sqlite(path, warn) if path.suffix == ".db3" else _ros1(path)


def salvage_definition(path: Path, kind: str) -> str:
    """The text that defines a message type, from the file's start; empty if it is not there."""
    with contextlib.suppress(McapError, sqlite3.Error, zstandard.ZstdError, struct.error, EOFError):
        if path.suffix == ".mcap":
            with path.open("rb") as file:
                for record in StreamReader(file).records:
                    if isinstance(record, Schema) and record.name == kind:
                        return record.data.decode()
        elif path.suffix == ".db3":
            with contextlib.closing(sqlite3.connect(_read_only(path), uri=True)) as database:
                database.execute("PRAGMA writable_schema = ON")
                query = (
                    "SELECT encoded_message_definition FROM message_definitions WHERE topic_type=?"
                )
                return next(database.execute(query, [kind]), [""])[0]
        else:
            with path.open("rb") as file:
                file.seek(len(ROS1_MAGIC))
                for header, data in _ros1_records(file):
                    if header[b"op"] == ROS1_CONNECTION:
                        fields = _header_fields(data)
                        if fields[b"type"].decode() == kind.replace("/msg/", "/"):
                            return fields[b"message_definition"].decode()
    return ""


def _mcap_records(file: BinaryIO, warn: Callable[[str], None]) -> Iterator[Any]:
    for record in StreamReader(
        file, emit_chunks=True, record_size_limit=2 * MAX_MESSAGE_BYTES
    ).records:
        if not isinstance(record, Chunk):
            yield record
        elif record.uncompressed_size > MAX_MESSAGE_BYTES:
            warn(f"a chunk {TOO_LARGE}, and is left out")
        else:
            yield from breakup_chunk(record)


def _mcap(path: Path, warn: Callable[[str], None]) -> Iterator[Record]:
    schemas: dict[int, Schema] = {}
    channels: dict[int, Channel] = {}
    with path.open("rb") as file:
        # A chunk that is left out may hold definitions. A file that is cut off has no summary.
        with contextlib.suppress(Exception):
            if summary := SeekingReader(file).get_summary():
                schemas, channels = summary.schemas, summary.channels
        file.seek(0)
        for record in _mcap_records(file, warn):
            if isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                channels[record.id] = record
            elif isinstance(record, Message):
                channel = channels[record.channel_id]
                kind = schemas[channel.schema_id].name if channel.schema_id else ""
                yield Record(channel.topic, kind, record.log_time, record.data)


def _sqlite(path: Path, warn: Callable[[str], None]) -> Iterator[Record]:
    with tempfile.TemporaryDirectory() as folder:
        address = _read_only(path)
        if Path(f"{path}-wal").exists():
            # Replaying the log writes to the database, so that is done on a copy.
            for ending in "", "-wal":
                shutil.copyfile(f"{path}{ending}", f"{folder}/bag{ending}")
            address = Path(folder, "bag").as_uri()
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            # This also makes SQLite accept a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            query = (
                "SELECT name, type, timestamp, CASE WHEN length(data) <= ? THEN data END "
                "FROM messages CROSS JOIN topics ON topics.id = topic_id"
            )
            for row in database.execute(query, [MAX_MESSAGE_BYTES]):
                if row[-1] is None:
                    warn(f"a message {TOO_LARGE}, and is left out")
                else:
                    yield Record(*row)


def _sized(file: BinaryIO) -> bytes:
    size = int.from_bytes(file.read(4), "little")
    if len(content := file.read(size)) < size:
        raise EOFError("the file ends inside a record")
    return content


def _header_fields(content: bytes) -> dict[bytes, bytes]:
    """The names and values in a ROS 1 record's header."""
    stream = io.BytesIO(content)
    return dict(field.partition(b"=")[::2] for field in iter(lambda: _sized(stream), b""))


def _ros1_records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    """Each record's header fields and data, also from inside chunks."""
    while header := _header_fields(_sized(file)):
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
                kind = _header_fields(data)[b"type"].decode().replace("/", "/msg/")
                connections[header[b"conn"]] = header[b"topic"].decode(), kind
            elif header[b"op"] == ROS1_MESSAGE:
                nanoseconds, seconds = divmod(int.from_bytes(header[b"time"], "little"), 2**32)
                yield Record(*connections[header[b"conn"]], seconds * 10**9 + nanoseconds, data)
