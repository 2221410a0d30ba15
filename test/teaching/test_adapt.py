from random import Random

import numpy as np
import pytest
from scenes import SMILING, STERN, posed, view_in

from fer_ros import Settings
from fer_ros.methods import from_model, load_classifier
from fer_ros.settings import METHODS
from fer_ros.teaching.adapt import adapt, starting_model
from fer_ros.teaching.takes import MAX_VIEWS, Take, labelled_views


def said(model, picture):
    classifier, (image, fit) = from_model(model, Settings()), view_in(picture)
    return classifier.labels[classifier.probabilities(image, [fit]).argmax()]


def test_teaching_starts_from_the_embedded_cnn():
    settings = Settings(runtime="opencv", prior_balance=0.7)
    image, fit = view_in(STERN, settings)
    theirs = load_classifier(settings).probabilities(image, [fit])
    ours = from_model(starting_model(settings), settings).probabilities(image, [fit])
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_resting_face_that_reads_as_sad_is_mended_and_a_smile_still_shows(method):
    start, gloomy = starting_model(Settings(method=method)), posed(STERN, "sad", 1.3)
    model = adapt(start, {"neutral": [view_in(gloomy)]}, Settings())
    darker = (0.7 * np.roll(gloomy, 3, 1)).astype(np.uint8)
    assert (said(start, darker), said(model, darker)) == ("sad", "neutral")
    assert said(model, SMILING) == "happy"
    if method == "cnn":
        gaping = posed(gloomy, "surprised", 1.5)
        assert said(model, gaping) == said(start, gaping) not in ("neutral", "sad")


@pytest.mark.parametrize("method", METHODS)
def test_a_second_person_is_added_without_forgetting_the_first(method):
    scowl, gape = posed(STERN, "angry", 1.4), posed(SMILING, "surprised", 1.5)
    first = {"neutral": [view_in(STERN)], "scowl": [view_in(scowl)]}
    second = {"neutral": [view_in(SMILING)], "gape": [view_in(gape)]}
    model = adapt(starting_model(Settings(method=method)), first, Settings())
    model = adapt(model, second, Settings())
    words = [said(model, picture) for picture in (STERN, scowl, SMILING, gape)]
    assert words == ["neutral", "scowl", "neutral", "gape"]


def test_a_passing_smile_is_not_learned_as_the_resting_face():
    resting, smile = view_in(STERN), view_in(SMILING)
    views = [resting] * 16 + [smile] * 4
    Random(0).shuffle(views)
    assert all(view is resting for view in labelled_views([Take("neutral", views)])["neutral"])


def test_a_long_take_is_thinned_out():
    take, (image, fit) = Take("neutral"), view_in(STERN)
    for _ in range(3 * MAX_VIEWS):
        take.offer(image, [fit], Settings())
    assert MAX_VIEWS // 2 <= len(take.views) <= MAX_VIEWS
    assert take.gap_seconds > 1
