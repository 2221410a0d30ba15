"""A camera's intrinsics, from a sensor_msgs/CameraInfo that can be believed."""

from __future__ import annotations

import math
from typing import Any

from fer_ros.faces.location import Intrinsics


def sibling_camera_info(image_topic: str) -> str:
    namespace, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{namespace}{slash}camera_info"


def intrinsics_of(info: Any, height: int, width: int) -> Intrinsics:
    """For images of this size. ValueError says why the message does not fit them."""
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy)):
        raise ValueError("is not calibrated")
    across, down = info.binning_x or 1, info.binning_y or 1
    told = (info.roi.width or info.width) // across, (info.roi.height or info.height) // down
    if told != (width, height):
        raise ValueError(f"is for {told[0]}x{told[1]}, but the images are {width}x{height}")
    cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
    return Intrinsics(fx / across, fy / down, cx / across, cy / down)
