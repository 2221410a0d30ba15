"""The node's input: hands on the frames that are fresh, and knows when there are none."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage

from fer_ros.media.encodings import BadFrameError
from fer_ros.media.stamps import Pace, StallDetector, StampMender
from fer_ros.media.wire import Stamped, parse_image
from fer_ros.ros.link import Link, find_images
from fer_ros.settings import NodeSettings


class Camera:
    """Calls `deliver` with each frame to process: the message, its pixels, its mended time."""

    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        deliver: Callable[[Stamped, np.ndarray, int], None],
    ) -> None:
        self._node, self._deliver = node, deliver
        self.settings = settings
        self.link = Link(node, self._receive, raw=True)
        self.publishers = 0
        self.counts: Counter[str] = Counter()
        self.refusal = ""  # the cause of the latest
        self._forget()

    def refresh(self) -> None:
        route, self.publishers = find_images(self._node, self.settings.image_transport)
        self.link.follow(route)

    def close(self) -> None:
        self.link.close()
        self._forget()

    def is_alive(self) -> bool:
        if not self._pace.latest_ns:
            return False
        patience = self._pace.patience_ns(self.settings.camera_timeout)
        if time.monotonic_ns() - self._pace.latest_ns <= patience:
            return True
        # A paused simulation is no dead camera; one that has gone, publisher and all, is.
        simulated_ns = self._simulated_ns()
        waited = simulated_ns - self._fresh_simulated_ns
        return bool(simulated_ns and self.publishers) and 0 <= waited <= patience

    def _forget(self) -> None:
        self._mender, self._stalls, self._pace = StampMender(), StallDetector(), Pace()
        self._fresh_simulated_ns = self._due_ns = 0

    def _simulated_ns(self) -> int:
        clock = self._node.get_clock()
        return clock.now().nanoseconds if clock.ros_time_is_active else 0

    def _receive(self, message: bytes) -> None:
        arrival_ns, simulated_ns = time.monotonic_ns(), self._simulated_ns()
        self.counts["received"] += 1
        try:
            route = self.link.route
            stamped = parse_image(message, route is not None and route.kind is CompressedImage)
            time_ns = self._mender.mend(stamped.stamp_ns, arrival_ns, stamped.frame.data)
            if time_ns is None or self._stalls.is_late(time_ns, simulated_ns or arrival_ns):
                self.counts["stale"] += 1
                return
            if arrival_ns < self._due_ns:
                self.counts["skipped"] += 1
            else:
                self._deliver(stamped, stamped.frame.image(), time_ns)
                self.counts["processed"] += 1
                period_ns = round(1e9 / self.settings.max_rate) if self.settings.max_rate else 0
                self._due_ns = max(self._due_ns, arrival_ns - period_ns // 2) + period_ns
        # Whatever one frame provokes, the robot is better served by the next than by an exit.
        except Exception as error:
            self.counts["refused"] += 1
            self.refusal = str(error) if isinstance(error, BadFrameError) else repr(error)
            self._node.get_logger().error(f"Frame refused: {self.refusal}", throttle_duration_sec=5)
            return
        self._pace.note(arrival_ns)
        self._fresh_simulated_ns = simulated_ns
