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
        self._faces = self._actions = self._addressee = self._events = None
        if importlib.util.find_spec("vision_msgs") is None:
            node.get_logger().warning(
                "vision_msgs is not installed, so only ~/expression gives results"
            )
            return
        detections = message_class("vision_msgs/Detection2DArray")
        self._faces = advertise(node, detections, "~/faces", 10)
        detection = message_class("vision_msgs/Detection2D")
        self._actions = advertise(node, detections, "~/actions", 10)
        self._addressee = advertise(node, detection, "~/addressee", 10)
        self._events = advertise(node, detection, "~/events", EVENT_DEPTH)

    def say(self, header: Any, seen: Observation, camera: Intrinsics | None) -> None:
        """Publish the one word and its stamped twin."""
        self._expression.publish(String(data=seen.expression))
        if self._addressee and self._addressee.get_subscription_count():
            self._addressee.publish(self.messages.addressee(header, seen, camera))

    def publish(
        self, header: Any, seen: Observation, frame: Frame | None, camera: Intrinsics | None
    ) -> None:
        self.say(header, seen, camera)
        if self._faces and self._faces.get_subscription_count():
            self._faces.publish(self.messages.faces(header, seen, camera))
        if self._actions and self._actions.get_subscription_count():
            self._actions.publish(self.messages.actions(header, seen))
        if self._events:
            for event in seen.events:
                self._events.publish(self.messages.event(header, event, camera))
        if frame and self._debug_image.get_subscription_count():
            self._debug_image.publish(image_message(header, annotate(frame.bgr(), seen)))
