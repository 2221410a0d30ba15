"""The embedded models must not get worse."""

import pytest

from benchmarks import accuracy, steadiness
from fer_ros import Settings


def test_ferplus_accuracy(shared_data):
    figures = accuracy.ferplus(shared_data / "ferplus", "test", Settings())
    assert figures["pictures"] == 3153
    assert figures["accuracy"] >= 84
    assert figures["through the pipeline's alignment"] >= 84


def test_bottles_have_no_faces(shared_data):
    frames, ids = accuracy.presence(shared_data / "clips/bottle-detection.mp4")
    assert (frames, ids) == (1189, {})


@pytest.mark.parametrize(
    "clip", ["again", "book", "help", "night", "please", "sorry", "thanks", "yes"]
)
def test_a_signer_keeps_one_id_through_every_frame(shared_data, clip):
    frames, ids = accuracy.presence(shared_data / f"clips/{clip}.mkv")
    assert ids == {1: frames}


def test_steady_labels_change_a_fifth_as_often_as_the_winner(shared_data):
    clips = [*shared_data.glob("clips/*.mkv"), *shared_data.glob("clips/*.gif")]
    winner, steady, _ = steadiness.label_changes(clips)
    assert 5 * steady <= winner != 0
