from pathlib import Path

import numpy as np
import pytest
from networks import BIAS, COLD, DESCRIPTION, WARM, WEIGHTS, write_network
from scenes import small_film, view_in, write_video

from fer_ros import Recognizer, Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.methods import model_file
from fer_ros.methods.imported import description_of

pytest.importorskip("onnxruntime")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def wrap(fer):
    def run(*flags, **network):
        path = write_network(Path("n.onnx"), **network)
        return fer("import", path, *DESCRIPTION, "--output", "n.fer", *flags)

    return run


def face_in(picture, **settings):
    return Recognizer(Settings(model="n.fer", **settings)).process_still(picture).faces[0]


def description():
    return description_of(model_file.read(Path("n.fer"))[0])


@pytest.mark.parametrize("runtime", ["onnxruntime", "opencv"])
@pytest.mark.parametrize(
    ("network", "flags"),
    [
        ({}, ""),
        ({"softmax": True}, ""),
        ({"shape": (1, 40, 24, 3)}, "--size 24 40"),
        ({"shape": ("n", 3, "h", "w")}, "--size 64"),
        ({"second_output": True}, "--output-name logits"),
    ],
)
def test_the_probabilities_are_the_networks_own(wrap, network, flags, runtime):
    assert wrap(*flags.split(), **network).code == 0
    for picture in WARM, COLD:
        fit = FaceFinder(Settings(runtime=runtime)).search_still(picture)[0]
        (x, y), reach = (fit.crop_box.centre.real, fit.crop_box.centre.imag), fit.crop_box.size / 2
        face = picture[round(y - reach) : round(y + reach), round(x - reach) : round(x + reach)]
        logits = face.mean((0, 1))[::-1] / 255 @ WEIGHTS + BIAS
        said = np.log([*face_in(picture, runtime=runtime).probabilities.values()])
        assert said.max() - said[2] == pytest.approx(logits.max() - logits[2], abs=0.4)
        assert said.argmax() == logits.argmax()


def test_the_order_of_colours_is_followed(wrap):
    assert wrap("--colours", "BGR").code == 0
    assert (face_in(WARM).expression, face_in(COLD).expression) == ("cold", "warm")


def test_pixels_are_scaled_as_told_and_lists_may_be_pasted_from_python(wrap):
    flags = "--pixel-range 255 --mean [10, 20, 30] --std 200,250,255 --labels ['Joy', '-', 'Anger']"
    assert wrap(*flags.split(), "--force").code == 0
    fit, flat = view_in(WARM).fit, np.full_like(WARM, (130, 120, 110))
    batch = description().batch(flat, fit)
    np.testing.assert_allclose(batch[0, :, 5, 5], [100 / 200, 100 / 250, 100 / 255], 1e-5)
    assert [*face_in(WARM).probabilities] == ["happy", "angry"]
    assert description().columns == [0, 2]


def test_the_crop_follows_its_margin_and_arcfaces_points(wrap):
    fit = view_in(WARM).fit
    wrap("--margin", "0.25")
    assert description().crop_box(fit).size == pytest.approx(1.5 * fit.crop_box.size)
    wrap("--crop", "arcface", "--force")
    placed = 112 * (description().crop_box(fit).from_image(fit.landmarks) + 0.5 + 0.5j)
    assert abs(placed[36:42].mean() - (38 + 52j)) < 5
    assert abs(placed[54] - (71 + 92j)) < 10


@pytest.mark.parametrize(
    ("network", "flags", "cause"),
    [
        ({}, "--labels a b", "has 3 values, but --labels names 2"),
        ({}, "--labels Happiness joy c", "'happy' twice"),
        ({}, "--labels a b unknown", "the node's own words"),
        ({}, "--labels a - -", "two expressions or more"),
        ({}, "--labels sad happy neutral", "reads a broad smile as sad"),
        ({}, "--colours grey", "the same probabilities"),
        ({}, "--size 48", "pictures of 32x32"),
        ({}, "--mean 0.5 0.5", "one for each of 3 channels"),
        ({}, "--mean 0,5", "one for each of 3 channels"),
        ({}, "--mean half", "takes numbers"),
        ({}, "--mean 127.5", "--pixel-range must be 255"),
        ({}, "--std 0", "above 0"),
        ({}, "--margin 20", "--margin must be from"),
        ({}, "--output-name fc", r"--output-name: logits [1, 3]"),
        ({"second_output": True}, "", "row [1, 3], logits [1, 3]"),
        ({"shape": (1, 1, 32, 32)}, "", "must be grey"),
        ({"shape": (8, 3, 32, 32)}, "", "not one picture"),
        ({"shape": (1, 3, "h", "w")}, "", "with --size"),
        ({"external": True}, "", "a file of their own"),
    ],
)
def test_a_wrong_description_is_refused_with_the_cause(wrap, network, flags, cause):
    done = wrap(*flags.split(), **network)
    assert (done.code, Path("n.fer").exists()) == (2, False)
    assert cause in done.err


def test_another_kind_of_file_is_refused_and_nothing_is_replaced(fer, wrap):
    Path("weights.pt").write_bytes(b"PK\3\4")
    done = fer("import", "weights.pt", *DESCRIPTION, "--output", "n.fer")
    assert "cannot load it as an ONNX model" in done.err
    assert (wrap().code, wrap().code, wrap("--force").code) == (0, 2, 0)
    assert "is an input" in wrap("--output", "n.onnx", "--force").err


def test_a_grey_network_can_be_taught_and_a_coloured_one_cannot(fer, wrap):
    teach = "teach", "--source", write_video(Path("v.avi"), small_film()), "--labels", "neutral"
    wrap()
    assert "reads colour" in fer(*teach, "--model", "n.fer").err
    flags = "--colours grey --labels sad neutral angry --pixel-range 255 --std 9999 --force"
    assert wrap(*flags.split(), shape=(1, 1, 32, 32)).code == 0
    assert face_in(WARM).likeliest != "neutral"
    assert fer(*teach, "--model", "n.fer", "--output", "n.fer", "--force").code == 0
    assert face_in(small_film()[5][1]).likeliest == "neutral"
