import json
import re
import shutil

import cv2
import pytest
from scenes import EMPTY

from fer_ros import Recognizer, Settings
from fer_ros.settings import METHODS


@pytest.fixture
def copy(dataset, tmp_path):
    return shutil.copytree(dataset, tmp_path / "set")


@pytest.mark.parametrize("method", METHODS)
def test_a_trained_model_knows_the_users_own_labels(fer, dataset, tmp_path, method):
    done = fer("train", dataset, "--method", method, "--output", tmp_path / "m.fer")
    # Each method gets all 36 right; other weights may place one crop badly.
    assert float(re.search(r"by subject \(4 people\)\nAccuracy ([\d.]+)%", done.out)[1]) > 97
    assert [path.name for path in tmp_path.iterdir()] == ["m.fer"]
    recognizer = Recognizer(Settings(model=tmp_path / "m.fer"))
    for label in "stern", "beaming", "gaping":
        picture = cv2.imread(str(next(dataset.glob(f"{label}/*/*.png"))))
        assert recognizer.process_still(picture).expression == label
    assert "trained on 36 of these" in fer("evaluate", dataset, "--model", tmp_path / "m.fer").out


def test_bad_pictures_are_counted_and_listed(fer, copy, tmp_path):
    (copy / "stern/person0/broken.jpg").write_bytes(b"not a picture")
    cv2.imwrite(str(copy / "stern/person0/wall.png"), EMPTY)
    page = tmp_path / "r.html"
    out = fer("evaluate", copy, "--method", "pattern_svm", "--level", 3, "--report", page).out
    assert f"Unreadable: 1\n  {copy}/stern/person0/broken.jpg" in out
    assert f"in any score): 1\n  {copy}/stern/person0/wall.png" in out
    [variant] = json.loads(page.with_suffix(".json").read_text())["variants"]
    assert variant["protocol"] == "4-fold cross-validation, split by subject (4 people)"
    assert variant["metrics"]["accuracy"] == pytest.approx(36 / 37)


def test_too_little_data_is_said_and_an_old_model_survives(fer, copy, gloomy_model, tmp_path):
    output = shutil.copy(gloomy_model, tmp_path / "m.fer")
    done = fer("train", copy, "--classes", "stern", "--output", output, "--force")
    assert (done.code, "at least two labels" in done.err) == (2, True)
    for person in "123":
        shutil.rmtree(copy / f"gaping/person{person}")
    assert "gaping has 3" in fer("train", copy, "--output", output, "--force").err
    assert output.read_bytes() == gloomy_model.read_bytes()


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (
            "pattern-averaging",
            [
                "| 2x2   |     1 |   99 |   100.00 |     100.00 |",
                "90.17",
                "| 4x4   |     3 |    2 |",
            ],
        ),
        ("shape-texture", ["100.0 (93) |  100.0 (91) |       100.0 (95)", "by subject"]),
    ],
)
def test_reproduce_prints_our_figures_beside_the_papers(fer, copy, tmp_path, paper, expected):
    shutil.rmtree(copy / "gaping")
    (copy / "stern").rename(copy / "sad")
    (copy / "beaming").rename(copy / "happy")
    options = "--repeats", 1, "--shape-modes", 4, "--folds", 2, "--figure", tmp_path / "f.png"
    out = fer("reproduce", paper, copy, *options).out
    assert [text for text in expected if text not in out] == []
    assert cv2.imread(str(tmp_path / "f.png")).std() > 20
