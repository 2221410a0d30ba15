"""Scores a classifier on examples, or cross-validates a method on them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from fer_ros import training
from fer_ros.evaluation.metrics import NO_FACE, Confusion, accuracy_interval
from fer_ros.labels import in_order
from fer_ros.methods import Classifier, from_model
from fer_ros.settings import Settings, TrainingSettings
from fer_ros.tables.markdown import percent
from fer_ros.training.examples import Example
from fer_ros.training.training_set import split

BY_SUBJECT, BY_IMAGE = "subject", "image"


@dataclass(frozen=True)
class Score:
    """What a classifier answered to labelled pictures."""

    protocol: str  # in words, for the reader
    examples: Sequence[Example]
    answers: list[list[str]]  # for each repeat, for each example
    seconds: float  # of CPU time for one face's features and prediction
    trained: bool = False  # anew for each fold

    @property
    def confusion(self) -> Confusion:
        """Summed over the repeats."""
        truth = [example.item.label for example in self.examples]
        said = [answer for answers in self.answers for answer in answers]
        return Confusion.of(truth * len(self.answers), said, in_order(truth))

    @property
    def right(self) -> np.ndarray:
        """For each example, the share of the repeats that labelled it rightly."""
        return (np.array(self.answers) == [example.item.label for example in self.examples]).mean(0)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the accuracy; 95%."""
        return accuracy_interval(self.right, [e.item.subject for e in self.examples])


def score(classifier: Classifier, examples: Sequence[Example], protocol: str = "") -> Score:
    """A picture in which no face was found is an error."""
    started = time.process_time()
    answers = [
        classifier.labels[classifier.probabilities(view.image, [view.fit]).argmax()]
        if (view := example.view)
        else NO_FACE
        for example in examples
    ]
    return Score(protocol, examples, [answers], (time.process_time() - started) / len(examples))


def choose_split(examples: Sequence[Example], wanted: str | None) -> str:
    """By subject wherever there are subjects to split by."""
    subjects = [example.item.subject for example in examples]
    possible = all(subjects) and len({*subjects}) > 1
    if wanted == BY_SUBJECT and not possible:
        raise ValueError("a split by subject needs two or more subjects, and one for each picture")
    return wanted or (BY_SUBJECT if possible else BY_IMAGE)


def describe_split(examples: Sequence[Example], by: str) -> str:
    """What that way of splitting means for the scores, in words."""
    if by == BY_SUBJECT:
        return f"split by subject ({len({example.item.subject for example in examples})} people)"
    return "split by image (one person may be on both sides, so strangers may score lower)"


def folds_of(
    examples: Sequence[Example], by: str, count: int, seed: int
) -> list[tuple[list[Example], list[Example]]]:
    """`count` pairs of training and test examples, split `by` subject or image."""
    labels = np.array([example.item.label for example in examples])
    subjects = np.array([e.item.subject for e in examples]) if by == BY_SUBJECT else None
    return [
        ([examples[index] for index in train], [examples[index] for index in test])
        for train, test in split(labels, subjects, count, seed)
    ]


@dataclass(frozen=True)
class CrossValidation:
    """How to split examples into folds, and how many processes train on them."""

    by: str
    folds: int
    repeats: int = 1  # with the seeds 0, 1, 2 and so on
    jobs: int = 1

    def run(self, method: str, examples: Sequence[Example], settings: TrainingSettings) -> Score:
        if self.folds < 2:
            raise ValueError("cross-validation needs at least 2 folds")
        folds = [
            (seed, train, test)
            for seed in range(self.repeats)
            for train, test in folds_of(examples, self.by, self.folds, seed)
        ]
        results = Parallel(self.jobs)(
            delayed(_train_and_answer)(method, train, test, settings)
            for _, train, test in tqdm(
                folds, "Cross-validating", unit="fold", leave=False, disable=None
            )
        )
        said: list[dict[Example, str]] = [{} for _ in range(self.repeats)]
        for (seed, _, test), (answers, _) in zip(folds, results, strict=True):
            said[seed].update(zip(test, answers, strict=True))
        protocol = f"{len(folds) // self.repeats}-fold cross-validation"
        protocol += f", {self.repeats} seeded repeats" if self.repeats > 1 else ""
        return Score(
            f"{protocol}, {describe_split(examples, self.by)}",
            examples,
            [[answers[example] for example in examples] for answers in said],
            float(np.median([seconds for _, seconds in results])),
            trained=True,
        )


def _train_and_answer(
    method: str, train: list[Example], test: list[Example], settings: TrainingSettings
) -> tuple[list[str], float]:
    result = score(from_model(training.fit(method, train, settings), Settings()), test)
    return result.answers[0], result.seconds


def headline(score: Score) -> str:
    """Two lines for a terminal."""
    confusion, (low, high) = score.confusion, score.interval
    return (
        f"{len(score.examples)} pictures, {score.protocol}\n"
        f"Accuracy {percent(confusion.accuracy)}% "
        f"(95% interval {percent(low)} to {percent(high)}), "
        f"mean recall {percent(confusion.mean_recall)}%"
    )
