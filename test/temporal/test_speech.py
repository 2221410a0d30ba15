import numpy as np
import pytest
from scenes import SMILING, STERN, mouthing, play

from fer_ros import Recognizer
from fer_ros.faces.shape import MEAN_FACE_3D
from fer_ros.temporal.speech import Speech

RATES = pytest.mark.parametrize("rate", [10, 30, 60])


def verdicts(gap_at, rate, size=150, jitter=0.1):
    """`gap_at` gives the lips' gap in face sizes; `jitter` is each landmark's, in pixels."""
    speech, speaking, random = Speech(), [], np.random.default_rng(0)
    for now in np.arange(0, 4, 1 / rate):
        landmarks = size * MEAN_FACE_3D[:, :2] + random.normal(0, jitter, (68, 2))
        landmarks[65:68, 1] += size * gap_at(now)
        speech.update(landmarks, 1 / rate)
        speaking.append(speech.speaking)
    return np.array(speaking)


@RATES
@pytest.mark.parametrize("syllables", [2, 3, 4])
def test_speaking_holds_through_a_sentence_and_ends_after_it(rate, syllables):
    speaking = verdicts(lambda t: 0.06 * np.sin(np.pi * syllables * t) ** 2 * (t < 3), rate)
    assert speaking[round(0.8 * rate) : 3 * rate].all()
    assert not speaking[round(3.7 * rate) :].any()


@RATES
@pytest.mark.parametrize(
    "gap_at",
    [
        lambda t: 0.15 * (1 < t < 1.4),
        lambda t: 0.07 * (t > 1),
        lambda t: 0.15 * np.sin(1.5 * t) ** 2,
        lambda t: (0.08 + 0.008 * np.sin(20 * t)) * (t > 1),
    ],
    ids=["a gape", "a mouth that stays open", "yawns", "a smile that wavers"],
)
def test_other_movements_of_the_mouth_are_not_speech(rate, gap_at):
    assert not verdicts(gap_at, rate).any()


def test_a_mouth_that_has_just_opened_under_calm_brows_may_be_speech_for_a_moment():
    speech, landmarks = Speech(), 150 * MEAN_FACE_3D[:, :2]
    speech.update(landmarks, 0.1)
    assert not speech.may_be_beginning(0)
    landmarks[65:68, 1] += 20
    speech.update(landmarks, 0.1)
    assert (speech.may_be_beginning(0), speech.may_be_beginning(0.5)) == (True, False)
    speech.update(landmarks, 0.4)
    assert not speech.may_be_beginning(0)


def test_the_jitter_of_a_small_face_is_not_speech():
    assert not verdicts(lambda t: 0, 30, size=24, jitter=0.15).any()


@pytest.mark.parametrize(
    ("picture", "label"), [(STERN, "neutral"), (SMILING, "happy")], ids=["at rest", "smiling"]
)
def test_a_talker_is_speaking_and_keeps_their_label(picture, label):
    mouths = [mouthing(picture, opening) for opening in (0, 1, 2, 2, 1, -0.8, -1.5)]
    seen = play(Recognizer(), lambda t: mouths[round(t * 30) % 7 if 1 < t < 3 else 0], 4)
    faces = [each.faces[0] for each in seen]
    assert all(face.speaking for face in faces[48:90])
    assert not any(face.speaking for face in faces[:30] + faces[110:])
    assert {face.expression for face in faces[15:]} == {label}
    assert not Recognizer().process_still(mouths[3]).faces[0].speaking
