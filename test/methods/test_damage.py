"""Whatever is wrong with a model file, it is refused by name or it still gives the same answers."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import SMILING, STERN, view_in

from fer_ros import Settings
from fer_ros.methods import load_classifier, model_file
from fer_ros.settings import METHODS
from fer_ros.teaching.adapt import adapt, starting_model


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    taught = {"neutral": [view_in(STERN)], "beaming": [view_in(SMILING)]}
    return adapt(starting_model(Settings(method=request.param)), taught, Settings())


def answers(path, content, view):
    path.write_bytes(content)
    try:
        classifier = load_classifier(Settings(model=path))
    except ValueError as error:
        return str(error)
    return classifier.probabilities(view.image, [view.fit])


def test_flipped_cut_and_added_bytes(model, tmp_path):
    random, whole, path = np.random.default_rng(0), model_file.encode(model), tmp_path / "m.fer"
    expected = answers(path, whole, view := view_in(SMILING))
    # The archive's first header and its directory are where damage is least like other damage.
    for at in [
        *random.integers(100, size=8),
        *random.integers(len(whole), size=8),
        *random.integers(-1500, -1, 24),
    ]:
        content = bytearray(whole)
        content[at : at + random.choice([0, 1, 1, 1, 200, len(whole)])] = random.bytes(1)
        got = answers(path, content, view)
        assert "m.fer" in got if isinstance(got, str) else np.array_equal(got, expected), at


def test_an_array_that_is_missing_or_not_a_number(model, tmp_path):
    small = {name: array for name, array in model.arrays.items() if name.startswith("memory")}
    for name, array in small.items():
        without = {other: each for other, each in model.arrays.items() if other != name}
        for arrays in without, {**without, name: array * np.nan}, {**without, name: array[1:]}:
            content = model_file.encode(replace(model, arrays=arrays))
            assert "m.fer" in answers(tmp_path / "m.fer", content, view_in(SMILING)), name
