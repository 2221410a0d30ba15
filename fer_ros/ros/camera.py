"""The node's input: hands on the frames that are fresh, and knows when there are none."""

from __future__ import annotations

import time
import traceback
from collections import Counter
from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage

from fer_ros.frames.cdr import Stamped, parse_image
from fer_ros.frames.clock import STALL_NS, Pace, StreamClock, Tick
from fer_ros.frames.encodings import BadFrameError
from fer_ros.methods import wants_colour
from fer_ros.ros.subscription import LatestSubscription, find_images
from fer_ros.settings import NodeSettings

REFRESH_NS = 3 * 10**8  # the longest time between two refreshes of a node that is not busy


class Camera:
    """Calls `deliver` with each frame to process: the message, its pixels, its time."""

    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        deliver: Callable[[Stamped, np.ndarray, Tick], None],
    ) -> None:
        self._node, self._deliver = node, deliver
        self.settings = settings
        self.subscription = LatestSubscription(node, self._receive, raw=True)
        self.publishers = 0
        self.counts: Counter[str] = Counter()
        self.refusal = ""  # the cause of the latest
        self._forget()

    def _forget(self) -> None:
        self._clock, self._pace = StreamClock(), Pace()  # the pace is that of the arrivals
        self._heard_ns = self._deaf_ns = self._refreshed_ns = 0
        self._fresh_simulated_ns = self._due_ns = 0
        self._rewound = False

    def refresh(self, look: bool = True) -> None:
        """To be called every few tenths of a second. Only a `look` finds new publishers."""
        now_ns = time.monotonic_ns()
        # While the node is busy or starved it cannot hear, and that is not the camera's silence.
        self._deaf_ns += max(0, now_ns - max(self._refreshed_ns, self._heard_ns) - REFRESH_NS)
        self._refreshed_ns = now_ns
        if look:
            route, self.publishers = find_images(self._node, self.settings.image_transport)
            self.subscription.follow(route)

    def close(self) -> None:
        self.subscription.close()
        self._forget()

    def is_alive(self) -> bool:
        """Whether a fresh frame has come as recently as the camera's pace leads one to expect."""
        if not self._heard_ns:
            return False
        patience = self._pace.patience_ns(self.settings.camera_timeout)
        if time.monotonic_ns() - self._heard_ns - self._deaf_ns <= patience:
            return True
        # A paused simulation is no dead camera; one that has gone, publisher and all, is.
        simulated_ns = self.simulated_ns()
        waited = simulated_ns - self._fresh_simulated_ns
        return bool(simulated_ns and self.publishers) and 0 <= waited <= patience

    def simulated_ns(self) -> int:
        """The time by /clock, or 0 if the node does not follow it."""
        clock = self._node.get_clock()
        return clock.now().nanoseconds if clock.ros_time_is_active else 0

    def _receive(self, message: bytes) -> None:
        arrival_ns = time.monotonic_ns()
        self.counts["received"] += 1
        try:
            outcome = self._take(message, arrival_ns)
        except BadFrameError as error:
            outcome, self.refusal = "refused", str(error)
            self._node.get_logger().error(f"Frame refused: {error}", throttle_duration_sec=5)
        # The robot is better served by the next frame than by an exit.
        except Exception as error:
            outcome, self.refusal = "refused", f"a fault in fer_ros: {error!r}"
            self._node.get_logger().error(
                f"A fault in fer_ros; please report it.\n{traceback.format_exc()}",
                throttle_duration_sec=5,
            )
        self.counts[outcome] += 1
        if outcome in ("processed", "skipped"):
            if self._heard_ns:
                self._pace.note(max(0, arrival_ns - self._heard_ns - self._deaf_ns))
            self._heard_ns, self._deaf_ns = time.monotonic_ns(), 0
            self._fresh_simulated_ns = self.simulated_ns()

    def _take(self, message: bytes, arrival_ns: int) -> str:
        """What became of the frame."""
        route = self.subscription.route
        stamped = parse_image(message, route is not None and route.kind is CompressedImage)
        tick = self._clock.tick(stamped.stamp_ns, arrival_ns, stamped.frame.data)
        # A simulation that goes on after a pause looks like a stalled link, but is fresh.
        if tick is None or (tick.late and not self._keeps_simulated_time(stamped.stamp_ns)):
            return "stale"
        self._rewound |= tick.rewound
        if arrival_ns < self._due_ns:
            return "skipped"
        period_ns = round(1e9 / self.settings.max_rate) if self.settings.max_rate else 0
        colour = wants_colour(self.settings)
        image, rewound, self._rewound = stamped.frame.image(colour), self._rewound, False
        self._due_ns = max(self._due_ns, arrival_ns - period_ns // 2) + period_ns
        self._deliver(stamped, image, tick._replace(rewound=rewound))
        return "processed"

    def _keeps_simulated_time(self, stamp_ns: int) -> bool:
        simulated_ns = self.simulated_ns()
        return bool(simulated_ns) and simulated_ns - stamp_ns < STALL_NS
