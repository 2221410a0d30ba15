"""A small camera driver for a webcam, a video, a bag or the demo scene."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from fer_ros.demo.sources import open_source
from fer_ros.frames.calibration import sibling_camera_info
from fer_ros.recordings.recording import Shot
from fer_ros.recordings.sources import paced
from fer_ros.ros.images import image_message
from fer_ros.ros.parameters import Parameters
from fer_ros.settings import Options, option

# A subscriber that follows the publisher's reliability subscribes twice.
SETTLE_SECONDS = 0.6


@dataclass(frozen=True)
class SourceSettings(Options):
    source: str = option("demo", "A webcam's number, a video, a bag or `demo`.")
    source_topic: str = option("", "The bag's image topic, if there are several.")
    loop: bool = option(False, "Start again at the end.")
    frame_id: str = option("camera", "The frame of the images' headers; a bag's are kept.")


class SourceNode(Node):
    def __init__(self, arguments: Sequence[str] = (), **options: Any) -> None:
        super().__init__("fer_source", cli_args=[*arguments], use_global_arguments=False, **options)
        self._settings = Parameters(self, SourceSettings, arguments).values
        self._recording = open_source(self._settings.source, self._settings.source_topic)
        topic, compressed = self.resolve_topic_name("image"), self._recording.compressed
        if compressed:
            topic = f"{topic.removesuffix('/compressed')}/compressed"
        self._images = self.create_publisher(CompressedImage if compressed else Image, topic, 5)
        if self._recording.topic:
            self._infos = self.create_publisher(CameraInfo, sibling_camera_info(topic), 5)

    def play(self, stop: threading.Event) -> None:
        """Wait for a subscriber, then publish until the source ends or `stop` is set."""
        with contextlib.closing(self._recording):
            shots = self._recording.shots()
            # Read now, so that a source that gives nothing fails without waiting for anyone.
            shots = itertools.chain([*itertools.islice(shots, 1)], shots)
            while not self._images.get_subscription_count() and not stop.wait(0.05):
                pass
            stop.wait(SETTLE_SECONDS)
            while not stop.is_set():
                for shot in paced(shots, stop):
                    self._publish(shot)
                if not self._settings.loop:
                    break
                shots = self._recording.shots()
        for remark in self._recording.remarks():
            self.get_logger().warning(remark)

    def _publish(self, shot: Shot) -> None:
        if shot.cdr is None:
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.frame_id)
            self._images.publish(image_message(header, shot.stamped.frame.bgr()))
            return
        image, info = shot.cdr
        if info:
            self._infos.publish(info)
        self._images.publish(image)
