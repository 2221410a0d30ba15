"""A topic of any type as named events, decoded by the bag's own message definitions."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
import sqlite3
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zstandard
from mcap.exceptions import McapError
from mcap.records import Schema
from mcap.stream_reader import StreamReader
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg
from rosbags.typesys import get_typestore as new_typestore
from rosbags.typesys.store import Typestore

from fer_ros.frames.compressed import ZSTD_MAGIC
from fer_ros.frames.encodings import MAX_MESSAGE_BYTES
from fer_ros.recordings.bags import salvage
from fer_ros.recordings.bags.reader import Bag
from fer_ros.recordings.bags.types import typestore
from fer_ros.recordings.kinds import bag_files

IDL_HEADING = re.compile(r"^=+\nIDL: .*\n", re.M)
PLACEHOLDER_FIELD = "structure_needs_at_least_one_member"  # the only one of an empty message


def named_messages(path: Path, topic: str, field: str | None) -> list[tuple[int, str]]:
    """Each message's time of recording in nanoseconds, with the value of `field` as text.

    `field` is a path such as `status[0].message`; an array without an index gives all its items.
    Without it, a message's only field names it, or the topic does if it has none.
    Raises LookupError if the bag has no such messages, and ValueError if they cannot be named.
    """
    try:
        bag = _AnyTypeBag(path, bag_files(path))
    except (ValueError, OSError) as error:
        raise LookupError(error) from error
    with contextlib.closing(bag):
        present = sorted(pair for pair, count in bag.topics.items() if count)
        matches = [pair for pair in present if pair[0].strip("/") == topic.strip("/")]
        if not matches:
            topics = ", ".join(name for name, _ in present)
            raise LookupError(f"there is no message on {topic}; the bag's topics are {topics}")
        topic, kind = matches[0]
        try:
            store = bag.types_of(kind)
            field = field or _only_field(store, kind)
            return [
                (recorded_ns, name)
                for recorded_ns, message in bag.messages(topic, kind, store)
                for name in (_names(message, re.findall(r"\w+", field)) if field else [topic])
            ]
        except (ValueError, SerdeError, TypesysError) as error:
            raise ValueError(f"{path}: cannot name the events on {topic}: {error}") from error


class _AnyTypeBag(Bag):
    """`Bag.records` knows only the types that we know."""

    def messages(self, topic: str, kind: str, store: Typestore) -> Iterator[tuple[int, Any]]:
        for path, reader in self._files:
            is_ros2 = path.suffix in (".db3", ".mcap")
            decode = store.deserialize_cdr if is_ros2 else store.deserialize_ros1
            for record in self._until_damage(path, self._records(path, reader, [topic])):
                data = record.data
                if data[:4] == ZSTD_MAGIC:
                    data = zstandard.ZstdDecompressor().stream_reader(data).read(MAX_MESSAGE_BYTES)
                yield record.recorded_ns, decode(data, kind)

    def types_of(self, kind: str) -> Typestore:
        """With this type and all that it is made of."""
        if "/msg/" not in kind:
            raise ValueError(f"{kind} is part of a service or an action; use a table of times")
        texts = (_definition(path, reader, kind) for path, reader in self._files)
        text, store = next(filter(None, texts), ""), new_typestore(Stores.EMPTY)
        if IDL_HEADING.match(text):
            for part in IDL_HEADING.split(text)[1:]:
                store.register(get_types_from_idl(part))
        elif text:
            store.register(get_types_from_msg(text, kind))
        _complete(store, kind)
        return store


def _definition(path: Path, reader: Any, kind: str) -> str:
    """Empty if the file has none. A file that is cut off has no reader, but its start is whole."""
    if reader is not None:
        return next((each.msgdef.data for each in reader.connections if each.msgtype == kind), "")
    with contextlib.suppress(McapError, sqlite3.Error, zstandard.ZstdError, struct.error, EOFError):
        if path.suffix == ".mcap":
            with path.open("rb") as file:
                for record in StreamReader(file).records:
                    if isinstance(record, Schema) and record.name == kind:
                        return record.data.decode()
        elif path.suffix == ".db3":
            address = f"{path.resolve().as_uri()}?immutable=1"
            with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
                database.execute("PRAGMA writable_schema = ON")
                query = (
                    "SELECT encoded_message_definition FROM message_definitions WHERE topic_type=?"
                )
                return next(database.execute(query, [kind]), [""])[0]
        else:
            with path.open("rb") as file:
                file.seek(len(salvage.ROS1_MAGIC))
                for header, data in salvage.ros1_records(file):
                    if header[b"op"] == salvage.ROS1_CONNECTION:
                        fields = salvage.header_fields(data)
                        if fields[b"type"].decode() == kind.replace("/msg/", "/"):
                            return fields[b"message_definition"].decode()
    return ""


def _complete(store: Typestore, kind: str) -> None:
    """Humble's .db3 files hold no definitions: take a sourced workspace's, or our own."""
    if kind not in store.fielddefs:
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        files = [Path(prefix, "share", f"{kind}.msg") for prefix in prefixes]
        if file := next(filter(Path.is_file, files), None):
            store.register(get_types_from_msg(file.read_text(), kind))
        elif kind in typestore().fielddefs:
            store.register({kind: typestore().fielddefs[kind]})
        else:
            raise ValueError(
                f"the bag does not hold the definition of {kind}; source the workspace that has it"
            )
    for _, (node, details) in store.fielddefs[kind][1]:
        item: Any = details[0] if node in (Nodetype.ARRAY, Nodetype.SEQUENCE) else (node, details)
        if item[0] == Nodetype.NAME:
            _complete(store, item[1])


def _only_field(store: Typestore, kind: str) -> str:
    names = [name for name, _ in store.fielddefs[kind][1]]
    names = [name for name in names if name not in ("header", "stamp", PLACEHOLDER_FIELD)]
    if len(names) > 1:
        raise ValueError(f"choose a field with --event-field: {', '.join(names)}")
    return names[0] if names else ""


def _names(value: Any, steps: list[str]) -> list[str]:
    """The values at the end of a path of fields and indices. Empty text is no event."""
    if isinstance(value, list | np.ndarray):
        if steps and steps[0].isdecimal():
            value, steps = value[int(steps[0]) :][:1], steps[1:]
        return [name for item in value for name in _names(item, steps)]
    # Constants are fields too, and they are the ones with a default.
    fields = [
        entry.name
        for entry in (dataclasses.fields(value) if dataclasses.is_dataclass(value) else ())
        if entry.default is dataclasses.MISSING
    ]
    if steps and steps[0] in fields:
        return _names(getattr(value, steps[0]), steps[1:])
    if steps:
        raise ValueError(f"there is no field {steps[0]}, only {', '.join(fields) or 'a value'}")
    if fields:
        raise ValueError(f"--event-field must go on to one of {', '.join(fields)}")
    text = str(value).lower() if isinstance(value, bool | np.bool_) else str(value).strip()
    return [text] if text else []
