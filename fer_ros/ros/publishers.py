"""Publishers of message types that are given by name, and that may not be installed."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

# Humble and Jazzy keep the event callbacks in different modules, and rclpy.node has them in both.
from rclpy.node import Node, PublisherEventCallbacks
from rclpy.qos import QoSProfile


def message_class(name: str) -> Any:
    """The class for a name such as `std_msgs/String`."""
    package, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), kind)


def missing_package(*packages: str) -> str:
    """The first of these that is not installed, with the command for it; otherwise empty."""
    for package in packages:
        if importlib.util.find_spec(package) is None:
            return f"{package}: sudo apt install ros-$ROS_DISTRO-{package.replace('_', '-')}"
    return ""


def advertise(node: Node, kind: str, topic: str, qos: QoSProfile | int) -> Any:
    """A publisher without event handlers, which slow each waking and outlive their publisher."""
    silent = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_class(kind), topic, qos, event_callbacks=silent)
