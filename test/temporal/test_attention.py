from types import SimpleNamespace

import pytest
from scenes import STERN, eyes_shut, play

from fer_ros import Recognizer
from fer_ros.observation import Pose
from fer_ros.temporal.attention import Attention


def attentive(*views):
    """After a frame every tenth of a second, each given as yaw, pitch, closed eyes and smile."""
    attention = Attention()
    for yaw, pitch, closed, smile in views:
        actions = {"eyes_closed": closed, "smile": smile}
        attention.update(SimpleNamespace(pose=Pose(yaw, pitch, 0), actions=actions), 0.1)
    return attention.attentive


def test_lids_that_are_low_count_in_a_bowed_head_and_not_in_a_smile():
    assert attentive((0, 0, 0.4, 0))
    assert not attentive((0, 25, 0.4, 0))
    assert attentive((0, 0, 0.6, 0.9))
    assert not attentive((0, 0, 0.6, 0))


def test_a_head_at_the_limit_of_the_turn_does_not_flicker():
    assert not attentive((37, 0, 0, 0))
    assert attentive((30, 0, 0, 0), (37, 0, 0, 0))
    assert not attentive((30, 0, 0, 0), (45, 0, 0, 0))


@pytest.mark.parametrize(("seconds", "throughout"), [(0.3, True), (1.0, False)])
def test_a_blink_does_not_end_attention_but_shut_eyes_do(seconds, throughout):
    awake, asleep = STERN, eyes_shut(STERN)
    seen = play(Recognizer(), lambda t: asleep if 1 < t < 1 + seconds else awake, 2.5)
    faces = [each.faces[0] for each in seen]
    assert faces[35].actions["eyes_closed"] > 0.5 > faces[0].actions["eyes_closed"]
    assert all(face.attentive for face in faces) == throughout
    assert faces[-1].attentive


def test_someone_whose_eyes_stay_shut_never_becomes_the_addressee():
    seen = play(Recognizer(), eyes_shut(STERN), 2)
    assert {(each.expression, each.reason, len(each.faces)) for each in seen} == {
        ("unknown", "no_addressee", 1)
    }
    assert not Recognizer().process_still(eyes_shut(STERN)).faces[0].attentive
