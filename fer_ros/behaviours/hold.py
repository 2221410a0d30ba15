"""Asking the node to keep one face as the addressee, and letting go again."""

from __future__ import annotations

import math
import threading
import time
from typing import Any

from rclpy.duration import Duration
from std_msgs.msg import String

# A branch that starts again invalidates its leaves and ticks them at once. The node should see
# no break in the hold then, so a leaf's release waits this long.
GRACE_SECONDS = 0.1
# Fast DDS announces itself every 3 s, and launch stops waiting for a program after 5 s.
DISCOVERY_SECONDS = 4.0
ACKNOWLEDGE_SECONDS = 0.5


class Hold:
    """`publisher` is on the node's `hold_addressee`. The leaf that asked last owns the hold."""

    def __init__(self, publisher: Any) -> None:
        self._publisher = publisher
        self._lock = threading.RLock()
        self._owner: object = None
        self._release_at = math.inf
        self.face_id = ""
        self._subscribers = 0  # at the last request

    def reaches_the_node(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def take(self, owner: object, face_id: str) -> None:
        with self._lock:
            # Noted before it is sent: ROS may be shut down the moment after.
            self._subscribers = self._publisher.get_subscription_count()
            self._owner, self.face_id, self._release_at = owner, face_id, math.inf
            self._publisher.publish(String(data=face_id))

    def release(self) -> None:
        """Whoever holds the addressee, in this program or another."""
        with self._lock:
            self._publisher.publish(String(data=""))
            self._owner, self.face_id, self._release_at = None, "", math.inf

    def give_up(self, owner: object) -> None:
        """Release in a moment, unless another has taken over or `owner` takes it again."""
        with self._lock:
            if self._owner is owner:
                self._owner, self._release_at = None, time.monotonic() + GRACE_SECONDS

    def release_if_due(self) -> None:
        with self._lock:
            if time.monotonic() >= self._release_at:
                self.release()

    def release_and_wait(self, publisher: Any = None) -> None:
        """For a program that is ending. `publisher` is a new one, if the first no longer works."""
        publisher = publisher or self._publisher
        deadline = time.monotonic() + DISCOVERY_SECONDS
        # A new one must find every subscriber, as the first that it finds may be a recorder.
        wanted = 0 if publisher is self._publisher else self._subscribers
        while publisher.get_subscription_count() < wanted and time.monotonic() < deadline:
            time.sleep(0.01)
        publisher.publish(String(data=""))
        publisher.wait_for_all_acked(Duration(seconds=ACKNOWLEDGE_SECONDS))
