"""The message types that bags are read and written with."""

from __future__ import annotations

import functools
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from fer_ros.messages.definitions import DEFINITIONS

# A message of a ROS 1 bag is converted by its definition.
VIDEO_DEFINITIONS = {
    "foxglove_msgs/CompressedVideo": [
        "builtin_interfaces/Time timestamp", "string frame_id", "uint8[] data", "string format",
    ],
}  # fmt: skip


def full_name(name: str) -> str:
    """`std_msgs/msg/String` for `std_msgs/String`."""
    return name.replace("/", "/msg/")


@functools.cache
def typestore() -> Typestore:
    """Jazzy's standard types, and those others that we read or write."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, lines in {**DEFINITIONS, **VIDEO_DEFINITIONS}.items():
        if full_name(name) not in store.types:
            store.register(get_types_from_msg("\n".join(lines), full_name(name)))
    return store


@functools.cache
def message_class(name: str) -> Any:
    """The class of a type such as `std_msgs/String`, which takes all its fields in order."""
    return typestore().types[full_name(name)]


def header_message(stamp_ns: int, frame_id: str) -> Any:
    """A std_msgs/Header."""
    stamp = message_class("builtin_interfaces/Time")(*divmod(stamp_ns, 10**9))
    return message_class("std_msgs/Header")(stamp, frame_id)
