import numpy as np
import pytest
from scenes import SMILING, STERN, eyes_shut, mouthing, play

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.crop_box import cut
from fer_ros.faces.face_network import CROP_SIDE
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.template import Template


def match(before, after):
    fit = FaceFinder(Settings()).search_still(before)[0]
    return fit, Template(fit).match(cut(after, fit.cut_at, CROP_SIDE), fit.cut_at)


@pytest.mark.parametrize("shift", [0, 2, -3j, 2 + 2j])
def test_a_face_that_has_only_moved_is_followed_to_within_half_a_pixel(shift):
    fit, moved = match(SMILING, np.roll(SMILING, (int(shift.imag), int(shift.real)), (0, 1)))
    assert abs(moved.landmarks - fit.landmarks - shift).max() < 0.5
    assert moved.outputs is fit.outputs


def test_a_blink_parted_lips_and_a_leap_are_left_to_the_network():
    assert match(SMILING, eyes_shut(SMILING))[1] is None
    assert match(mouthing(STERN, 0), mouthing(STERN, 0.7))[1] is None
    assert match(SMILING, compose([Figure("collins", 335, 200, 130)]))[1] is None


def test_a_still_face_is_read_five_times_a_second():
    faces = [each.faces[0] for each in play(Recognizer(), SMILING, 3, 60)[60:]]
    assert len({id(face.probabilities) for face in faces}) in (10, 11)


def test_a_new_method_answers_in_the_next_frame():
    recognizer = Recognizer()
    before = play(recognizer, STERN, 1.1)[-1].faces[0].probabilities
    recognizer.configure(Settings(method="pattern_svm"))
    assert play(recognizer, STERN, 0.03, start=1.1)[0].faces[0].probabilities != before
