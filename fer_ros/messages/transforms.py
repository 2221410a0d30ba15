"""TF frames as a tf2_msgs/TFMessage."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from fer_ros.faces.location import Location
from fer_ros.messages.cdr import Header, Message


class Transform(NamedTuple):
    """Where the `child` frame is in the `parent` frame."""

    parent: str
    child: str
    location: Location


def tf_message(stamp_ns: int, transforms: Sequence[Transform]) -> bytes:
    """The transforms in CDR, all with one stamp."""
    message = Message()
    message.integers(len(transforms))
    for parent, child, (position, orientation) in transforms:
        message.header(Header(stamp_ns, parent))
        message.text(child)
        message.doubles(*position, *orientation)
    return bytes(message)
