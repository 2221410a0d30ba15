"""A classifier that reads colour gets it, wherever the pictures come from."""

from pathlib import Path

import cv2
import pytest
from networks import COLD, WARM, write_model
from scenes import SECOND, write_video
from video_bags import COMPRESSED, encode, write_video_bag

from fer_ros import Settings
from fer_ros.methods import wants_colour
from fer_ros.settings import METHODS

FILM = [(SECOND + n * SECOND // 10, WARM if n < 15 else COLD) for n in range(30)]


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(Path("n.fer"))


def jpeg_bag():
    pictures = [(stamp, cv2.imencode(".jpg", bgr)[1].tobytes()) for stamp, bgr in FILM]
    return write_video_bag(Path("bag"), pictures, COMPRESSED, told="jpeg")


@pytest.mark.parametrize(
    "recording",
    [
        jpeg_bag,
        lambda: write_video_bag(Path("bag"), encode(FILM)),
        lambda: write_video(Path("v.mp4"), FILM),
    ],
    ids=["jpeg", "h264", "mp4"],
)
def test_recordings(fer, recording):
    Path("labels.csv").write_text("0.8,1.4,warm\n2.5,2.9,cold\n")
    flags = "--labels labels.csv --model n.fer --fail-under 0.99"
    assert fer("evaluate", recording(), *flags.split()).code == 0


def test_photos_and_data_sets(fer):
    for label, picture in ("warm", WARM), ("cold", COLD):
        Path("set", label).mkdir(parents=True)
        cv2.imwrite(f"set/{label}/1.jpg", picture)
    assert "cold 50%, warm 50%" in fer("analyze", "set", "--model", "n.fer").out
    assert fer("evaluate", "set", "--model", "n.fer", "--fail-under", "0.99").code == 0


def test_our_own_methods_ask_for_none(gloomy_model):
    ours = [Settings(model=gloomy_model), *(Settings(method=method) for method in METHODS)]
    assert not any(map(wants_colour, ours))
    assert wants_colour(Settings(model="n.fer"))
