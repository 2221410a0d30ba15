from fer_ros.media.stamps import Pace, StallDetector, StampMender

MS = 10**6


def mended(*frames):
    mender = StampMender()
    return [mender.mend(*frame) for frame in frames]


def late(frames):
    detector = StallDetector()
    return [detector.is_late(stamp * MS, arrival * MS) for stamp, arrival in frames]


def test_stamps_that_move_are_kept():
    assert mended((50, 0, b"a"), (60, 99, b"a"), (5, 100, b"a")) == [50, 60, 5]


def test_stamps_that_are_zero_or_stand_still_follow_the_arrivals():
    assert mended((0, 100, b"a"), (0, 130, b"a"), (0, 170, b"a")) == [0, 30, 70]
    assert mended((9, 100, b"a"), (9, 130, b"b"), (9, 170, b"c")) == [9, 39, 79]


def test_a_repeated_frame_is_not_fresh():
    assert mended((9, 100, b"a"), (9, 130, b"a"), (12, 160, b"a")) == [9, None, 12]


def test_the_backlog_of_a_stalled_link_is_late_until_it_has_caught_up():
    steady = [(t, 7000 + t) for t in range(0, 500, 100)]
    backlog = [(t, 11000 + t // 4) for t in range(500, 6000, 100)]
    verdicts = late(steady + [(t, max(arrival, 7000 + t)) for t, arrival in backlog])
    assert verdicts == sorted(verdicts[:10]) + sorted(verdicts[10:], reverse=True)
    assert (verdicts[4], verdicts[5], verdicts[35], verdicts[-1]) == (False, True, True, False)


def test_a_paused_bag_a_looped_one_and_a_slow_one_are_soon_taken_again():
    paused = late([(t, t + 5000 * (t >= 500)) for t in range(0, 2000, 100)])
    assert 0 < sum(paused) <= 5
    assert not any(late([(t % 3000, t) for t in range(0, 9000, 100)]))
    assert sum(late([(t, 40 * t) for t in range(0, 900, 33)])) <= 1


def test_a_slow_camera_is_given_more_time():
    pace = Pace()
    assert pace.patience_ns(0.7) == 700 * MS
    for second in 1, 2, 3:
        pace.note(second * 1000 * MS)
    assert pace.patience_ns(0.7) == 3000 * MS
