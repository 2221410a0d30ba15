"""Decodes JPEG, PNG and the like, from a topic, a bag or a file."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from fer_ros.frames.encodings import BadFrameError, to_eight_bits
from fer_ros.process import MAX_SIDE

JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
JPEG_HEADERS = 2**17  # bytes: past the thumbnail, and before any video that a phone appends


@dataclass(frozen=True)
class CompressedFrame:
    """The fields of a sensor_msgs/CompressedImage. The payload decides how it is decoded."""

    format: str
    data: Any

    def grey(self) -> np.ndarray:
        return self._decode(cv2.IMREAD_GRAYSCALE)

    image = grey

    def bgr(self) -> np.ndarray:
        return self._decode(cv2.IMREAD_COLOR)

    def _decode(self, colours: int) -> np.ndarray:
        if "compresseddepth" in self.format.lower():
            raise BadFrameError(f"{self.format!r} is a depth image; use the colour or IR topic")
        # Results must be in the pixels as they were sent.
        return decode(bytes(self.data), colours | cv2.IMREAD_IGNORE_ORIENTATION)


def decode(content: bytes, flags: int) -> np.ndarray:
    """The bytes of a picture file as eight-bit pixels."""
    # Some versions of OpenCV paint the missing rows grey and report success.
    if content.startswith(JPEG_START) and content.rfind(JPEG_END) <= content.rfind(
        JPEG_SCAN, 0, JPEG_HEADERS
    ):
        raise BadFrameError(f"the JPEG is cut off after {len(content)} bytes")
    try:
        image = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_ANYDEPTH)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            pixels = os.environ.get("OPENCV_IO_MAX_IMAGE_PIXELS", 2**30)
            raise BadFrameError(
                f"its header claims more than {pixels} pixels, or {MAX_SIDE} a side"
            ) from error
        image = None
    if image is None or image.dtype not in (np.uint8, np.uint16):
        raise BadFrameError(f"its {len(content)} bytes are not a picture that OpenCV can decode")
    return image if image.dtype == np.uint8 else to_eight_bits(image)
