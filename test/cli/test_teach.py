import re

import cv2
import numpy as np
import pytest
from scenes import EMPTY, SECOND, SMILING, STERN, play, posed, write_bag, write_video

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.settings import METHODS

POSES = {
    "neutral": posed(STERN, "neutral", 0.1),
    "scowl": posed(STERN, "angry", 1.4),
    "sad": posed(STERN, "sad", 1.3),
}


def session(labels, seconds=2):
    """At 10 Hz, with a head that drifts."""
    pictures = [POSES[label] for label in labels for _ in range(10 * seconds)]
    return [(n * SECOND // 10, np.roll(p, n % 9, 1)) for n, p in enumerate(pictures)]


def word_for(model, picture):
    return play(Recognizer(Settings(model=model)), picture, 1)[-1].expression


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("session") / "v.avi", session([*POSES] * 2))


@pytest.mark.parametrize("method", METHODS)
def test_a_video_that_followed_the_prompts(fer, video, tmp_path, method):
    model, labels = tmp_path / "me.fer", ["--labels", "Neutral,scowl", "Sadness", "--seconds", 2]
    done = fer("teach", "--source", video, "--output", model, "--method", method, *labels)
    assert done.code == 0
    assert "each label's last take" in done.out
    # Each method gets all 36 held-out frames right; other weights may place one crop badly.
    assert float(re.search(r"Mean recall ([\d.]+)%", done.out)[1]) > 97
    assert [word_for(model, picture) for picture in POSES.values()] == [*POSES]
    assert word_for(model, SMILING) == "happy"
    assert [*tmp_path.iterdir()] == [model]


def test_a_passive_bag_teaches_the_resting_face(fer, tmp_path):
    pytest.importorskip("rosbags")
    bag, model = write_bag(tmp_path / "bag", session(["sad"])), tmp_path / "me.fer"
    done = fer("teach", "--source", bag, "--labels", "neutral", "--output", model)
    assert "second half" in done.out
    assert (word_for("", POSES["sad"]), word_for(model, POSES["sad"])) == ("sad", "neutral")


def test_intervals_from_a_file_and_pictures_that_teach_again(fer, video, tmp_path):
    (times := tmp_path / "t.csv").write_text("start;end;label\n0;1,9;NE\n2,1;3,9;cross\n")
    labels = "--labels", "neutral", "scowl", "--label-map", "cross=scowl"
    kept = "--keep-pictures", tmp_path / "kept"
    fer(
        "teach", "--source", video, "--times", times, "--output", tmp_path / "a.fer", *labels, *kept
    )
    fer("teach", "--source", tmp_path / "kept", "--output", tmp_path / "b.fer")
    assert [word_for(tmp_path / name, POSES["scowl"]) for name in ("a.fer", "b.fer")] == [
        "scowl"
    ] * 2


def test_labels_that_look_alike_are_reported_as_confused(fer, tmp_path):
    video = write_video(tmp_path / "v.avi", session(["neutral"] * 4))
    labels = "--labels", "neutral", "angry", "--seconds", 2
    out = fer("teach", "--source", video, "--output", tmp_path / "m.fer", *labels).out
    assert "It takes angry for neutral" in out or "It takes neutral for angry" in out


def test_a_taught_model_is_added_to_in_place_only_by_force(fer, tmp_path):
    (tmp_path / "me/neutral").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "me/neutral/1.png"), STERN)
    command = "teach", "--source", tmp_path / "me", "--output", (model := tmp_path / "m.fer")
    assert "none was left to score" in fer(*command).out
    first = model.read_bytes()
    assert "--force" in fer(*command).err
    assert model.read_bytes() == first
    assert "--force" in fer(*command, "--model", model).err
    assert fer(*command, "--model", model, "--force").code == 0
    assert model.read_bytes() != first


@pytest.mark.parametrize(
    ("pictures", "cause"),
    [
        ({"neutral": SMILING, "happy": STERN}, "happy and neutral seem to be swapped"),
        ({"neutral": STERN, "sad": SMILING}, "sad shows a broad smile"),
    ],
    ids=["swapped", "misfiled"],
)
def test_photos_under_the_wrong_labels_write_nothing_unless_forced(fer, tmp_path, pictures, cause):
    for label, picture in pictures.items():
        (tmp_path / "me" / label).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "me" / label / "1.png"), picture)
    command = "teach", "--source", tmp_path / "me", "--output", (model := tmp_path / "m.fer")
    done = fer(*command, "--keep-pictures", tmp_path / "kept")
    assert (done.code, cause in done.err, "To use it" in done.out) == (2, True, False)
    assert [path.name for path in tmp_path.iterdir()] == ["me"]
    assert (fer(*command, "--force").code, model.exists()) == (0, True)


def test_a_recording_that_scores_worse_held_out_writes_nothing(fer, tmp_path):
    video = write_video(tmp_path / "v.avi", session(["sad", "neutral", "neutral", "sad"]))
    labels = "--labels", "neutral", "sad", "--seconds", 2
    done = fer("teach", "--source", video, "--output", tmp_path / "m.fer", *labels)
    assert (done.code, "gets 0.0% of the held-out frames" in done.err) == (2, True)
    assert [*tmp_path.iterdir()] == [video]


def test_scoring_a_model_on_the_recording_that_taught_it_is_pointed_out(fer, video, tmp_path):
    model, labels = tmp_path / "m.fer", tmp_path / "l.csv"
    fer("teach", "--source", video, "--output", model, "--labels", *POSES, "--seconds", 2)
    labels.write_text("0,1.9,neutral\n")
    other = write_video(
        tmp_path / "v.avi", [(s, 255 - (255 - p) // 2) for s, p in session(["neutral"])]
    )
    for recording, taught in (video, True), (other, False):
        done = fer("evaluate", recording, "--labels", labels, "--model", model)
        assert (done.code, "NOT HELD OUT" in done.err) == (0, taught)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--labels", "happy"], "needs the person's neutral face"),
        (["--labels", "neutral", "nobody"], "own words"),
        (["--labels", "neutral", "../up"], "slash"),
        ([], "lasts 11.9 s, but a round"),
        (["--labels", "neutral", "sad", "--seconds", 2, "--takes", 9], "lasts 11.9 s"),
        (["--model", "missing.fer"], "missing.fer"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(fer, video, tmp_path, arguments, cause):
    done = fer("teach", "--source", video, "--output", tmp_path / "m.fer", *arguments)
    assert done.code == 2
    assert cause in done.err
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (EMPTY, "no face in 5"),
        (compose([Figure("hopper", 150, 200, 100), Figure("collins", 450, 200, 110)]), "two faces"),
    ],
    ids=["empty", "pair"],
)
def test_a_take_without_a_good_frame_says_why(fer, tmp_path, picture, cause):
    video = write_video(tmp_path / "v.avi", [(n * SECOND // 10, picture) for n in range(5)])
    done = fer("teach", "--source", video, "--labels", "neutral", "--output", tmp_path / "m.fer")
    assert done.code == 2
    assert cause in done.err
