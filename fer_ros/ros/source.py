"""A small camera driver for a webcam, a file or the demo scene."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from fer_ros.media.sources import open_source, paced
from fer_ros.ros.images import image_message
from fer_ros.ros.parameters import Parameters
from fer_ros.settings import Options, option

# A subscriber that follows the publisher's reliability subscribes twice.
SETTLE_SECONDS = 0.5


@dataclass(frozen=True)
class SourceSettings(Options):
    source: str = option("demo", "A webcam's number, a video file or `demo`.")
    loop: bool = option(False, "Start again at the end.")
    frame_id: str = option("camera", "The frame of the images' headers.")


class SourceNode(Node):
    def __init__(self, arguments: Sequence[str] = (), **options: Any) -> None:
        super().__init__("fer_source", cli_args=[*arguments], use_global_arguments=False, **options)
        self._settings = Parameters(self, SourceSettings, arguments).values
        self._frames = open_source(self._settings.source)
        self._publisher = self.create_publisher(Image, "image", 5)

    def play(self, stop: threading.Event) -> None:
        """Wait for a subscriber, then publish until the source ends or `stop` is set."""
        while not self._publisher.get_subscription_count() and not stop.wait(0.05):
            pass
        stop.wait(SETTLE_SECONDS)
        while not stop.is_set():
            for _, frame in paced(self._frames, stop):
                stamp = self.get_clock().now().to_msg()
                header = Header(stamp=stamp, frame_id=self._settings.frame_id)
                self._publisher.publish(image_message(header, frame))
            if not self._settings.loop:
                return
            self._frames = open_source(self._settings.source)
