"""Any camera's stamps give one visit that lasts as long as it did."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scenes import SECOND, small_film

from fer_ros.frames.cdr import Stamped
from fer_ros.frames.clock import Pace, StreamClock
from fer_ros.frames.encodings import RawFrame
from fer_ros.recordings.recording import Recording, Shot
from fer_ros.recordings.replay import replay
from fer_ros.settings import NodeSettings

MS, EPOCH = 10**6, 1_700_000_000 * SECOND
PICTURE = small_film(1)[0][1]
FAULTS = "none", "bursts", "buffered", "coarse", "zero", "frozen", "wild", "set", "set in both"


def camera(fault, rate, random):
    """The true times, stamps and arrivals of 40 frames or 0.8 s, and the error that is allowed."""
    count, gap = max(40, round(0.8 * rate)), SECOND / rate
    true = np.cumsum(gap * random.uniform(0.7, 1.3, count)).astype(int)
    if fault == "bursts":  # five frames at once, and then none for a second or more
        true = np.arange(count) // 5 * int(max(SECOND, gap)) + np.arange(count) % 5 * 10 * MS
    stamps, arrivals = (
        EPOCH + true,
        EPOCH + true + (gap * random.uniform(0, 0.2, count)).astype(int),
    )
    if fault == "bursts":
        arrivals = stamps + MS
    allowed, at = np.diff(true).max(), random.integers(0 if fault == "wild" else 3, count - 3)
    if fault == "buffered":
        arrivals = arrivals[np.minimum(np.arange(count) // 5 * 5 + 4, count - 1)]
    if fault == "coarse":
        tick = int(random.choice([0.1, 0.5, 1]) * SECOND)
        stamps, allowed = stamps // tick * tick, allowed + tick
    if fault in ("zero", "frozen"):
        stamps[0 if fault == "zero" else at :] = 0 if fault == "zero" else stamps[at]
    if fault == "wild":
        stamps[at] = random.choice(
            [0, stamps[at] + 30 * SECOND, stamps[at] - 30 * SECOND, 2 * EPOCH]
        )
    if fault.startswith("set"):
        leap = int(random.choice([-EPOCH, -7200 * SECOND, 7200 * SECOND, EPOCH]))
        stamps[at:] += leap
        arrivals[at:] += leap if fault == "set in both" else 0
    return true.tolist(), stamps.tolist(), arrivals.tolist(), allowed


def noisy(number):
    return RawFrame.of_pixels(
        PICTURE ^ np.random.default_rng(number).integers(2, size=PICTURE.shape, dtype=np.uint8)
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_the_stream_lasts_as_long_as_it_did(fault):
    for seed in range(300):
        random = np.random.default_rng(seed)
        true, stamps, arrivals, allowed = camera(fault, 0.2 * 1000 ** random.random(), random)
        clock = StreamClock()
        ticks = [
            clock.tick(*pair, str(n).encode())
            for n, pair in enumerate(zip(stamps, arrivals, strict=True))
        ]
        times = [tick.time_ns for tick in ticks]
        assert times == sorted(times), seed
        assert abs(times[-1] - (true[-1] - true[0])) <= allowed, seed
        assert not any(tick.rewound for tick in ticks), seed


@pytest.mark.parametrize("rate", [0.2, 1, 30, 200])
@pytest.mark.parametrize("fault", FAULTS)
def test_one_still_person_is_one_visit_with_the_right_label(fault, rate):
    _, stamps, arrivals, _ = camera(fault, rate, np.random.default_rng(FAULTS.index(fault)))
    shots = (
        Shot(Stamped(s, "", noisy(n)), a, "")
        for n, (s, a) in enumerate(zip(stamps, arrivals, strict=True))
    )
    recording = Recording(Path())
    seen = [moment.seen for _, moment in replay(recording, [NodeSettings()], shots=shots)]
    assert [event.word for each in seen for event in each.events] == ["appeared", "happy", "left"]
    assert seen[-2].expression == "happy"
    if fault.startswith("set"):
        assert "the stamps jump by" in recording.remarks()[0]


def ticks(frames):
    """Of stamps and arrivals in milliseconds."""
    clock = StreamClock()
    return [clock.tick(s * MS, a * MS, str(n).encode()) for n, (s, a) in enumerate(frames)]


def test_good_stamps_are_kept_however_the_frames_arrive():
    for speed in 0.1, 1, 1000:
        times = [t.time_ns for t in ticks((5000 + t, round(t / speed)) for t in range(0, 900, 33))]
        assert times == [*range(0, 900 * MS, 33 * MS)]
    assert ticks((t, t // 100) for t in range(0, 9000, 1000))[-1].time_ns == 8 * SECOND


def test_a_repeated_frame_is_not_fresh_unless_it_has_no_stamp():
    clock = StreamClock()
    fresh = [bool(clock.tick(s, a, b"a")) for s, a in [(9, 1), (9, 2), (12, 3), (0, 4), (0, 5)]]
    assert fresh == [True, False, True, True, True]


def test_a_looped_bag_starts_again_once_for_each_loop_and_a_small_step_back_is_nothing():
    looped = ticks((5000 + t % 3000, t) for t in range(0, 9000, 100))
    assert (sum(tick.rewound for tick in looped), looped[-1].time_ns) == (2, 8900 * MS)
    assert not any(tick.late for tick in looped)
    assert not any(
        tick.rewound for tick in ticks((t - 300 * (t > 900), t) for t in range(0, 2000, 30))
    )


def test_the_backlog_of_a_stalled_link_is_late_until_it_has_caught_up():
    steady = [(t, 7000 + t) for t in range(0, 500, 100)]
    backlog = [(t, max(11000 + t // 4, 7000 + t)) for t in range(500, 6000, 100)]
    verdicts = [tick.late for tick in ticks(steady + backlog)]
    assert verdicts == sorted(verdicts[:10]) + sorted(verdicts[10:], reverse=True)
    assert (verdicts[4], verdicts[5], verdicts[35], verdicts[-1]) == (False, True, True, False)


def test_a_paused_bag_and_a_slow_one_are_soon_taken_again():
    assert (
        0 < sum(k.late for k in ticks((t, t + 5000 * (t >= 500)) for t in range(0, 2000, 100))) <= 5
    )
    assert sum(tick.late for tick in ticks((t, 40 * t) for t in range(0, 900, 33))) <= 1


@pytest.mark.parametrize(
    ("gaps", "patience"),
    [
        ([], 700),
        ([1000], 3000),
        ([900, 25, 25, 25, 25], 2700),
        ([9000, *itertools.repeat(33, 16)], 700),
    ],
    ids=["unknown", "slow", "bursts", "fast again after a restart"],
)
def test_patience_follows_the_cameras_pace(gaps, patience):
    pace = Pace()
    for gap in gaps:
        pace.note(gap * MS)
    assert pace.patience_ns(0.7) == patience * MS
