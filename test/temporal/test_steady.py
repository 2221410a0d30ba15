import cv2
import numpy as np
import pytest
from scenes import SMILING, in_turn, play

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.labels import LABELS
from fer_ros.temporal.steady import SteadyLabel

RATES = pytest.mark.parametrize("rate", [10, 30, 60])


def chances(**given):
    rest = (1 - sum(given.values())) / (len(LABELS) - len(given))
    return {label: given.get(label, rest) for label in LABELS}


def follow(probabilities_at, seconds, rate, speaking=False, **settings):
    steady, labels = SteadyLabel(), []
    for index in range(round(seconds * rate)):
        steady.update(probabilities_at(index / rate), "", speaking, 1 / rate, Settings(**settings))
        labels.append(steady.label)
    return labels, steady


@RATES
@pytest.mark.parametrize("label", LABELS[1:])
def test_a_clear_expression_is_reported_within_0_3_s(rate, label):
    labels, _ = follow(lambda t: chances(**{label if t > 1.001 else "neutral": 0.9}), 2, rate)
    assert 0.1 < labels.index(label) / rate - 1.001 <= 0.3


@RATES
def test_flicker_between_two_labels_changes_nothing(rate):
    random = np.random.default_rng(0)

    def noisy(t):
        share = 0.95 if t < 0.5 else random.uniform(0.3, 0.7)
        return chances(neutral=share, sad=0.99 - share)

    assert in_turn(follow(noisy, 20, rate)[0]) == ["neutral"]


@RATES
def test_the_syllables_of_speech_are_not_surprise(rate):
    def talking(t):
        opening = 0 if t < 1 else 0.9 * max(0, np.sin(2 * np.pi * 3 * t))
        return chances(neutral=0.95 - opening, surprised=opening)

    assert "surprised" not in follow(talking, 10, rate)[0]


@RATES
@pytest.mark.parametrize("label", ["happy", "sad", "scared"])
def test_a_talker_has_the_label_that_whole_syllables_bear_out(rate, label):
    def talking(t):
        shown = 0.65 + 0.33 * np.sin(2 * np.pi * 1.7 * t)
        return chances(**{label: shown, "neutral": 0.99 - shown})

    labels, _ = follow(talking, 5, rate, speaking=True, onset_seconds=0.05, hold_seconds=0)
    assert set(labels[rate:]) == {label}


@RATES
def test_lively_brows_in_speech_are_unknown_and_lend_nothing_to_the_last_label(rate):
    labels, steady = follow(
        lambda t: chances(**{"happy" if t < 1 else "surprised": 0.95}), 2, rate, speaking=True
    )
    assert in_turn(labels) == ["happy", "unknown"]
    assert (steady.reason, steady.confidence) == ("speaking", 0)


@RATES
@pytest.mark.parametrize("seed", range(20))
def test_a_label_and_its_confidence_are_always_borne_out_by_recent_probabilities(rate, seed):
    random, steady, history, labelled = np.random.default_rng(seed), SteadyLabel(), [], 0
    for _ in range(20):  # stretches of one mood, with or without speech or a flaw
        mood = random.dirichlet(np.full(len(LABELS), random.choice([0.03, 0.3])))
        speaking, flaw = random.random() < 0.5, "covered" if random.random() < 0.1 else ""
        for _ in range(round(random.uniform(0.1, 2) * rate)):
            history.append(dict(zip(LABELS, random.dirichlet(30 * mood + 1e-3), strict=True)))
            steady.update(history[-1], flaw, speaking, 1 / rate, Settings())
            if steady.label != "unknown":
                labelled += 1
                recent = [frame[steady.label] for frame in history[-round(1.3 * rate) :]]
                assert max(recent) > 0.2
                assert min(recent) - 0.02 <= steady.confidence <= max(recent) + 0.02
    assert labelled > len(history) / 5


def test_a_label_is_held_for_its_minimum():
    labels, _ = follow(
        lambda t: chances(**{"happy" if t < 0.3 else "sad": 0.9}), 3, 30, hold_seconds=2
    )
    assert labels.count("happy") == pytest.approx(60, abs=1)


def test_an_expression_held_for_a_minute_stays():
    labels, steady = follow(lambda t: chances(sad=0.8), 60, 10)
    assert in_turn(labels) == ["unknown", "sad"]
    assert steady.confidence == pytest.approx(0.8)


def test_split_evidence_is_unknown():
    _, steady = follow(
        lambda t: chances(happy=0.9) if t < 1 else chances(sad=0.3, angry=0.3), 3, 30
    )
    assert (steady.label, steady.reason, steady.confidence) == ("unknown", "ambiguous", 0)


@pytest.mark.parametrize(
    ("image", "settings", "reason"),
    [
        (compose([Figure("collins", 320, 200, 50)]), {"min_label_size": 70}, "too_small"),
        (SMILING, {"max_turn": 0}, "turned_away"),
        (SMILING // 20, {}, "too_dark"),
        (cv2.GaussianBlur(SMILING, None, 8), {}, "blurred"),
    ],
)
def test_a_poor_view_is_unknown_with_the_reason(image, settings, reason):
    recognizer = Recognizer(Settings(**settings))
    if reason != "too_small":
        play(recognizer, SMILING, 1, start=-1)
    [face] = play(recognizer, image, 1)[-1].faces
    assert (face.expression, face.reason) == ("unknown", reason)
