"""The node's own topics. A message that nobody listens to is not built."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import secrets
import string
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import String

from fer_ros.display.drawing import annotate
from fer_ros.faces.location import Intrinsics
from fer_ros.frames.cdr import Frame
from fer_ros.messages.builder import Messages
from fer_ros.observation import Observation
from fer_ros.ros.images import image_message
from fer_ros.ros.subscription import advertise

EVENT_DEPTH = 1000


@functools.cache
def message_class(name: str) -> Any:
    package, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), kind)


class Outputs:
    def __init__(self, node: Node) -> None:
        run_letters = "".join(secrets.choice(string.ascii_lowercase) for _ in range(5))
        self.messages = Messages(message_class, run_letters)
        self._expression = advertise(node, String, "~/expression", 10)
        self._debug_image = advertise(node, Image, "~/debug_image", 1)
        self._faces = self._events = None
        if importlib.util.find_spec("vision_msgs") is None:
            node.get_logger().warning(
                "vision_msgs is not installed, so ~/faces and ~/events are not published"
            )
            return
        detections = message_class("vision_msgs/Detection2DArray")
        self._faces = advertise(node, detections, "~/faces", 10)
        detection = message_class("vision_msgs/Detection2D")
        self._events = advertise(node, detection, "~/events", EVENT_DEPTH)

    def say(self, word: str) -> None:
        self._expression.publish(String(data=word))

    def publish(
        self, header: Any, seen: Observation, frame: Frame | None, camera: Intrinsics | None
    ) -> None:
        self.say(seen.expression)
        if self._faces and self._faces.get_subscription_count():
            self._faces.publish(self.messages.faces(header, seen, camera))
        if self._events:
            for event in seen.events:
                self._events.publish(self.messages.event(header, event, camera))
        if frame and self._debug_image.get_subscription_count():
            self._debug_image.publish(image_message(header, annotate(frame.bgr(), seen)))
