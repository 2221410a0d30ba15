"""Arrays as image messages."""

from __future__ import annotations

import array

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header


def image_message(header: Header, bgr: np.ndarray) -> Image:
    height, width = bgr.shape[:2]
    # Given anything but an array.array, the message checks each byte in Python.
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(bgr).data.cast("B"))
    return Image(
        header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data
    )
