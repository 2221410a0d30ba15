"""Listens for the camera's calibration."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from fer_ros.faces.location import Intrinsics
from fer_ros.frames.calibration import NotCalibratedError, intrinsics_of, sibling_camera_info
from fer_ros.ros.subscription import LatestSubscription, route_to

REST_SECONDS = 0.3


class Resting(MutuallyExclusiveCallbackGroup):
    """Keeps a subscription from waking the executor for a while after each message.

    Drivers repeat their calibration with every frame, and a waking costs as much as a face.
    """

    ready_seconds = 0.0

    def can_execute(self, entity: object) -> bool:
        return time.monotonic() >= self.ready_seconds and super().can_execute(entity)

    def ending_execution(self, entity: object) -> None:
        super().ending_execution(entity)
        self.ready_seconds = time.monotonic() + REST_SECONDS


class Calibration:
    """Follows the `camera_info` that belongs to the node's `image`."""

    def __init__(self, node: Node, arguments: Sequence[str]) -> None:
        self._node, self._image_topic = node, node.resolve_topic_name("image")
        self._topic = node.resolve_topic_name("camera_info")
        # A remapping to the name's own place shows in the arguments alone.
        named = any(re.match(r"(\w+:)?camera_info:=", argument) for argument in arguments)
        if not named and self._topic == node.resolve_topic_name("camera_info", only_expand=True):
            self._topic = sibling_camera_info(self._image_topic)
        self._subscription = LatestSubscription(node, self._receive, group=Resting())
        self._info: CameraInfo | None = None
        self.problem = ""

    def refresh(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self._subscription.follow(route_to(self._topic, CameraInfo, publishers, may_latch=True))

    def close(self) -> None:
        self._subscription.close()
        self._info, self.problem = None, ""

    def intrinsics(self, height: int, width: int) -> Intrinsics | None:
        """None if there are none, with `problem` set if they do not fit images of this size."""
        self.problem = ""
        if self._info is None:
            return None
        try:
            return intrinsics_of(self._info, self._image_topic, height, width)
        except NotCalibratedError:
            return None  # as from most webcams
        except ValueError as error:
            self.problem = f"{self._topic} {error}, so it is not used for positions"
            return None

    def _receive(self, info: CameraInfo) -> None:
        self._info = info
