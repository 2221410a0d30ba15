import numpy as np
import pytest
from sklearn import metrics

from fer_ros.evaluation.metrics import Confusion, accuracy_interval
from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.evaluation.recordings.study import Entry, tabulate
from fer_ros.evaluation.recordings.timeline import Tally, runs_of
from fer_ros.training.training_set import split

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


def test_the_scores_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth, said = random.choice([*"abc"], 200).tolist(), random.choice([*"abcx"], 200).tolist()
    confusion = Confusion.of(truth, said, "abc")
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, said, labels=[*"abc"])
    (tn, fp), (_, tp) = metrics.multilabel_confusion_matrix(truth, said, labels=[*"abc"]).transpose(
        1, 2, 0
    )
    assert confusion.kappa == pytest.approx(metrics.cohen_kappa_score(truth, said))
    assert confusion.precision == pytest.approx(precision)
    assert confusion.sensitivity == pytest.approx(recall)
    assert confusion.specificity == pytest.approx(tn / (tn + fp))
    assert confusion.one_against_rest == pytest.approx((tp + tn) / 200)


def test_the_interval_is_wider_when_people_are_right_or_wrong_as_a_whole():
    right = np.repeat([1.0, 0, 1, 1, 0], 20)
    low, high = accuracy_interval(right, [""] * 100)
    assert (low, high) == pytest.approx((0.502, 0.691), abs=1e-3)
    assert accuracy_interval(right, np.repeat([*"abcde"], 20).tolist())[0] < 0.3


def test_no_subject_is_on_both_sides_and_each_picture_is_tested_once():
    labels, subjects = np.tile([0, 1, 2], 20), np.repeat(np.arange(10), 6)
    folds = split(labels, subjects, 5, seed=3)
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(60)]
    assert not any({*subjects[train]} & {*subjects[test]} for train, test in folds)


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
            "label_changes_per_minute": 10,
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
