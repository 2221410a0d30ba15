import io
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scenes import SMILING, play, view_in, write_dataset
from sklearn.svm import SVC

from fer_ros import Recognizer, Settings, training
from fer_ros.datasets import open_dataset
from fer_ros.faces.network import WEIGHTS
from fer_ros.methods import from_model, load_classifier, model_file
from fer_ros.methods.pattern_svm import Recipe
from fer_ros.methods.shape_texture import features, prepare
from fer_ros.settings import METHODS, TrainingSettings
from fer_ros.training.examples import gather
from fer_ros.training.shape_texture import shifted, train_network


@pytest.fixture(scope="module")
def examples(dataset):
    return gather(open_dataset(dataset).items, Settings()).examples


@pytest.fixture(scope="module")
def many_examples(tmp_path_factory):
    folder = write_dataset(tmp_path_factory.mktemp("many"), people=10, takes=5)
    return gather(open_dataset(folder).items, Settings()).examples


def both_ways(examples, labels):
    views = [e.view for e in examples] + [e.view.mirrored() for e in examples]
    return views, np.array([labels.index(e.item.label) for e in examples] * 2)


@pytest.mark.parametrize("method", METHODS)
def test_each_embedded_method_reads_a_smile(method):
    assert play(Recognizer(Settings(method=method)), SMILING, 1)[-1].expression == "happy"


@pytest.mark.parametrize("method", METHODS[1:])
def test_the_embedded_files_are_small(method):
    assert (WEIGHTS / f"{method}.fer").stat().st_size <= 3_000_000


@pytest.mark.parametrize("left_out", ["", "gaping"])
@pytest.mark.parametrize("components", [0, 20])
def test_the_svms_decision_values_equal_scikit_learns(examples, left_out, components):
    examples = [e for e in examples if e.item.label != left_out]
    model = training.fit("pattern_svm", examples, TrainingSettings(3, 2, components))
    predictor = from_model(model, Settings()).predictor
    views, targets = both_ways(examples, model.labels)
    points = predictor.reduce(np.array([Recipe(3, 2).vector(i, r.crop_box) for i, r in views]))
    svm = SVC(
        C=model.notes["C"],
        gamma=model.notes["gamma"],
        class_weight="balanced",
        decision_function_shape="ovo",
    )
    theirs = svm.fit(points, targets).decision_function(0.8 * points)
    ours = predictor.decision_values(0.8 * points)
    np.testing.assert_allclose(-ours[:, 0] if left_out else ours, theirs, atol=3e-3)


@pytest.mark.parametrize("left_out", ["", "gaping"])
def test_the_networks_outputs_equal_scikit_learns_on_24_features(examples, left_out):
    examples = [e for e in examples if e.item.label != left_out]
    model = training.fit("shape_texture", examples, TrainingSettings())
    predictor = from_model(model, Settings()).predictor
    views, targets = both_ways(examples, model.labels)
    views, targets = [*views, *shifted(views)], np.tile(targets, 3)
    rows = np.array(
        [features(predictor.aams, prepare(*view, int(model.arrays["detail"]))) for view in views]
    )
    scaled = (rows - model.arrays["mean"]) / model.arrays["scale"]
    odds = np.exp(predictor.decision_values(rows))
    assert rows.shape[1] == 24
    theirs = train_network(scaled, targets, TrainingSettings().weight_decay).predict_proba(scaled)
    np.testing.assert_allclose(odds / odds.sum(1, keepdims=True), theirs, atol=1e-6)


def test_a_cnn_file_runs_the_network_that_it_carries(gloomy_model):
    model, _ = model_file.read(gloomy_model)
    # A further doc_string field makes it another file with the same weights.
    other = np.r_[model.arrays["network"], np.frombuffer(b"\x32\x01x", np.uint8)]
    carried = from_model(replace(model, arrays={**model.arrays, "network": other}), Settings())
    image, fit = view_in(SMILING, Settings(runtime="opencv"))
    of_newer_weights = fit._replace(outputs=np.zeros_like(fit.outputs))
    expected = from_model(model, Settings()).probabilities(image, [fit])
    np.testing.assert_allclose(
        carried.probabilities(image, [of_newer_weights]), expected, atol=1e-4
    )


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("format_*.fer")), ids=lambda p: p.stem
)
def test_files_of_released_formats_keep_their_accuracy_within_three_points(path, many_examples):
    """Under the weights of 0.2.0, each got all of these 150 pictures right."""
    examples = many_examples
    classifier = load_classifier(Settings(model=path))
    said = [
        classifier.labels[classifier.probabilities(i, [r]).argmax()]
        for i, r in (e.view for e in examples)
    ]
    assert np.mean([word == e.item.label for word, e in zip(said, examples, strict=True)]) >= 0.97


def test_a_lower_prior_balance_favours_neutral_and_happy_over_every_rare_label():
    image, fit = view_in(SMILING)
    logs = np.log(
        [
            load_classifier(Settings(prior_balance=balance)).probabilities(image, [fit])[0]
            for balance in np.linspace(0, 1, 21)
        ]
    )
    for step in np.diff(logs, axis=0):
        assert step[2:].min() > step[:2].max()


def archive(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def header(**changes):
    return json.dumps(
        {
            "format": "fer_ros model",
            "version": 1,
            "method": "pattern_svm",
            "labels": ["a", "b"],
            "notes": {},
            **changes,
        }
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "cut off"),
        (pickle.dumps(SVC()), "not written by `fer train`"),
        (archive(x=np.zeros(3)), "not written by `fer train`"),
        (archive(header=header(version=99)), "newer fer_ros"),
        (archive(header=header()), "arrays are wrong"),
        (archive(header=header(), x=np.array([object()])), "allow_pickle"),
    ],
    ids=range(6),
)
def test_a_foreign_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "m.fer").write_bytes(content)
    with pytest.raises(ValueError, match=rf"m\.fer.*{cause}"):
        load_classifier(Settings(model=tmp_path / "m.fer"))
