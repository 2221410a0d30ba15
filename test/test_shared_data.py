"""The embedded models must not get worse."""

import functools
from random import Random

import numpy as np
import pytest
from scenes import view_in

from benchmarks import accuracy, steadiness
from fer_ros import Settings
from fer_ros.media.photos import photos_below, read_photo
from fer_ros.methods import load_classifier
from fer_ros.teaching.posing import pose


@functools.cache
def london(shared_data, label):
    return [view_in(read_photo(path)) for path in photos_below(shared_data / "london" / label)]


def share_read(method, views, label):
    classifier = load_classifier(Settings(method=method))
    said = [classifier.labels[classifier.probabilities(i, [r]).argmax()] for i, r in views]
    return np.mean(np.array(said) == label)


@pytest.mark.parametrize(
    ("settings", "floors"),
    [
        ({}, {"accuracy": 73.7, "mean recall": 74.5, "through the pipeline's alignment": 75.7}),
        ({"prior_balance": 0}, {"accuracy": 83.0, "through the pipeline's alignment": 84.0}),
    ],
)
def test_ferplus(shared_data, settings, floors):
    figures = accuracy.ferplus(shared_data / "ferplus", "test", Settings(**settings))
    assert figures["pictures"] == 3153
    assert not {name: figures[name] for name, floor in floors.items() if figures[name] < floor}
    assert figures["calibration error"] <= 0.05


@pytest.mark.parametrize(
    ("method", "floor"), [("cnn", 0.96), ("pattern_svm", 0.85), ("shape_texture", 0.8)]
)
def test_strangers_at_rest_are_neutral(shared_data, method, floor):
    assert share_read(method, london(shared_data, "neutral"), "neutral") >= floor


@pytest.mark.parametrize(
    ("label", "floor"), [("sad", 0.7), ("angry", 0.55), ("scared", 0.7), ("disgusted", 0.7)]
)
def test_expressions_posed_on_strangers_are_read(shared_data, label, floor):
    random = Random(0)
    pictures = (
        pose(i, r.placement, r.landmarks, label, 1.2, random)[0]
        for i, r in london(shared_data, "neutral")
    )
    assert share_read("cnn", [*map(view_in, pictures)], label) >= floor


def test_bottles_have_no_faces(shared_data):
    frames, ids = accuracy.presence(shared_data / "clips/bottle-detection.mp4")
    assert (frames, ids) == (1189, {})


@pytest.mark.parametrize(
    "clip", ["again", "book", "help", "night", "please", "sorry", "thanks", "yes"]
)
def test_a_signer_keeps_one_id_through_every_frame(shared_data, clip):
    frames, ids = accuracy.presence(shared_data / f"clips/{clip}.mkv")
    assert [*ids.values()] == [frames]


def test_steady_labels_change_a_fifth_as_often_as_the_winner(shared_data):
    clips = [*shared_data.glob("clips/*.mkv"), *shared_data.glob("clips/*.gif")]
    winner, steady, _ = steadiness.label_changes(clips)
    assert 5 * steady <= winner != 0
