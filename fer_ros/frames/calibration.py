"""A camera's intrinsics, from a CameraInfo that can be believed or from a field of view."""

from __future__ import annotations

import math
import re
from typing import Any

from fer_ros.faces.location import Intrinsics

FISHEYES = ("equidistant", "fisheye")
COEFFICIENTS = {
    **dict.fromkeys(["plumb_bob", "rational_polynomial", ""], (4, 5, 8, 12, 14)),
    **dict.fromkeys(FISHEYES, (4,)),
}


class NotCalibratedError(ValueError):
    """The CameraInfo is the placeholder that a driver sends when it has no calibration."""


def sibling_camera_info(image_topic: str) -> str:
    """The topic on which a camera with this image topic publishes its calibration."""
    base = re.sub(r"/(compressed|zstd|ffmpeg|foxglove|theora)$", "", image_topic)
    namespace, slash, _ = base.rpartition("/")
    return f"{namespace}{slash}camera_info"


def approximate_intrinsics(field_of_view: float, height: int, width: int) -> Intrinsics | None:
    """For an image whose width spans `field_of_view` degrees; None if that is 0."""
    if not (field_of_view and width):
        return None
    focal = width / 2 / math.tan(math.radians(field_of_view) / 2)
    return Intrinsics(focal, focal, (width - 1) / 2, (height - 1) / 2, approximate=True)


def is_rectified(image_topic: str) -> bool:
    """Only its name tells: `image_rect`, `image_rect_color`, `rectified`."""
    return bool(re.search(r"(^|[/_])rect(ified)?($|[/_])", image_topic))


def intrinsics_of(info: Any, image_topic: str, height: int, width: int) -> Intrinsics:
    """For that topic's images, of this size. ValueError says why the message does not fit them."""
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    distortion, model = tuple(map(float, info.d)), info.distortion_model
    if is_rectified(image_topic) or not any(distortion):
        distortion = ()
    elif len(distortion) not in COEFFICIENTS.get(model, ()) or not math.isfinite(sum(distortion)):
        raise ValueError(f"has a lens that is not known: {model!r} with {[*distortion]}")
    if is_rectified(image_topic) and info.p[0]:
        fx, _, cx, _, _, fy, cy = info.p[:7].tolist()
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy)):
        raise NotCalibratedError("is not calibrated")
    across, down = info.binning_x or 1, info.binning_y or 1
    told = (info.roi.width or info.width) // across, (info.roi.height or info.height) // down
    if told != (width, height):
        raise ValueError(f"is for {told[0]}x{told[1]}, but the images are {width}x{height}")
    cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
    return Intrinsics(fx / across, fy / down, cx / across, cy / down, distortion, model in FISHEYES)
