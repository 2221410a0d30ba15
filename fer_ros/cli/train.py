"""`fer train`: fit a method to a data set, score it on held-out pictures, and write its file."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from fer_ros import __version__, training
from fer_ros.cli.dataset import add_dataset_flags, files_of, find_faces, read_items
from fer_ros.cli.options import add_force, add_options, given
from fer_ros.datasets.item import TEST, TRAIN, VALID, Item
from fer_ros.evaluation.datasets import protocols
from fer_ros.evaluation.datasets.protocols import Score
from fer_ros.methods import from_model, model_file
from fer_ros.methods.model_file import Model
from fer_ros.recordings.output_files import check_outputs, staged
from fer_ros.settings import METHODS, Settings, TrainingSettings
from fer_ros.training.examples import Example, fingerprints

HELD_OUT_FOLDS = 5
MAX_CROSS_VALIDATED = 2000  # one fold of a small set is too few people to go by


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="a folder or a CSV file")
    parser.add_argument("--method", choices=METHODS, default="cnn", help="default: cnn")
    parser.add_argument("--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--by", choices=["subject", "image"], help="how to hold pictures out")
    add_force(parser)
    add_dataset_flags(parser)
    add_options(parser, TrainingSettings, "methods")


def run(args: argparse.Namespace) -> None:
    settings = TrainingSettings(**given(args, TrainingSettings))
    items = read_items(args.dataset, args)
    check_outputs([args.output], files_of(args.dataset, items), args.force)
    with staged(args.output) as draft:
        model, trained_on, score = _train(items, args, settings)
        notes = {**model.notes, "fer_ros": __version__, "held_out": protocols.headline(score)}
        arrays = {**model.arrays, "trained_on": fingerprints(trained_on)}
        draft.write_bytes(model_file.encode(replace(model, arrays=arrays, notes=notes)))
    print(f"Wrote {args.output} ({args.output.stat().st_size / 1e6:.1f} MB)\n")
    print(protocols.headline(score))


def _train(
    items: list[Item], args: argparse.Namespace, settings: TrainingSettings
) -> tuple[Model, list[Example], Score]:
    def fit(examples: list[Example]) -> Model:
        print(f"Training {args.method} on {len(examples)} pictures", flush=True)
        return training.fit(args.method, examples, settings)

    parts = {item.part for item in items}
    held_part = next((part for part in (VALID, TEST) if {TRAIN, part} <= parts), None)
    if held_part and not args.by:
        examples = find_faces([i for i in items if i.part in (TRAIN, held_part)], Settings(), args)
        train, test = ([e for e in examples if e.item.part == p] for p in (TRAIN, held_part))
        training.check_enough(train)
        model, protocol = fit(train), f"the set's own {held_part} part, {_sharing(train, test)}"
        return model, train, protocols.score(from_model(model, Settings()), test, protocol)
    examples = find_faces(items, Settings(), args)
    training.check_enough(examples)
    by = protocols.choose_split(examples, args.by)
    if len(examples) <= MAX_CROSS_VALIDATED:
        score = protocols.CrossValidation(by, HELD_OUT_FOLDS).run(args.method, examples, settings)
    else:
        train, test = protocols.folds_of(examples, by, HELD_OUT_FOLDS, seed=0)[0]
        protocol = f"held out, {protocols.describe_split(examples, by)}"
        score = protocols.score(from_model(fit(train), Settings()), test, protocol)
    return fit(examples), examples, score


def _sharing(train: list[Example], test: list[Example]) -> str:
    trained, tested = ({example.item.subject for example in part} for part in (train, test))
    return f"split by {'image' if '' in trained | tested or trained & tested else 'subject'}"
