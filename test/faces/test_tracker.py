import numpy as np
import pytest
from scenes import EMPTY, SMILING, centre, play

from fer_ros import Recognizer
from fer_ros.demo.scene import Figure

RATES = pytest.mark.parametrize("rate", [10, 30, 60])


def visits(seen):
    return [(e.kind, e.face.id) for each in seen for e in each.events if e.kind != "changed"]


@RATES
def test_half_a_second_of_occlusion_keeps_the_id_and_the_label(rate):
    seen = play(Recognizer(), lambda t: EMPTY if 1 <= t < 1.5 else SMILING, 2, rate)
    assert [e.word for each in seen for e in each.events] == ["appeared", "happy"]
    assert seen[round(1.5 * rate) + 1].expression == "happy"
    assert "nobody" not in [each.expression for each in seen]


@RATES
def test_a_fast_shake_keeps_the_id(rate):
    seen = play(
        Recognizer(), lambda t: [Figure("collins", 320 + 130 * np.sin(8 * t), 200, 90)], 2, rate
    )
    assert visits(seen) == [("appeared", 1)]
    assert all(each.faces for each in seen)


@RATES
@pytest.mark.parametrize("front", [0, 1])
@pytest.mark.parametrize("speeds", [(160, -160), (0, -260), (260, 0)])
def test_two_people_who_cross_keep_their_ids(rate, front, speeds):
    def figures(t):
        both = [
            Figure(n, 320 + v * (t - 1.1), 200, 80)
            for n, v in zip(("hopper", "collins"), speeds, strict=True)
        ]
        return both[::-1] if front else both

    seen = play(Recognizer(), figures, 2.1, rate)
    before, after = (
        [f.id for f in sorted(s.faces, key=lambda f: f.box.x)] for s in (seen[0], seen[-1])
    )
    assert after == before[::-1]
    assert len(visits(seen)) == 2


@RATES
@pytest.mark.parametrize("arrival", [0.41, 0.5, 0.59])
def test_a_newcomer_is_reported_within_0_3_s(rate, arrival):
    seen = play(Recognizer(), lambda t: SMILING if t >= arrival else EMPTY, 1, rate)
    assert next(each.stamp_ns for each in seen if each.faces) / 1e9 - arrival <= 0.3


def test_someone_who_looks_down_for_three_seconds_is_the_same_visitor():
    seen = play(Recognizer(), lambda t: EMPTY if 1 <= t < 4 else SMILING, 5, 15)
    assert visits(seen) == [("appeared", 1)]
    assert seen[-1].expression == "happy"


def test_someone_who_comes_up_elsewhere_or_much_later_is_new():
    def figures(t):
        return (
            [Figure("collins", 120 if t < 1 else 500, 200, 90)]
            if t < 1 or 2.5 < t < 3 or t > 8
            else []
        )

    seen = play(Recognizer(), figures, 9, 10)
    assert visits(seen) == [
        ("appeared", 1),
        ("appeared", 2),
        ("left", 1),
        ("left", 2),
        ("appeared", 3),
    ]
    assert centre(seen[-1].faces[0])[0] == pytest.approx(500, abs=15)


@pytest.mark.parametrize("seed", range(4))
def test_any_comings_and_goings_give_matched_events_and_unique_ids(seed):
    random, recognizer, seen, now = np.random.default_rng(seed), Recognizer(), [], 0.0
    for _ in range(25):
        figures = [
            Figure(name, *random.uniform([0, 100, 40], [640, 400, 120]))
            for name in ("hopper", "collins")
            if random.random() < 0.6
        ]
        now += random.choice([0.3, 0.3, 0.3, 0, -0.2, -9, 9])
        seen += play(recognizer, lambda t, figures=figures: figures, 0.3, 10, now)
    seen.append(recognizer.finish(0))
    present, ever = set(), set()
    for each in seen:
        for event in each.events:
            assert (
                (event.face.id not in ever)
                if event.kind == "appeared"
                else event.face.id in present
            )
            (present.remove if event.kind == "left" else present.add)(event.face.id)
            ever.add(event.face.id)
        assert len({face.id for face in each.faces} & present) == len(each.faces)
    assert ever
    assert not present
