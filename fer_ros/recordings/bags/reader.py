"""A bag's messages, from whatever of it is there."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys.store import Typestore

from fer_ros.frames.compressed import ZSTD_MAGIC
from fer_ros.frames.encodings import MAX_MESSAGE_BYTES
from fer_ros.recordings.bags.salvage import (
    TOO_LARGE,
    Record,
    needs_no_salvage,
    salvage,
    salvage_definition,
)
from fer_ros.recordings.bags.types import typestore

HUGE_BYTES, RELEASE_BYTES = 2**31, 2**28

Topics = Counter[tuple[str, str]]  # messages, by topic and type


class Bag:
    """The files are read one by one: a folder's metadata may be missing, stale or wrong."""

    def __init__(self, path: Path, files: Collection[Path]) -> None:
        self.warnings: list[str] = []
        self._stack = contextlib.ExitStack()
        self._scratch = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self._files: list[tuple[Path, Any]] = []  # each with its reader, or None if it is damaged
        self.topics: Topics = Counter()
        self.promised = _promises(path / "metadata.yaml")
        for file in sorted(files, key=_numbered):
            self._open(self._unpacked(file))
        if not self.topics:
            self.close()
            raise ValueError("; ".join(self.warnings) or "the bag has no messages")

    def close(self) -> None:
        """Close its files, and delete those that were unpacked."""
        self._stack.close()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """In the order of recording, as CDR whatever the bag's own format. Only of our types."""
        for is_ros2, record in self._stored(topics):
            if is_ros2:
                yield record
            else:
                yield record._replace(data=bytes(typestore().ros1_to_cdr(record.data, record.kind)))

    def messages(self, topic: str, kind: str, store: Typestore) -> Iterator[tuple[int, Any]]:
        """Of any type in `store`: each one's time of recording in nanoseconds, and its fields."""
        for is_ros2, record in self._stored([topic]):
            decode = store.deserialize_cdr if is_ros2 else store.deserialize_ros1
            yield record.recorded_ns, decode(record.data, kind)

    def definition(self, kind: str) -> str:
        """The text that defines this message type, or an empty one if the bag does not hold it."""
        for path, reader in self._files:
            if reader is None:
                texts = [salvage_definition(path, kind)]
            else:
                texts = [each.msgdef.data for each in reader.connections if each.msgtype == kind]
            if texts and texts[0]:
                return texts[0]
        return ""

    def _stored(self, topics: Collection[str]) -> Iterator[tuple[bool, Record]]:
        """Each record, unpacked but in its file's own format, and whether that is ROS 2's."""
        for path, reader in self._files:
            records = _uncached(path, self._records(path, reader, topics))
            for record in self._until_damage(path, records):
                if record.data[:4] == ZSTD_MAGIC:
                    stream = zstandard.ZstdDecompressor().stream_reader(record.data)
                    if len(unpacked := stream.read(MAX_MESSAGE_BYTES + 1)) > MAX_MESSAGE_BYTES:
                        self.warnings.append(
                            f"in {path.name}, a message {TOO_LARGE}, and is left out"
                        )
                        continue
                    record = record._replace(data=unpacked)
                yield path.suffix in (".db3", ".mcap"), record

    def _unpacked(self, path: Path) -> Path:
        if path.suffix != ".zstd":
            return path
        plain = self._scratch / path.stem
        with path.open("rb") as packed, plain.open("wb") as unpacked:
            try:
                shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed), unpacked)
            except zstandard.ZstdError as error:
                self.warnings.append(f"{path.name} is damaged ({error})")
        return plain

    def _open(self, path: Path) -> None:
        # rosbags puts the path into a URI as it is, where a `#` or a `%` would mean something.
        link = self._scratch / f"{len(self._files)}{path.suffix}"
        link.symlink_to(path.resolve())
        reader, cause = None, ""
        try:
            log = Path(f"{path}-wal")
            if log.exists() and log.stat().st_size:
                raise ValueError("its log was never written back")
            if needs_no_salvage(path):
                module = rosbag2 if path.suffix in (".db3", ".mcap") else rosbag1
                reader = self._stack.enter_context(module.Reader(link))
                for connection in reader.connections:
                    self.topics[connection.topic, connection.msgtype] += connection.msgcount
        # Damage shows as any error of the parsers and decompressors underneath.
        except Exception as error:
            reader, cause = (
                None,
                str(error).replace(str(link), path.name).rstrip(".") or repr(error),
            )
        if reader is None:
            found = Counter(record[:2] for record in self._until_damage(path, self._salvage(path)))
            self.topics += found
            if cause:
                self.warnings[:] = [w for w in self.warnings if not w.startswith(f"{path.name} is")]
                self.warnings.append(
                    f"{path.name} is damaged ({cause}); {found.total()} messages are left"
                )
        self._files.append((path, reader))

    def _salvage(self, path: Path) -> Iterator[Record]:
        return salvage(path, lambda remark: self.warnings.append(f"in {path.name}, {remark}"))

    def _records(self, path: Path, reader: Any, topics: Collection[str]) -> Iterator[Record]:
        if reader is None:
            yield from (record for record in self._salvage(path) if record.topic in topics)
        elif connections := [each for each in reader.connections if each.topic in topics]:
            for connection, recorded_ns, data in reader.messages(connections):
                yield Record(connection.topic, connection.msgtype, recorded_ns, data)

    def _until_damage(self, path: Path, records: Iterator[Record]) -> Iterator[Record]:
        try:
            yield from records
        except Exception as error:
            if not any(warning.startswith(f"{path.name} is") for warning in self.warnings):
                self.warnings.append(f"{path.name} is damaged ({error}); the rest of it is lost")


def _uncached(path: Path, records: Iterator[Record]) -> Iterator[Record]:
    """Keep a huge file out of the page cache: filling it costs as much as all the analysis."""
    huge, unreleased = hasattr(os, "posix_fadvise") and path.stat().st_size > HUGE_BYTES, 0
    with path.open("rb") as file:
        for record in records:
            yield record
            unreleased += len(record.data)
            if huge and unreleased > RELEASE_BYTES:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                unreleased = 0


def _numbered(path: Path) -> list[int | str]:
    """So that part 10 comes after part 9."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _promises(metadata: Path) -> dict[str, int]:
    """How many messages each topic should have; nothing where the metadata does not say."""
    try:
        information = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
        entries = information["topics_with_message_count"]
        return {entry["topic_metadata"]["name"]: int(entry["message_count"]) for entry in entries}
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        return {}
