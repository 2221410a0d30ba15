"""An image topic as a stream of frames, for a command that is not a node of its own."""

from __future__ import annotations

import os
import time
from collections.abc import Generator

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from fer_ros.frames.cdr import Frame
from fer_ros.ros.camera import Camera
from fer_ros.ros.running import QUIET, ros_session
from fer_ros.ros.subscription import image_topics
from fer_ros.settings import NodeSettings

PATIENCE_SECONDS = 6.0


def topic_frames(topic: str) -> Generator[tuple[float, Frame], None, None]:
    """Seconds from the start, and frames, for as long as they come."""
    frames: list[Frame] = []
    with ros_session([*QUIET, "--remap", f"image:={topic}"]):
        node, executor = Node(f"fer_teach_{os.getpid()}"), SingleThreadedExecutor()
        camera = Camera(node, NodeSettings(), lambda stamped, *_: frames.append(stamped.frame))
        executor.add_node(node)
        started = latest = time.monotonic()
        try:
            while time.monotonic() - latest < PATIENCE_SECONDS:
                camera.refresh()
                executor.spin_once(timeout_sec=0.1)
                if frames:
                    latest = time.monotonic()
                    yield latest - started, frames.pop()
            cause = (
                camera.refusal
                or f"image topics that exist: {', '.join(image_topics(node)) or 'none'}"
            )
            raise ValueError(f"no images come on {topic}; {cause}")
        finally:
            executor.shutdown()
            node.destroy_node()
