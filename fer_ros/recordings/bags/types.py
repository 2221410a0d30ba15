"""The message types that bags are read and written with."""

from __future__ import annotations

import functools
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from fer_ros.messages.definitions import DEFINITIONS


def full_name(name: str) -> str:
    return name.replace("/", "/msg/")


@functools.cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, lines in DEFINITIONS.items():
        if full_name(name) not in store.types:
            store.register(get_types_from_msg("\n".join(lines), full_name(name)))
    return store


@functools.cache
def message_class(name: str) -> Any:
    return typestore().types[full_name(name)]
