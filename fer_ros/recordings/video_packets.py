"""Turns a bag's H.264 or HEVC packets into pictures, each with its own stamp."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cv2
import numpy as np

from fer_ros.frames.bitstream import H264, HEVC, LossDetector, codec_of, has_picture
from fer_ros.frames.encodings import BadFrameError
from fer_ros.installing import pip_command
from fer_ros.process import MAX_FRAME_PIXELS
from fer_ros.recordings.recording import Shot

OLDEST_PYAV = 16  # the FFmpeg in earlier ones gives smeared HEVC pictures after a loss, unmarked
DECODERS = {H264: "h264", HEVC: "hevc"}
MAX_DELAY = 20  # packets between a picture's own and its coming out; 16 may be B-frames
MAX_GROUP = 2 * MAX_DELAY  # pictures
BLACK, WHITE = 16, 235  # the levels of video, unless it is marked with FFmpeg's FULL_RANGE
FULL_RANGE = 2
NO_KEY_FRAME = "video before the first key frame that can be decoded"
AFTER_LOSS = "video that depends on a lost or damaged packet"


class DecodedFrame:
    """A picture in the decoder's own pixel format, which is converted only when it is asked for."""

    def __init__(self, picture: Any, converter: Any) -> None:
        self._picture, self._converter = picture, converter
        self.data = memoryview(picture.planes[0])

    def grey(self) -> np.ndarray:
        picture = self._picture
        if picture.format.name != "yuv420p" or picture.color_range == FULL_RANGE:
            return self._convert("gray")
        # Nearly all video is of this kind, and OpenCV stretches its levels faster than FFmpeg.
        rows = np.frombuffer(self.data, np.uint8).reshape(picture.height, -1)
        luma, gain = rows[:, : picture.width], 255 / (WHITE - BLACK)
        return cv2.addWeighted(luma, gain, luma, 0, -gain * BLACK)

    def bgr(self) -> np.ndarray:
        return self._convert("bgr24")

    def image(self, colour: bool = False) -> np.ndarray:
        return self.bgr() if colour else self.grey()

    def _convert(self, pixel_format: str) -> np.ndarray:
        return self._converter.reformat(self._picture, format=pixel_format).to_ndarray()


def decoded(packets: Iterable[Shot], refuse: Callable[[object], None]) -> Iterator[Shot]:
    """The pictures of shots whose frames are packets, in the order in which they were taken.

    `refuse` is called with the cause for each packet that gives no sound picture.
    """
    _check_pyav()
    decoder = None
    for shot in packets:
        packet = bytes(shot.stamped.frame.data)
        if not (codec := codec_of(packet)):
            told = getattr(shot.stamped.frame, "format", "")
            refuse(BadFrameError(f"a packet of {told!r} is not H.264 or HEVC with start codes"))
            continue
        if decoder is None or decoder.codec != codec:
            if decoder is not None:
                yield from decoder.drain()
            decoder = _Decoder(codec, refuse)
        yield from decoder.decode(packet, shot)
    if decoder is not None:
        yield from decoder.drain()


def _check_pyav() -> None:
    is_installed = importlib.util.find_spec("av") is not None
    if not is_installed or int(importlib.metadata.version("av").split(".")[0]) < OLDEST_PYAV:
        command = pip_command(f"av>={OLDEST_PYAV}")
        raise ValueError(f"video in a bag needs PyAV {OLDEST_PYAV} or newer: {command}")


class _Decoder:
    def __init__(self, codec: str, refuse: Callable[[object], None]) -> None:
        import av
        from av.video.reformatter import VideoReformatter

        self.codec, self._refuse, self._av = codec, refuse, av
        self._context: Any = av.CodecContext.create(DECODERS[codec], "r")
        self._context.thread_count = 1
        self._context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._converter, self._losses = VideoReformatter(), LossDetector()
        self._parameters = b""  # that came without a picture
        self._count = 0
        self._waiting: dict[int, Shot] = {}  # packets without a picture yet, by their number
        self._group: list[tuple[int, Shot]] = []  # pictures that came out of their packets' order
        self._cause = NO_KEY_FRAME

    def decode(self, data: bytes, shot: Shot) -> Iterator[Shot]:
        if not has_picture(data, self.codec):
            self._parameters += data
            return
        data, self._parameters = self._parameters + data, b""
        if self.codec == H264 and self._losses.follows_loss(data):
            yield from self.drain()
        packet = self._av.Packet(data)
        self._count += 1
        packet.pts = self._count
        self._waiting[self._count] = shot
        yield from self._pictures_of(packet)
        self._give_up_before(self._count - MAX_DELAY)

    def drain(self) -> Iterator[Shot]:
        """What the decoder still holds. It then gives nothing until a key frame."""
        yield from self._pictures_of(None)
        yield from self._release()
        self._context.flush_buffers()
        self._give_up_before(self._count + 1)

    def _pictures_of(self, packet: Any) -> Iterator[Shot]:
        try:
            pictures = self._context.decode(packet)
        except self._av.FFmpegError:
            return
        for picture in pictures:
            if picture.is_corrupt:
                self._context.flush_buffers()
                return
            if picture.pts not in self._waiting:
                continue
            shot = self._waiting.pop(picture.pts)
            if picture.key_frame or self._cause == NO_KEY_FRAME:
                self._give_up_before(picture.pts)
                self._cause = AFTER_LOSS
            stamped = shot.stamped._replace(frame=DecodedFrame(picture, self._converter))
            self._group.append((picture.pts, shot._replace(stamped=stamped)))
            last = max(number for number, _ in self._group)
            if all(n > last for n in self._waiting) or len(self._group) > MAX_GROUP:
                yield from self._release()

    def _give_up_before(self, first: int) -> None:
        """The pictures of the packets before this one are not going to come."""
        for number in [n for n in self._waiting if n < first]:
            del self._waiting[number]
            self._refuse(self._cause)

    def _release(self) -> Iterator[Shot]:
        """The group's pictures, with its times dealt out in rising order.

        A B-frame's packet comes after that of a later picture. Some drivers stamp each packet with
        its picture's time, and others with the time of sending. Either way, the earliest time of
        such a group is that of its first picture.
        """
        group, self._group = self._group, []
        shots = [shot for _, shot in group]
        if all(a < b for (a, _), (b, _) in itertools.pairwise(group)):
            yield from shots
            return
        stamps = sorted(shot.stamped.stamp_ns for shot in shots)
        arrivals = sorted(shot.recorded_ns for shot in shots)
        for shot, stamp_ns, recorded_ns in zip(shots, stamps, arrivals, strict=True):
            stamped = shot.stamped._replace(stamp_ns=stamp_ns)
            yield shot._replace(stamped=stamped, recorded_ns=recorded_ns)
