"""Arrays as image messages in CDR."""

from __future__ import annotations

import cv2
import numpy as np

from fer_ros.messages.cdr import Header, headed

JPEG_QUALITY = 80


def raw_image(header: Header, bgr: np.ndarray) -> bytes:
    """A sensor_msgs/Image of a height x width x 3 array."""
    height, width = bgr.shape[:2]
    message = headed(header)
    message.integers(height, width)
    message.text("bgr8")
    message.boolean(False)  # is_bigendian
    message.integers(3 * width, bgr.size)
    return b"".join([bytes(message), np.ascontiguousarray(bgr).data])


def compressed_image(header: Header, bgr: np.ndarray) -> bytes:
    """A sensor_msgs/CompressedImage with a JPEG, as image_transport's `compressed` sends it."""
    jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
    message = headed(header)
    message.text("bgr8; jpeg compressed bgr8")
    message.integers(jpeg.size)
    return bytes(message) + jpeg.tobytes()
