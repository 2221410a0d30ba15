import numpy as np

from fer_ros.training.training_set import split


def test_no_subject_is_on_both_sides_and_each_picture_is_tested_once():
    labels, subjects = np.tile([0, 1, 2], 20), np.repeat(np.arange(10), 6)
    folds = split(labels, subjects, 5, seed=3)
    assert sorted(np.concatenate([test for _, test in folds])) == [*range(60)]
    assert not any({*subjects[train]} & {*subjects[test]} for train, test in folds)
