"""Headers for the images that are written into bags."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Messages:
    """`types` gives the class for a name such as `std_msgs/Header`."""

    def __init__(self, types: Callable[[str], Any], id_prefix: str) -> None:
        self._types = types

    def header(self, stamp_ns: int, frame_id: str) -> Any:
        seconds, nanoseconds = divmod(stamp_ns, 10**9)
        stamp = self._types("builtin_interfaces/Time")(sec=seconds, nanosec=nanoseconds)
        return self._types("std_msgs/Header")(stamp=stamp, frame_id=frame_id)
