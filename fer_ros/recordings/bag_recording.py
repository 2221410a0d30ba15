"""The images of a bag's camera."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from fer_ros.frames.bitstream import codec_of
from fer_ros.frames.calibration import sibling_camera_info
from fer_ros.frames.cdr import COMPRESSED, FFMPEG_PACKET, FOXGLOVE_VIDEO, RAW, parse_message
from fer_ros.frames.encodings import BadFrameError
from fer_ros.recordings.bags.reader import Bag
from fer_ros.recordings.bags.types import header_message, message_class, typestore
from fer_ros.recordings.kinds import bag_files
from fer_ros.recordings.recording import Recording, Shot
from fer_ros.recordings.video_packets import decoded

CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
IMAGE_KINDS = RAW, COMPRESSED, FOXGLOVE_VIDEO, FFMPEG_PACKET
# The last parts of the names of a camera's topics, from the best to the worst. Raw has none.
TRANSPORTS = (
    "", "compressed", "zstd", "ffmpeg", "foxglove", "h264", "h265", "hevc", "compressedDepth",
)  # fmt: skip
PEEKED = 5  # messages in which to look for video, as the first may be empty or damaged


def _split(topic: str) -> tuple[str, int]:
    """The camera's raw topic, and the place of this one's transport among TRANSPORTS."""
    camera, _, transport = topic.rpartition("/")
    return (camera, TRANSPORTS.index(transport)) if transport in TRANSPORTS else (topic, 0)


class BagRecording(Recording):
    """With `as_messages`, the pictures of a video topic also come as raw image messages."""

    def __init__(self, path: Path, topic: str | None, as_messages: bool = False) -> None:
        super().__init__(path)
        self._bag, self._as_messages = Bag(path, bag_files(path)), as_messages
        self.warnings = self._bag.warnings
        self.topic, self._kind = self._choose(topic)
        self._is_video = self._holds_video()
        self.compressed = self._kind == COMPRESSED and not self._is_video
        self.length = self._bag.topics[self.topic, self._kind]

    def close(self) -> None:
        self._bag.close()

    def shots(self) -> Iterator[Shot]:
        if not self._is_video:
            yield from self._messages()
            return
        for shot in decoded(self._messages(), self.refuse):
            yield _with_raw_message(shot) if self._as_messages else shot._replace(cdr=None)

    def _holds_video(self) -> bool:
        if self._kind != COMPRESSED:
            return self._kind != RAW
        for record in itertools.islice(self._bag.records([self.topic]), PEEKED):
            with contextlib.suppress(BadFrameError):
                if codec_of(bytes(parse_message(record.data, COMPRESSED).frame.data)):
                    return True
        return False

    def _camera_info_topic(self) -> str:
        """A transport's name may follow the raw topic's, or stand in its place."""
        beside_raw = sibling_camera_info(_split(self.topic)[0])
        if (beside_raw, CAMERA_INFO) in self._bag.topics:
            return beside_raw
        return sibling_camera_info(self.topic)

    def _messages(self) -> Iterator[Shot]:
        info, info_bytes, count = None, b"", 0
        for record in self._bag.records([self.topic, self._camera_info_topic()]):
            if record.kind == CAMERA_INFO:
                # It is the same every time but for its stamp.
                if record.data[12:] != info_bytes[12:]:
                    info = typestore().deserialize_cdr(record.data, CAMERA_INFO)
                info_bytes = record.data
            elif record.topic == self.topic:
                count += 1
                try:
                    stamped = parse_message(record.data, self._kind)
                except BadFrameError as error:
                    self.refuse(error)
                    continue
                cdr = record.data, info_bytes
                yield Shot(stamped, record.recorded_ns, self.name, info, cdr, self.topic)
        promised = max(self._bag.promised.get(self.topic, 0), self.length or 0)
        if count < promised:
            self.warnings.append(
                f"only {count} of the {promised} images that it promises are there"
            )

    def _choose(self, wanted: str | None) -> tuple[str, str]:
        images = {
            topic: kind
            for (topic, kind), count in sorted(self._bag.topics.items())
            if kind in IMAGE_KINDS and count
        }
        listed = "".join(
            f"\n  {t} ({self._bag.topics[t, kind]} images)" for t, kind in images.items()
        )
        if not images:
            topics = ", ".join(sorted(topic for topic, _ in self._bag.topics))
            raise ValueError(f"the bag has no images; its topics are {topics}")
        if wanted:
            names = [t for t in images if t.strip("/") == wanted.strip("/")]
            names = names or [t for t in images if _split(t)[0].strip("/") == wanted.strip("/")]
            if not names:
                raise ValueError(f"the bag has no images on {wanted}; it has them on{listed}")
        else:
            # Depth and our own drawings are nobody's first choice.
            unlikely = ("depth", "debug_image")
            names = [t for t in images if not any(word in t.lower() for word in unlikely)]
            names = names or [*images]
            if len({_split(name)[0] for name in names}) > 1:
                raise ValueError(f"the bag has several image topics; choose with --topic{listed}")
        best = min(names, key=_split)
        return best, images[best]


def _with_raw_message(shot: Shot) -> Shot:
    assert shot.cdr is not None
    stamp_ns, frame_id, frame = shot.stamped
    header, bgr = header_message(stamp_ns, frame_id), frame.bgr()
    height, width = bgr.shape[:2]
    image = message_class("sensor_msgs/Image")(
        header, height, width, "bgr8", 0, 3 * width, bgr.ravel()
    )
    return shot._replace(cdr=(bytes(typestore().serialize_cdr(image, RAW)), shot.cdr[1]))
