import numpy as np
import pytest

from fer_ros.faces.shape import MEAN_FACE_3D
from fer_ros.temporal.speech import Speech


def verdicts(jaw_at, brows_at, rate):
    speech, talking = Speech(), []
    for now in np.arange(0, 3, 1 / rate):
        landmarks = 100 * MEAN_FACE_3D[:, :2]
        landmarks[65:68, 1] += jaw_at(now)
        landmarks[17:27, 1] -= brows_at(now)
        talking.append(speech.is_talking(landmarks, 1 / rate))
    return talking


@pytest.mark.parametrize("rate", [10, 30, 60])
def test_moving_lips_are_talk_unless_the_brows_rise_or_the_mouth_stays_open(rate):
    assert all(verdicts(lambda t: 7 * np.sin(8 * t) ** 2, lambda t: 0, rate)[rate // 5 :])
    assert not any(verdicts(lambda t: 7 * (t > 1), lambda t: 3 * (t > 1), rate))
    assert not any(verdicts(lambda t: 7 * (t > 1), lambda t: 0, rate)[round(1.8 * rate) :])
