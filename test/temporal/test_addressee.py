import numpy as np
from scenes import PAIR, SMILING, centre, in_turn, play

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure


def addressees(seen):
    return in_turn(each.addressee and each.addressee.id for each in seen)


def test_the_near_face_is_the_addressee_and_comes_first():
    seen = play(Recognizer(), PAIR, 1)
    assert (seen[0].expression, seen[0].reason) == ("unknown", "no_addressee")
    assert seen[-1].addressee is seen[-1].faces[0]
    assert centre(seen[-1].addressee)[0] > 300


def test_a_passer_by_is_never_the_addressee():
    seen = play(Recognizer(), lambda t: [Figure("collins", 400 * t - 40, 200, 90)], 1.7)
    assert sum(bool(each.faces) for each in seen) > 35
    assert addressees(seen) == [None]


def test_a_face_that_is_turned_away_is_not_the_addressee():
    assert addressees(play(Recognizer(Settings(max_turn=0)), SMILING, 2)) == [None]


def test_the_choice_does_not_hop_between_similar_people():
    def swaying(t):
        sway = 8 * np.sin(4 * t)
        return [Figure("collins", 160, 200, 100 + sway), Figure("collins", 480, 200, 100 - sway)]

    assert len(addressees(play(Recognizer(), swaying, 4, 15))) == 2


def test_unknown_stands_between_two_addressees_with_the_same_label():
    def figures(t):
        return [Figure("collins", 140, 200, 70), *[Figure("collins", 450, 200, 140)] * (t > 1)]

    seen = play(Recognizer(), figures, 2.5, 15)
    assert addressees(seen) == [None, 1, None, 2]
    assert in_turn(each.expression for each in seen) == ["unknown", "happy", "unknown", "happy"]
