import numpy as np
import pytest

from fer_ros.evaluation.metrics import Confusion, accuracy_interval, gain_interval


def test_an_answer_that_is_no_label_is_wrong_and_an_undefined_score_is_nan():
    confusion = Confusion.of([*"aaabb"], [*"aaxab"], "abc", np.array([2, 1, 1, 2, 4]))
    assert confusion.counts.tolist() == [[3, 0, 0, 1], [2, 4, 0, 0], [0, 0, 0, 0]]
    assert confusion.precision == pytest.approx([3 / 5, 1, np.nan], nan_ok=True)
    assert confusion.sensitivity == pytest.approx([3 / 4, 4 / 6, np.nan], nan_ok=True)
    assert confusion.specificity == pytest.approx([4 / 6, 1, 1])
    assert confusion.one_against_rest == pytest.approx([0.7, 0.8, 1])
    assert confusion.kappa == pytest.approx((0.7 - 0.44) / (1 - 0.44))
    assert np.isnan(Confusion.of(["a"], ["a"], "a").kappa)


def test_the_interval_is_wider_when_people_are_right_or_wrong_as_a_whole():
    right = np.repeat([1.0, 0, 1, 1, 0], 20)
    low, high = accuracy_interval(right, [""] * 100)
    assert (low, high) == pytest.approx((0.502, 0.691), abs=1e-3)
    assert accuracy_interval(right, np.repeat([*"abcde"], 20).tolist())[0] < 0.3


def test_a_gain_that_is_one_persons_alone_may_be_chance():
    gains = np.repeat([1.0, 0, 0, 0, 0], 20)
    assert gain_interval(gains, [""] * 100)[0] > 0.1
    assert gain_interval(gains, np.repeat([*"abcde"], 20).tolist())[0] == 0
