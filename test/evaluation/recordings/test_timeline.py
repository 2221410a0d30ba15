import numpy as np
import pytest

from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.evaluation.recordings.pooling import difference, tabulate
from fer_ros.evaluation.recordings.timeline import Tally, score
from fer_ros.recordings.episodes import Runs
from fer_ros.recordings.studies.manifest import Entry

TRUTH = [Interval(0, 10, "neutral"), Interval(10, 20, "happy"), Interval(30, 40, "sad")]
CHANGES = [
    (0, "unknown"),
    (1, "neutral"),
    (4, "angry"),
    (5, "neutral"),
    (10.5, "happy"),
    (22, "scared"),
    (30, "nobody"),
]
FRAMES = np.arange(0, 60, 0.5).tolist()


def runs_of(changes, duration):
    runs = Runs()
    for seconds, word in [*changes, (duration, "no_camera")]:
        runs.add(seconds, word)
    return runs.all()


def test_what_a_robot_feels_is_counted_in_labelled_time_alone():
    scores = Tally.of(TRUTH, runs_of(CHANGES, 60), FRAMES).metrics()
    del scores["kappa"]
    assert scores == pytest.approx(
        {
            "frames": 60,
            "labelled_seconds": 30,
            "accuracy": 35 / 60,
            "accuracy_when_answering": 35 / 38,
            "mean_recall": (0.8 + 0.95 + 0) / 3,
            "unknown_share": 1 / 30,
            "no_face_share": 1 / 3,
            "episodes_caught": 1,
            "episodes_missed": 1,
            "median_onset_delay_s": 0.5,
            "false_reactions_per_minute": 2,
            "label_changes_per_minute": 8,
        }
    )


def test_a_study_has_a_line_for_each_participant_and_intervals_over_them():
    poor, perfect = (Tally.of(TRUTH, said, FRAMES) for said in (runs_of(CHANGES, 60), TRUTH))
    rows = [("p1", "dim", poor), ("p1", "lit", perfect), ("p2", "dim", perfect)]
    lines = tabulate([(Entry(None, None, who, condition), tally) for who, condition, tally in rows])
    assert [line[:2] for line in lines] == [
        *[("p1", "dim"), ("p2", "dim"), ("(pooled)", "dim")],
        *[("p1", "lit"), ("(pooled)", "lit"), ("(pooled)", "")],
    ]
    assert lines[-1].metrics["accuracy"] == pytest.approx(155 / 180)
    assert lines[-1].intervals["accuracy"] == pytest.approx((95 / 120, 1))


@pytest.mark.parametrize(
    ("changes", "count"),
    [
        ([(0, "unknown"), (0.3, "neutral")], 0),
        ([(0, "nobody"), (0.1, "unknown"), (0.4, "neutral")], 0),
        ([(0, "neutral"), (3, "unknown"), (4, "neutral")], 2),
        ([(0, "nobody"), (5, "neutral")], 1),
    ],
)
def test_settling_at_the_start_is_no_change(changes, count):
    assert Tally.of(TRUTH, runs_of(changes, 60), FRAMES).changes == count


def test_each_draw_of_the_bootstrap_has_scikit_learns_scores():
    people = [Tally.of(TRUTH, said, FRAMES) for said in (runs_of(CHANGES, 60), TRUTH)]
    scores = score(people, np.array([[1, 1], [3, 1]]))
    confusion = Tally.total([people[0], people[0], *people]).confusion
    assert scores["kappa"][1] == pytest.approx(confusion.kappa)
    assert scores["mean_recall"][1] == pytest.approx(confusion.mean_recall)
    assert scores["median_onset_delay_s"].tolist() == [0, 0.5]


def test_variants_are_compared_on_the_same_people():
    def tallies(extra):
        """People differ by much, and each gains `extra` seconds of the right word."""
        for start in 11, 14, 17:
            said = runs_of([(0, "neutral"), (start - extra, "happy")], 60)
            yield Entry(None, None, str(start)), Tally.of(TRUTH, said, FRAMES)

    line = difference([*tallies(1)], [*tallies(0)])
    assert (line.metrics["accuracy"], *line.intervals["accuracy"]) == pytest.approx([1 / 30] * 3)
