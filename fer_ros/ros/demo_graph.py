"""The demo's graph: the source, the node, the behaviour node and a subscriber, over real DDS."""

from __future__ import annotations

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import String

from fer_ros.demo.player import Audience
from fer_ros.frames.cdr import parse_image
from fer_ros.ros.behaviour_node import BehaviourNode
from fer_ros.ros.node import FerNode
from fer_ros.ros.running import QUIET, keep_on_loopback, ros_session, spin
from fer_ros.ros.source import SourceNode

LAST_WORDS_SECONDS = 0.3


def run_over_ros(
    source: str, settings: dict[str, Any], audience: Audience, stop: threading.Event
) -> None:
    """Play the source through the nodes, with these parameters, until it ends or `stop` is set."""

    def see(message: bytes) -> None:
        stamped = parse_image(message, compressed=False)
        audience.see(stamped.stamp_ns, stamped.frame.bgr())

    keep_on_loopback()
    with ros_session(QUIET), ThreadPoolExecutor(1) as pool:
        camera = SourceNode(parameter_overrides=[Parameter("source", value=source)])
        fer = FerNode(parameter_overrides=[Parameter(n, value=v) for n, v in settings.items()])
        listener = Node("fer_demo")
        words, reactions = "/fer/expression", "/fer_behaviour/reaction"
        listener.create_subscription(
            String, words, lambda m: audience.hear_expression(words, m.data), 10
        )
        listener.create_subscription(
            String, reactions, lambda m: audience.hear(reactions, m.data), 10
        )
        listener.create_subscription(Image, "/fer/debug_image", see, 10, raw=True)
        nodes: list[Node] = [fer, BehaviourNode(), listener]
        playing = pool.submit(camera.play, stop)
        deadline = float("inf")

        def finished() -> bool:
            nonlocal deadline
            if playing.done() and deadline == float("inf"):
                fer.stop()
                deadline = time.monotonic() + LAST_WORDS_SECONDS
            return time.monotonic() > deadline

        try:
            spin(nodes, finished)
        finally:
            stop.set()
        playing.result()
        for node in [camera, *nodes]:
            node.destroy_node()
