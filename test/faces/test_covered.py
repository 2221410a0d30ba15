import cv2
import numpy as np
import pytest
from scenes import SMILING, STERN, in_turn, play, posed

from fer_ros import Recognizer, Settings
from fer_ros.labels import ACTIONS, MOUTH_ACTIONS
from fer_ros.settings import METHODS


def points_of(picture):
    return Recognizer().process_still(picture).faces[0].landmarks.round().astype(np.int32)


def masked(picture):
    return cv2.fillPoly(picture.copy(), [points_of(picture)[[*range(2, 15), 29]]], (230, 200, 160))


def behind_a_mug(picture):
    (left, top), (right, _) = points_of(picture)[[48, 54]]
    return cv2.rectangle(
        picture.copy(), (left - 8, top - 12), (right + 8, top + 70), (60, 40, 150), -1
    )


def cut_off(picture):
    return picture[: points_of(picture)[33, 1]]


@pytest.mark.parametrize("picture", [SMILING, STERN], ids=["smiling", "at rest"])
@pytest.mark.parametrize("hide", [masked, behind_a_mug, cut_off])
def test_a_hidden_mouth_is_unknown_in_a_photo_and_in_a_stream(picture, hide):
    hidden = hide(picture)
    faces = [each.faces[0] for each in play(Recognizer(), hidden, 1)[10:]]
    for face in *faces, *Recognizer().process_still(hidden).faces:
        assert (face.expression, face.reason, face.speaking) == ("unknown", "covered", False)
        assert not any(face.actions[action] for action in MOUTH_ACTIONS)
        assert face.attentive


def test_the_label_goes_when_a_mask_goes_on_and_comes_back_after_it():
    hidden = masked(SMILING)
    seen = play(Recognizer(), lambda t: hidden if 1 < t < 2 else SMILING, 3)
    assert in_turn((e.faces[0].id, e.expression) for e in seen[20:]) == [
        (1, "happy"),
        (1, "unknown"),
        (1, "happy"),
    ]


def test_the_brows_are_read_above_a_mask():
    calm, startled = (
        Recognizer().process_still(masked(posed(SMILING, "surprised", strength))).faces[0]
        for strength in (0, 1.3)
    )
    assert (calm.reason, startled.reason) == ("covered", "covered")
    assert startled.actions["brow_raise"] > calm.actions["brow_raise"] + 0.15


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_the_nine_actions(method):
    smiling, stern = (
        Recognizer(Settings(method=method)).process(p, 0).faces[0] for p in (SMILING, STERN)
    )
    assert tuple(smiling.actions) == ACTIONS
    assert all(0 <= value <= 1 for value in smiling.actions.values())
    assert smiling.actions["smile"] > 0.6 > 0.2 > stern.actions["smile"]
