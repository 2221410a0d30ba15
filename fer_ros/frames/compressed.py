"""Decodes JPEG, PNG, the zstd transport and the like, from a topic, a bag or a file."""

from __future__ import annotations

import importlib.util
import os
import struct
import zlib
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from fer_ros.frames.bitstream import codec_of
from fer_ros.frames.encodings import MAX_MESSAGE_BYTES, BadFrameError, RawFrame, to_eight_bits
from fer_ros.installing import pip_command
from fer_ros.process import MAX_SIDE

JPEG_START, JPEG_SCAN, JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
JPEG_HEADERS = 2**17  # bytes: past the thumbnail, and before any video that a phone appends
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_LAYOUT = struct.Struct("<IIBII")  # height, width, is_bigendian, step, the encoding's length


@dataclass(frozen=True)
class CompressedFrame:
    """The fields of a sensor_msgs/CompressedImage. The payload decides how it is decoded."""

    format: str
    data: Any

    def grey(self) -> np.ndarray:
        return _unpack(self.data).grey() if self._is_zstd else self._decode(cv2.IMREAD_GRAYSCALE)

    def bgr(self) -> np.ndarray:
        return _unpack(self.data).bgr() if self._is_zstd else self._decode(cv2.IMREAD_COLOR)

    def image(self, colour: bool = False) -> np.ndarray:
        return self.bgr() if colour else self.grey()

    @property
    def _is_zstd(self) -> bool:
        return self.format == "zstd"

    def _decode(self, colours: int) -> np.ndarray:
        if "compresseddepth" in self.format.lower():
            raise BadFrameError(f"{self.format!r} is a depth image; use the colour or IR topic")
        content = bytes(self.data)
        if codec := codec_of(content):
            raise BadFrameError(
                f"it is {codec} video, which is read from bags but not live. Use the camera's raw "
                "or JPEG topic, or decode its `ffmpeg` or `foxglove` transport into /decoded: "
                + republish_command("ffmpeg", "CAMERA/ffmpeg")
            )
        # Results must be in the pixels as they were sent.
        return decode(content, colours | cv2.IMREAD_IGNORE_ORIENTATION)


def republish_command(transport: str, topic: str) -> str:
    """The command that decodes an image transport's topic into raw images on /decoded."""
    if os.environ.get("ROS_DISTRO") == "humble":
        choice = f"{transport} raw --ros-args"
    else:
        choice = f"--ros-args -p in_transport:={transport} -p out_transport:=raw"
    return (
        f"ros2 run image_transport republish {choice} -r in/{transport}:={topic} -r out:=/decoded"
    )


def _unpack(payload: Any) -> RawFrame:
    """The zstd transport sends a raw image's fields, and then its packed pixels."""
    if len(payload) < ZSTD_LAYOUT.size:
        raise BadFrameError(f"the zstd image is cut off after {len(payload)} bytes")
    height, width, is_bigendian, step, length = ZSTD_LAYOUT.unpack_from(payload)
    start = ZSTD_LAYOUT.size + length
    encoding = str(payload[ZSTD_LAYOUT.size : start][:40], "ascii", "replace")
    if not 0 < step * height <= MAX_MESSAGE_BYTES:
        limit = f"{MAX_MESSAGE_BYTES >> 20} MiB"
        raise BadFrameError(f"the zstd image claims {step * height} bytes; the limit is {limit}")
    # Some encodings have three planes.
    pixels = _inflate(payload[start:], min(3 * step * height, MAX_MESSAGE_BYTES))
    return RawFrame(height, width, encoding, is_bigendian, step, pixels)


def _inflate(packed: Any, max_bytes: int) -> bytes:
    """Despite its name the transport packs with zlib, and only its later versions with zstd."""
    is_zstd = bytes(packed[:4]) == ZSTD_MAGIC
    if is_zstd and importlib.util.find_spec("zstandard") is None:
        raise BadFrameError(f"this zstd image needs one more package: {pip_command('zstandard')}")
    try:
        if not is_zstd:
            return zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(packed, max_bytes)
        import zstandard

        return zstandard.ZstdDecompressor().stream_reader(packed).read(max_bytes)
    # Each library has an error of its own.
    except Exception as error:
        raise BadFrameError(f"the zstd image is damaged ({error})") from error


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
