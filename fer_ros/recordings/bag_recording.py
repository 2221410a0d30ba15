"""The images of a bag's camera."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from fer_ros.frames.calibration import sibling_camera_info
from fer_ros.frames.cdr import COMPRESSED, RAW, parse_image
from fer_ros.frames.encodings import BadFrameError
from fer_ros.recordings.bags.reader import Bag
from fer_ros.recordings.bags.types import typestore
from fer_ros.recordings.kinds import bag_files
from fer_ros.recordings.recording import Recording, Shot

CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSPORTS = ("compressed", "compressedDepth", "zstd", "h264", "h265", "hevc")


def _is_twin(topic: str, better: str) -> bool:
    """Whether it is the same camera in another transport. Raw is best, and then `compressed`."""
    camera, _, transport = topic.rpartition("/")
    return (
        topic != better and transport in TRANSPORTS and better in (camera, f"{camera}/compressed")
    )


class BagRecording(Recording):
    def __init__(self, path: Path, topic: str | None) -> None:
        super().__init__(path)
        self._bag = Bag(path, bag_files(path))
        self.warnings = self._bag.warnings
        self.topic, kind = self._choose(topic)
        self.compressed = kind == COMPRESSED
        self.length = self._bag.topics[self.topic, kind]

    def close(self) -> None:
        self._bag.close()

    def shots(self) -> Iterator[Shot]:
        info, info_bytes, count = None, b"", 0
        for record in self._bag.records([self.topic, sibling_camera_info(self.topic)]):
            if record.kind == CAMERA_INFO:
                # It is the same every time but for its stamp.
                if record.data[12:] != info_bytes[12:]:
                    info = typestore().deserialize_cdr(record.data, CAMERA_INFO)
                info_bytes = record.data
            elif record.topic == self.topic:
                count += 1
                try:
                    stamped = parse_image(record.data, self.compressed)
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
            if kind in (RAW, COMPRESSED) and count
        }
        listed = "".join(
            f"\n  {t} ({self._bag.topics[t, kind]} images)" for t, kind in images.items()
        )
        if not images:
            topics = ", ".join(sorted(topic for topic, _ in self._bag.topics))
            raise ValueError(f"the bag has no images; its topics are {topics}")
        if wanted:
            names = [
                t
                for t in images
                if t.strip("/") in (wanted.strip("/"), f"{wanted.strip('/')}/compressed")
            ]
            if not names:
                raise ValueError(f"the bag has no images on {wanted}; it has them on{listed}")
        else:
            # Depth, our own drawings and another transport's twin are nobody's first choice.
            unlikely = ("depth", "debug_image")
            names = [t for t in images if not any(word in t.lower() for word in unlikely)] or [
                *images
            ]
            names = [t for t in names if not any(_is_twin(t, other) for other in names)]
            if len(names) > 1:
                raise ValueError(f"the bag has several image topics; choose with --topic{listed}")
        return names[0], images[names[0]]
