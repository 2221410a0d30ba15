"""Turns the raw images that cameras send into grey or BGR arrays, for topics and bags alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np

from fer_ros.process import MAX_FRAME_PIXELS, MAX_PHOTO_PIXELS, MAX_SIDE


class BadFrameError(ValueError):
    """The frame cannot be read; the message says why."""


class Layout(NamedTuple):
    channels: int
    to_grey: int | slice | None  # an OpenCV conversion, or the bytes of a row that are the grey
    to_bgr: int | None
    sample_bytes: int = 1
    planes: float = 1.0  # of `height` rows each


_MONO = Layout(1, None, cv2.COLOR_GRAY2BGR)
_BGR = Layout(3, cv2.COLOR_BGR2GRAY, None)
_BGRA = Layout(4, cv2.COLOR_BGRA2GRAY, cv2.COLOR_BGRA2BGR)
_UYVY = Layout(2, slice(1, None, 2), cv2.COLOR_YUV2BGR_UYVY)
_YUYV = Layout(2, slice(0, None, 2), cv2.COLOR_YUV2BGR_YUY2)
_BY_DEPTH = {
    "mono": _MONO,
    "bgr": _BGR,
    "rgb": Layout(3, cv2.COLOR_RGB2GRAY, cv2.COLOR_RGB2BGR),
    "bgra": _BGRA,
    "rgba": Layout(4, cv2.COLOR_RGBA2GRAY, cv2.COLOR_RGBA2BGR),
    # OpenCV names a Bayer pattern by its second row; ROS by its first.
    "bayer_rggb": Layout(1, cv2.COLOR_BayerBG2GRAY, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": Layout(1, cv2.COLOR_BayerRG2GRAY, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": Layout(1, cv2.COLOR_BayerGR2GRAY, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": Layout(1, cv2.COLOR_BayerGB2GRAY, cv2.COLOR_BayerGB2BGR),
}
LAYOUTS = {
    **{f"{name}8": layout for name, layout in _BY_DEPTH.items()},
    **{f"{name}16": layout._replace(sample_bytes=2) for name, layout in _BY_DEPTH.items()},
    **{"8uc1": _MONO, "8uc2": Layout(2, slice(0, None, 2), None), "8uc3": _BGR, "8uc4": _BGRA},
    **{"yuv422": _UYVY, "uyvy": _UYVY, "yuv422_yuy2": _YUYV, "yuyv": _YUYV},
    "nv12": Layout(1, None, cv2.COLOR_YUV2BGR_NV12, planes=1.5),
    "nv21": Layout(1, None, cv2.COLOR_YUV2BGR_NV21, planes=1.5),
    "nv16": Layout(1, None, None, planes=2),
    "nv24": Layout(1, None, None, planes=3),
}
MAX_MESSAGE_BYTES = 2**28  # unpacked; also of the chunk of a bag that holds it
DARK_BITS = 9
FEATURELESS = 0.05  # the spread between parts of a picture, over its mean level
DEPTH_ENCODINGS = ("16uc1", "32fc1")


@dataclass(frozen=True)
class RawFrame:
    """The fields of a sensor_msgs/Image."""

    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any  # any buffer of bytes
    max_pixels: int = MAX_FRAME_PIXELS

    @classmethod
    def of_pixels(cls, pixels: np.ndarray) -> RawFrame:
        """Of a grey or BGR picture, which has already passed its decoder's limit."""
        height, width = pixels.shape[:2]
        encoding, step = "mono8" if pixels.ndim == 2 else "bgr8", pixels.size // height
        return cls(height, width, encoding, 0, step, pixels.reshape(-1), MAX_PHOTO_PIXELS)

    def grey(self) -> np.ndarray:
        """A view of `data` where the encoding allows it. Raises BadFrameError."""
        layout = self._layout()
        if layout is None:
            return self._through_cv_bridge()
        pixels = self._pixels(layout, self.height)
        if isinstance(layout.to_grey, slice):
            return pixels.reshape(self.height, -1)[:, layout.to_grey]
        return pixels if layout.to_grey is None else cv2.cvtColor(pixels, layout.to_grey)

    def image(self, colour: bool = False) -> np.ndarray:
        """Grey or BGR, whichever needs no conversion: only the faces of most frames are read."""
        layout = self._layout()
        if layout is None or layout.channels != 3:
            return self.bgr() if colour else self.grey()
        return self._pixels(layout, self.height)[..., :: 1 if layout.to_bgr is None else -1]

    def bgr(self) -> np.ndarray:
        """Grey in three channels where the encoding has no colours that can be read."""
        layout = self._layout()
        if layout and layout.planes >= 2 and self.width % 2 == 0:
            return self._from_two_planes(layout)
        if layout and layout.channels == 3 and layout.to_bgr is None:
            return self._pixels(layout, self.height)
        if layout and layout.to_bgr is not None:
            subsampled = layout.channels == 2 or layout.planes > 1
            if not subsampled or self.width % 2 == self.height % 2 == 0:
                pixels = self._pixels(layout, int(self.height * layout.planes))
                return cv2.cvtColor(pixels, layout.to_bgr)
        return cv2.cvtColor(self.grey(), cv2.COLOR_GRAY2BGR)

    def _layout(self) -> Layout | None:
        name = self.encoding.lower()
        if name in DEPTH_ENCODINGS:
            raise BadFrameError(f"{self.encoding} is a depth image; use the colour or IR topic")
        short, long = sorted([self.width, self.height])
        if short < 4 or long > MAX_SIDE or short * long > self.max_pixels:
            raise BadFrameError(
                f"the image is {self.width}x{self.height}; the limits are 4 to {MAX_SIDE} a side "
                f"and {self.max_pixels} pixels"
            )
        layout = LAYOUTS.get(name)
        row = self.width * (layout.channels * layout.sample_bytes if layout else 1)
        if self.step < row:
            raise BadFrameError(f"step is {self.step}, but a row of {self.encoding} takes {row}")
        needed = self.step * int(self.height * (layout.planes if layout else 1))
        if len(self.data) < needed:
            raise BadFrameError(f"data has {len(self.data)} bytes, but the image takes {needed}")
        return layout

    def _pixels(self, layout: Layout, rows: int) -> np.ndarray:
        size, channels = layout.sample_bytes, layout.channels
        pixels: np.ndarray = np.ndarray(
            (rows, self.width, channels),
            f"{'>' if self.is_bigendian else '<'}u{size}",
            self.data,
            strides=(self.step, channels * size, size),
        )
        if size == 2:
            pixels = to_eight_bits(pixels)
        return pixels[..., 0] if channels == 1 else pixels

    def _from_two_planes(self, layout: Layout) -> np.ndarray:
        """NV16 and NV24, which OpenCV lacks, by way of YUYV. Their second plane is U, V, U, V."""
        luma, wide = self._pixels(layout, self.height), int(layout.planes) - 1
        chroma: np.ndarray = np.ndarray(
            (self.height, self.width // 2, 2),
            np.uint8,
            self.data,
            offset=self.step * self.height,
            strides=(wide * self.step, wide * 2, 1),
        )
        return cv2.cvtColor(np.dstack([luma, chroma.reshape(luma.shape)]), cv2.COLOR_YUV2BGR_YUY2)

    def _through_cv_bridge(self) -> np.ndarray:
        try:
            from cv_bridge import CvBridge

            pixels = CvBridge().imgmsg_to_cv2(self._unpadded(CvBridge()))
            levels = cv2.normalize(pixels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
            return levels if levels.ndim == 2 else cv2.cvtColor(levels, cv2.COLOR_BGR2GRAY)
        # Its compiled part raises whatever the mismatch at hand provokes.
        except Exception as error:
            raise BadFrameError(f"cannot read the encoding {self.encoding!r}: {error}") from error

    def _unpadded(self, bridge: Any) -> RawFrame:
        """cv_bridge ignores `step`."""
        dtype, channels = bridge.encoding_to_dtype_with_channels(self.encoding)
        row = self.width * channels * np.dtype(dtype).itemsize
        rows = np.frombuffer(self.data, np.uint8, self.height * self.step).reshape(self.height, -1)
        data = rows[:, :row].tobytes()
        return RawFrame(self.height, self.width, self.encoding, self.is_bigendian, row, data)


def to_eight_bits(pixels: np.ndarray) -> np.ndarray:
    """Sensors put 8, 10, 12 or 14 bits of signal into 16, and nothing says how many."""
    # An alpha channel is at full scale whatever the signal.
    bits = int(np.atleast_3d(pixels)[..., :3].max()).bit_length()
    if bits <= DARK_BITS and _is_featureless(pixels):
        bits = 16  # a covered lens: amplified, its noise would pass for a lit, empty room
    return (pixels >> max(0, bits + bits % 2 - 8)).astype(np.uint8)


def _is_featureless(pixels: np.ndarray) -> bool:
    levels = np.atleast_3d(pixels)[..., 0].astype(np.float32)
    parts = cv2.resize(levels, (12, 12), interpolation=cv2.INTER_AREA)
    return bool(parts.std() < FEATURELESS * parts.mean())
