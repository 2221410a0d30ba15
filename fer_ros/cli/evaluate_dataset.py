"""`fer evaluate DATASET`: score a model, or cross-validate a method."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from pathlib import Path

from fer_ros import training
from fer_ros.cli.dataset import add_dataset_flags, find_faces, keep_labels, read_items
from fer_ros.cli.options import add_options, given, positive
from fer_ros.datasets import Item
from fer_ros.datasets.item import TEST
from fer_ros.evaluation.datasets import protocols
from fer_ros.evaluation.datasets.protocols import Score
from fer_ros.methods import load_classifier, trained_on
from fer_ros.settings import Settings, TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_flags(parser)
    group = parser.add_argument_group("cross-validation: --method on a data set")
    group.add_argument("--embedded", action="store_true", help="score its embedded model instead")
    group.add_argument("--by", choices=["subject", "image"], help="default: subject, where known")
    group.add_argument("--folds", type=positive, default=5, help="default: 5")
    group.add_argument("--repeats", type=positive, default=1, help="with other seeds; default: 1")
    add_options(parser, TrainingSettings, "methods, when cross-validated")


def cross_validate(items: list[Item], settings: Settings, args: argparse.Namespace) -> Score:
    options = TrainingSettings(**given(args, TrainingSettings))
    examples = find_faces(items, settings, args)
    training.check_enough(examples)
    by = protocols.choose_split(examples, args.by)
    validation = protocols.CrossValidation(by, args.folds, args.repeats, args.jobs)
    return validation.run(settings.method, examples, options)


def score_model(items: list[Item], settings: Settings, args: argparse.Namespace) -> Score:
    classifier = load_classifier(settings)
    protocol = "no split: the model is scored as it is"
    if any(item.part == TEST for item in items):
        items, protocol = [i for i in items if i.part == TEST], "the set's own test part"
    examples = find_faces(keep_labels(items, classifier.labels, "not the model's"), settings, args)
    known = trained_on(settings)
    if seen := sum(example.checksum in known for example in examples):
        protocol += f"; NOT HELD OUT: it was trained on {seen} of these pictures"
    return protocols.score(classifier, examples, protocol)


def evaluate(
    path: Path, variants: Mapping[str, Settings], args: argparse.Namespace
) -> dict[str, Score]:
    items = read_items(path, args)
    return {
        name: cross_validate(items, settings, args)
        if args.method and not (args.embedded or settings.model)
        else score_model(items, settings, args)
        for name, settings in variants.items()
    }
