"""Listens for the camera's calibration."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from fer_ros.faces.location import Intrinsics
from fer_ros.frames.calibration import NotCalibratedError, intrinsics_of, sibling_camera_info
from fer_ros.ros.subscription import LatestSubscription, route_to


class UntilHeard(MutuallyExclusiveCallbackGroup):
    """Keeps a subscription from waking the executor once it `is_heard`.

    Drivers repeat their calibration with every frame, and a waking costs as much as a face.
    """

    is_heard = False

    def can_execute(self, entity: object) -> bool:
        return not self.is_heard and super().can_execute(entity)


class Calibration:
    """Follows the `camera_info` that belongs to the node's `image`."""

    def __init__(self, node: Node, arguments: Sequence[str]) -> None:
        self._node, self._image_topic = node, node.resolve_topic_name("image")
        self._topic = node.resolve_topic_name("camera_info")
        # A remapping to the name's own place shows in the arguments alone.
        named = any(re.match(r"(\w+:)?camera_info:=", argument) for argument in arguments)
        if not named and self._topic == node.resolve_topic_name("camera_info", only_expand=True):
            self._topic = sibling_camera_info(self._image_topic)
        self._group = UntilHeard()
        self._subscription = LatestSubscription(node, self._receive, group=self._group)
        self._info: CameraInfo | None = None
        self._intrinsics: Intrinsics | None = None
        self._shape: tuple[int, int] | None = None  # of the images that they were worked out for
        self.problem = ""

    def refresh(self, look: bool = True) -> None:
        """Take the latest message. Once one has come, only a `look` finds new publishers."""
        if look or self._info is None:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            self._subscription.follow(route_to(self._topic, CameraInfo, publishers, may_latch=True))
        self._subscription.take()

    def close(self) -> None:
        self._subscription.close()
        self._receive(None)
        self.problem = ""

    def intrinsics(self, height: int, width: int) -> Intrinsics | None:
        """None if there are none, with `problem` set if they do not fit images of this size."""
        if self._shape != (height, width):
            self._shape, self._intrinsics, self.problem = (height, width), None, ""
            try:
                if self._info is not None:
                    self._intrinsics = intrinsics_of(self._info, self._image_topic, height, width)
            except NotCalibratedError:
                pass  # as from most webcams
            except ValueError as error:
                self.problem = f"{self._topic} {error}, so it is not used for positions"
        return self._intrinsics

    def _receive(self, info: CameraInfo | None) -> None:
        self._info, self._shape, self._group.is_heard = info, None, info is not None
