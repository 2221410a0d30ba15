"""The camera's intrinsics, when its `camera_info` can be believed."""

from __future__ import annotations

import math

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from fer_ros.faces.location import Intrinsics
from fer_ros.ros.link import Link, route_to


class Calibration:
    def __init__(self, node: Node, remapped: bool) -> None:
        self._node = node
        self._topic = node.resolve_topic_name("camera_info")
        if not remapped:
            image = node.resolve_topic_name("image").removesuffix("/compressed")
            self._topic = f"{image.rpartition('/')[0]}/camera_info"
        self._link = Link(node, self._receive)
        self._info: CameraInfo | None = None
        self.problem = ""

    def refresh(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self._link.follow(route_to(self._topic, CameraInfo, publishers, may_latch=True))

    def close(self) -> None:
        self._link.close()
        self._info, self.problem = None, ""

    def intrinsics(self, height: int, width: int) -> Intrinsics | None:
        """For images of this size. None if there are none, with `problem` set if they are wrong."""
        info = self._info
        if info is None:
            return None
        fx, _, cx, _, fy, cy = info.k[:6].tolist()
        across, down = info.binning_x or 1, info.binning_y or 1
        told = (info.roi.width or info.width) // across, (info.roi.height or info.height) // down
        if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy)):
            self.problem = f"{self._topic} is not calibrated, so faces have no position"
        elif told != (width, height):
            self.problem = (
                f"{self._topic} is for {told[0]}x{told[1]} but the images are {width}x{height}, "
                "so faces have no position"
            )
        else:
            self.problem = ""
            cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
            return Intrinsics(fx / across, fy / down, cx / across, cy / down)
        return None

    def _receive(self, info: CameraInfo) -> None:
        self._info = info
