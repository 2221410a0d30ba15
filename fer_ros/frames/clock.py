"""A stream's own time, made from a camera's stamps and the frames' arrivals, live and offline."""

from __future__ import annotations

import zlib
from collections import deque
from typing import Any, NamedTuple

SECOND = 10**9
AHEAD_NS = 4 * SECOND // 10  # how much faster than the arrivals a stamp may advance, in one step
BEHIND_NS = SECOND // 2  # and how far it may fall back
LOOP_NS = 600 * SECOND  # a bag that starts again goes back to about where we first saw it
CLOCK_SET_NS = 3599 * SECOND  # a recorder's time that leaps this far was set, and did not pause
COARSEST_NS = SECOND  # stamps that stand still for longer than this and ten ticks have frozen
STALL_NS = SECOND  # a frame whose delay is suddenly this much longer was held up on its way
RECOVERY_NS = SECOND // 2
SLOW_CAMERA_GAPS = 3  # a camera may stay silent for this many of its longest recent gaps
RECENT_GAPS, RECENT_NS = 12, SECOND // 2  # a gap is recent until both have passed


class Pace:
    """How frames have been coming, and so how long a silence means that the camera has died."""

    def __init__(self) -> None:
        self._gaps: deque[int] = deque()
        self._total_ns = 0

    def note(self, gap_ns: int) -> None:
        """Take in the time between a frame and the one before it."""
        gaps = self._gaps
        gaps.append(gap_ns)
        self._total_ns += gap_ns
        while len(gaps) > RECENT_GAPS and (self._total_ns - gaps[0] > RECENT_NS or not gaps[0]):
            self._total_ns -= gaps.popleft()

    @property
    def usual_gap_ns(self) -> int:
        """0 while it is not known."""
        return sorted(self._gaps)[(len(self._gaps) - 1) // 2] if self._gaps else 0

    def patience_ns(self, timeout_seconds: float = 0.0) -> int:
        """The longest silence that is no sign of a dead camera; at least the timeout."""
        longest = max(self._gaps, default=0)
        return max(round(timeout_seconds * SECOND), SLOW_CAMERA_GAPS * longest)


class Tick(NamedTuple):
    """A frame's place in its stream."""

    time_ns: int  # from the first frame; it never goes back
    rewound: bool  # the stream has started again, as a looped bag does
    late: bool  # the frame is of the backlog of a stalled link


class StreamClock:
    """Follows the stamps for as long as the arrivals bear them out, and otherwise the arrivals.

    A stamp that is out of line is not believed. If the next one goes on from it, the camera's clock
    was set, and time goes on unbroken from the new stamps. Stamps that are zero, coarse or frozen
    advance with the arrivals.
    """

    def __init__(self) -> None:
        self.jumps_ns: deque[tuple[int, int]] = deque(maxlen=20)  # when, and by how much
        self.pace = Pace()
        self._stalls = StallDetector()
        self._time_ns = self._arrival_ns = self._waited_ns = 0
        self._origin_ns: int | None = None  # the stamp of time 0
        self._first_ns = self._stamp_ns = 0  # of the stamps believed since the last jump
        self._tick_ns = self._stood_ns = 0  # the last step of coarse stamps, and the time since
        self._stands = False
        self._doubted: tuple[int, int] | None = None  # a stamp out of line, and the time given it
        self._leads_ns: deque[int] = deque(maxlen=64)  # of the time over the arrivals
        self._last_frame = 0, 0

    def tick(self, stamp_ns: int, arrival_ns: int, data: Any) -> Tick | None:
        """None for a frame that is the last one again, stamp and pixels."""
        # A sample of the bytes is enough: sensor noise changes nearly all of them.
        frame = stamp_ns, zlib.crc32(memoryview(data)[:: len(data) // 1021 or 1].tobytes())
        if stamp_ns and frame == self._last_frame:
            return None
        waited_ns, self._arrival_ns, self._last_frame = (
            arrival_ns - self._arrival_ns,
            arrival_ns,
            frame,
        )
        if self._origin_ns is None:
            self._origin_ns = self._first_ns = self._stamp_ns = stamp_ns
            self._leads_ns.append(0)
            return Tick(0, False, False)
        if not 0 <= waited_ns < CLOCK_SET_NS:
            waited_ns = 0 if -BEHIND_NS < waited_ns < 0 else self.pace.usual_gap_ns
        self._waited_ns += waited_ns
        time_ns, rewound = self._read(stamp_ns, waited_ns, self._origin_ns)
        time_ns = max(time_ns, self._time_ns)
        late = self._stalls.is_late(
            time_ns, self._waited_ns, max(STALL_NS, self.pace.patience_ns())
        )
        self.pace.note(time_ns - self._time_ns)
        self._time_ns = time_ns
        self._leads_ns.append(time_ns - self._waited_ns)
        return Tick(time_ns, rewound, late)

    def _read(self, stamp_ns: int, waited_ns: int, origin_ns: int) -> tuple[int, bool]:
        by_stamp, by_arrival = stamp_ns - origin_ns, self._time_ns + waited_ns
        doubted, self._doubted = self._doubted, None
        self._stood_ns += waited_ns
        if stamp_ns == self._stamp_ns:
            self._stands = True
            # A simulator may run slower than the wall's clock, so time waits for its next tick.
            coarse = self._tick_ns and self._stood_ns < max(COARSEST_NS, 10 * self._tick_ns)
            return min(by_arrival, by_stamp + self._tick_ns) if coarse else by_arrival, False
        slack_ns, rewound = SLOW_CAMERA_GAPS * self.pace.usual_gap_ns, False
        # A frame that was held up makes the next one seem early, so the most prompt one counts.
        latest_ns = self._waited_ns + max(self._leads_ns) + AHEAD_NS + slack_ns
        if not self._time_ns - BEHIND_NS - slack_ns <= by_stamp <= latest_ns:
            leap_ns = doubted[0] - self._stamp_ns if doubted else 0
            step_ns = stamp_ns - doubted[0] if doubted else -1
            if not (doubted and 0 <= step_ns < CLOCK_SET_NS):
                self._doubted = stamp_ns, by_arrival
                return by_arrival, False
            # Stamps that keep leaping are of a bag that is played fast, or of a coarse clock.
            if (
                not 0 < leap_ns <= SLOW_CAMERA_GAPS * step_ns
                or step_ns > leap_ns * SLOW_CAMERA_GAPS
            ):
                rewound = self._jump(*doubted)
                by_stamp = doubted[1] + step_ns
        self._tick_ns = max(stamp_ns - self._stamp_ns, 0) if self._stands else 0
        self._stamp_ns, self._stood_ns, self._stands = stamp_ns, 0, False
        return by_stamp, rewound

    def _jump(self, stamp_ns: int, time_ns: int) -> bool:
        """Go on from this stamp at this time. True if that takes the stream back to its start."""
        leap_ns, was_running = stamp_ns - self._stamp_ns, self._stamp_ns > self._first_ns
        rewound = was_running and leap_ns < 0 and stamp_ns > self._first_ns - LOOP_NS
        self.jumps_ns.append((time_ns, leap_ns))
        self._origin_ns, self._first_ns, self._stamp_ns = stamp_ns - time_ns, stamp_ns, stamp_ns
        return rewound


class StallDetector:
    """Tells the backlog of a stalled link from fresh frames, with no need for synchronised clocks.

    A backlog begins with a jump in the delay, which then shrinks. A delay that stays is the new
    normal: a bag was paused.
    """

    def __init__(self) -> None:
        self._time_ns = self._delay_ns = 0
        self._steady = False
        self._backlog: tuple[int, int] | None = None  # its least delay yet, and when that came

    def is_late(self, time_ns: int, arrival_ns: int, stall_ns: int) -> bool:
        delay = arrival_ns - time_ns
        jumped = delay - self._delay_ns > stall_ns
        if jumped and self._steady and time_ns > self._time_ns:
            if self._backlog is None or delay < self._backlog[0] - RECOVERY_NS // 5:
                self._backlog = delay, arrival_ns
            if arrival_ns - self._backlog[1] < RECOVERY_NS:
                return True
        self._steady = abs(delay - self._delay_ns) <= stall_ns
        self._time_ns, self._delay_ns, self._backlog = time_ns, delay, None
        return False
