"""Mends a camera's stamps into a time that the recognizer can use."""

from __future__ import annotations

import zlib
from collections import deque
from typing import Any

STALL_NS = 10**9  # a frame whose delay is suddenly this much longer was held up on its way
RECOVERY_NS = 5 * 10**8
SLOW_CAMERA_GAPS = 3  # a slow camera may stay silent for this many of its usual gaps


class StampMender:
    """Stamps that move are kept. Those that are zero or stand still advance with the arrivals."""

    def __init__(self) -> None:
        self._stamp_ns: int | None = None
        self._mended_ns = self._arrival_ns = 0
        self._checksum = 0

    def mend(self, stamp_ns: int, arrival_ns: int, data: Any) -> int | None:
        """None for a frame that is the last one again, stamp and pixels."""
        # A sample of the bytes is enough: sensor noise changes nearly all of them.
        checksum = zlib.crc32(memoryview(data)[:: len(data) // 1021 or 1].tobytes())
        if self._stamp_ns is None:
            self._mended_ns = stamp_ns
        elif stamp_ns != self._stamp_ns:
            self._mended_ns += stamp_ns - self._stamp_ns
        elif stamp_ns and checksum == self._checksum:
            return None
        else:
            self._mended_ns += arrival_ns - self._arrival_ns
        self._stamp_ns, self._arrival_ns, self._checksum = stamp_ns, arrival_ns, checksum
        return self._mended_ns


class Pace:
    """How often frames come, and so how long a silence means that the camera has died."""

    def __init__(self) -> None:
        self._times: deque[int] = deque(maxlen=3)

    def note(self, time_ns: int) -> None:
        self._times.append(time_ns)

    @property
    def latest_ns(self) -> int:
        """0 before the first frame."""
        return self._times[-1] if self._times else 0

    @property
    def usual_gap_ns(self) -> int:
        times = self._times
        return min(times[1] - times[0], times[2] - times[1]) if len(times) == 3 else 0

    def patience_ns(self, timeout_seconds: float) -> float:
        return max(timeout_seconds * 1e9, SLOW_CAMERA_GAPS * self.usual_gap_ns)


class StallDetector:
    """Tells the backlog of a stalled link from fresh frames, with no need for synchronised clocks.

    A backlog begins with a jump in the delay, which then shrinks. A delay that stays is the new
    normal: a bag was paused, or a clock was set.
    """

    def __init__(self) -> None:
        self._stamp_ns = self._delay_ns = 0
        self._steady = False
        self._backlog: tuple[int, int] | None = None  # its least delay yet, and when that came

    def is_late(self, stamp_ns: int, arrival_ns: int) -> bool:
        delay = arrival_ns - stamp_ns
        jumped = delay - self._delay_ns > STALL_NS
        if jumped and self._steady and stamp_ns > self._stamp_ns:
            if self._backlog is None or delay < self._backlog[0] - RECOVERY_NS // 5:
                self._backlog = delay, arrival_ns
            if arrival_ns - self._backlog[1] < RECOVERY_NS:
                return True
        self._steady = abs(delay - self._delay_ns) <= STALL_NS
        self._stamp_ns, self._delay_ns, self._backlog = stamp_ns, delay, None
        return False
