"""A topic of any type as named events, decoded by the bag's own message definitions."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError
from rosbags.typesys.store import Typestore

from fer_ros.recordings.bags.definitions import types_of
from fer_ros.recordings.bags.reader import Bag
from fer_ros.recordings.kinds import bag_files

PLACEHOLDER_FIELD = "structure_needs_at_least_one_member"  # the only one of an empty message


def named_messages(path: Path, topic: str, field: str | None) -> list[tuple[int, str]]:
    """Each message's time of recording in nanoseconds, with the value of `field` as text.

    `field` is a path such as `status[0].message`; an array without an index gives all its items.
    Without it, a message's only field names it, or the topic does if it has none.
    Raises LookupError if the bag has no such messages, and ValueError if they cannot be named.
    """
    try:
        bag = Bag(path, bag_files(path))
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
            store = types_of(kind, bag.definition(kind))
            field = field or _only_field(store, kind)
            return [
                (recorded_ns, name)
                for recorded_ns, message in bag.messages(topic, kind, store)
                for name in (_names(message, re.findall(r"\w+", field)) if field else [topic])
            ]
        except (ValueError, SerdeError, TypesysError) as error:
            raise ValueError(f"{path}: cannot name the events on {topic}: {error}") from error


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
