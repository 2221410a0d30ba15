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


def test_a_held_addressee_stays_while_hidden_and_beside_a_nearer_rival():
    recognizer, far = Recognizer(), Figure("hopper", 150, 200, 90)
    [face] = play(recognizer, lambda _: [far], 1)[-1].faces
    assert not recognizer.hold_addressee(face.id + 50)
    assert recognizer.hold_addressee(face.id)
    near = Figure("collins", 450, 200, 150)
    together = play(recognizer, lambda _: [far, near], 2, start=1)[-1]
    assert (len(together.faces), together.addressee.id) == (2, face.id)
    hidden = play(recognizer, lambda _: [near], 2, start=3)[-1]
    assert (hidden.addressee, hidden.addressee_id, hidden.expression) == (None, face.id, "unknown")
    after_the_visit = play(recognizer, lambda _: [near], 3, start=5)[-1]
    assert after_the_visit.addressee.id != face.id


def test_a_released_addressee_gives_way_to_a_nearer_rival():
    recognizer, figures = (
        Recognizer(),
        [Figure("hopper", 150, 200, 90), Figure("collins", 450, 200, 150)],
    )
    near, far = play(recognizer, lambda _: figures, 1)[-1].faces
    recognizer.hold_addressee(far.id)
    held = play(recognizer, lambda _: figures, 1, start=1)
    assert in_turn(each.addressee_id for each in held) == [None, far.id]
    recognizer.hold_addressee(None)
    assert play(recognizer, lambda _: figures, 1, start=2)[-1].addressee.id == near.id
