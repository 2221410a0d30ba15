"""The embedded models must not get worse."""

import functools
from collections import Counter
from random import Random

import numpy as np
import pytest
from scenes import in_turn, play, view_in

from benchmarks import accuracy, actions, covers, steadiness
from fer_ros import Recognizer, Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.labels import LABELS
from fer_ros.methods import load_classifier
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.recordings.video import read_video
from fer_ros.teaching.synthetic_expressions import synthesise
from pretraining.ferplus import read_split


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
        ({}, {"accuracy": 72.3, "mean recall": 75.0, "through the pipeline's alignment": 75.0}),
        ({"prior_balance": 0}, {"accuracy": 83.0, "through the pipeline's alignment": 84.3}),
    ],
)
def test_ferplus(shared_data, settings, floors):
    figures = accuracy.ferplus(shared_data / "ferplus", "test", Settings(**settings))
    assert figures["pictures"] == 3153
    assert not {name: figures[name] for name, floor in floors.items() if figures[name] < floor}
    assert figures["calibration error"] <= 0.05


@pytest.mark.parametrize(
    ("method", "floor"), [("cnn", 0.97), ("pattern_svm", 0.95), ("shape_texture", 0.83)]
)
def test_strangers_at_rest_are_neutral(shared_data, method, floor):
    assert share_read(method, london(shared_data, "neutral"), "neutral") >= floor


@pytest.mark.parametrize(
    ("label", "floor"),
    [("sad", 0.65), ("angry", 0.7), ("surprised", 0.7), ("disgusted", 0.55), ("scared", 0.7)],
)
def test_each_rare_expression_is_read_on_real_faces(shared_data, label, floor):
    """Of FER+'s test part, with its voters' labels. A mean would hide the loss of one label.

    Disgust has only 18 pictures, so its floor is lower.
    """
    split, finder = read_split(shared_data / "ferplus", "test"), FaceFinder(Settings())
    images = split.images[split.majority == LABELS.index(label)]
    assert share_read("cnn", [(i, finder.read_whole(i)) for i in images], label) >= floor


@pytest.mark.parametrize("label", ["sad", "angry", "scared", "disgusted"])
def test_the_expressions_that_teaching_synthesises_are_read_as_meant(shared_data, label):
    """Teaching uses only those that are. The network learned from these recipes, so this shows
    that the two still agree, and says nothing of its accuracy."""
    random = Random(0)
    pictures = (
        synthesise(i, r.crop_box, r.landmarks, label, 1.2, random)[0]
        for i, r in london(shared_data, "neutral")
    )
    assert share_read("cnn", [*map(view_in, pictures)], label) >= 0.7


def test_bare_faces_are_attentive_and_not_covered(shared_data):
    photos = map(read_photo, photos_below(shared_data / "london"))
    faces = [seen.faces[0] for seen in map(Recognizer().process_still, photos)]
    assert sum(face.reason == "covered" for face in faces) <= 1
    assert sum(face.attentive for face in faces) >= 200


def test_mouths_behind_hands_or_below_the_edge_are_covered(shared_data):
    hands = covers.hands(shared_data / "ferplus")
    cut_off = covers.cut_off(photos_below(shared_data / "london/happy"))
    for faces, misread in (hands, 0.085), (cut_off, 0.02):
        shares = covers.shares(faces)
        assert shares["faces"] > 40
        assert shares["covered"] >= 0.9
        assert shares["an expression"] <= misread


def test_the_smile_action_finds_the_faint_smiles_that_the_labels_miss(shared_data):
    assert actions.separations(shared_data / "london")["smile"][0] >= 0.9


def test_bottles_have_no_faces(shared_data):
    frames, ids = accuracy.presence(shared_data / "clips/bottle-detection.mp4")
    assert (frames, ids) == (1189, {})


@pytest.mark.parametrize(
    "clip", ["again", "book", "help", "night", "please", "sorry", "thanks", "yes"]
)
def test_a_signer_keeps_one_id_through_every_frame(shared_data, clip):
    frames, ids = accuracy.presence(shared_data / f"clips/{clip}.mkv")
    assert [*ids.values()] == [frames]


def plainly_shown(clip):
    """Frames, by the label that has clearly won for the last second and by the steady label."""
    recognizer, since, frames = Recognizer(), {}, Counter()
    for stamp_ns, frame in read_video(clip):
        for face in recognizer.process(frame, stamp_ns).faces:
            label = face.likeliest
            is_clear = face.probabilities[label] >= 0.6 and face.reason in ("", "settling")
            leader, since_ns = since.get(face.id, ("", 0))
            if label != leader or not is_clear:
                since[face.id] = label, stamp_ns
            elif stamp_ns - since_ns >= 10**9:
                frames[label, face.expression] += 1
    return frames


def test_steady_labels_change_a_fifth_as_often_as_the_winner_and_still_follow_it(shared_data):
    clips = [*shared_data.glob("clips/*.mkv"), *shared_data.glob("clips/*.gif")]
    winner, steady, _ = steadiness.label_changes(clips)
    assert 5 * steady <= winner != 0
    frames = sum(map(plainly_shown, clips), Counter())
    assert min(frames["neutral", "neutral"], frames["happy", "happy"]) >= 10
    assert [(shown, said) for shown, said in frames if shown != said] == []


def test_the_steady_label_follows_a_strangers_smile_and_its_end(shared_data):
    recognizer, followed = Recognizer(), []
    for path in photos_below(shared_data / "london/happy"):
        smile = read_photo(path)
        if recognizer.process_still(smile).faces[0].probabilities["happy"] < 0.9:
            continue
        rest = read_photo(next(shared_data.glob(f"london/neutral/{path.name[:3]}_*.jpg")))
        seen = play(Recognizer(), lambda now, a=rest, b=smile: b if 1 <= now < 2 else a, 3.5, 10)
        words = [each.expression for each in seen if each.expression != "unknown"]
        followed.append(in_turn(words) == ["neutral", "happy", "neutral"])
    assert len(followed) >= 20
    assert np.mean(followed) >= 0.85
