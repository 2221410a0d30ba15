"""`fer train`: fit a method to a data set, score it on held-out pictures, and write its file."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from fer_ros import __version__, learning
from fer_ros.cli.dataset import add_dataset_flags, find_faces, read_items
from fer_ros.cli.options import add_options, given
from fer_ros.evaluation import protocols, text
from fer_ros.learning.examples import Example, fingerprints
from fer_ros.media.datasets.item import TEST, TRAIN, VALID
from fer_ros.media.files import staged
from fer_ros.methods import from_model, model_file
from fer_ros.settings import METHODS, Settings, TrainingSettings

HELD_OUT_FOLDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, help="a folder or a CSV file")
    parser.add_argument("--method", choices=METHODS, default="cnn", help="default: cnn")
    parser.add_argument("--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--by", choices=["subject", "image"], help="how to hold pictures out")
    add_dataset_flags(parser)
    add_options(parser, TrainingSettings, "methods")


def run(args: argparse.Namespace) -> None:
    settings = TrainingSettings(**given(args, TrainingSettings))
    if args.output.exists() and not model_file.is_model(args.output):
        raise ValueError(f"{args.output} exists and is not a model file, so it is not replaced")
    with staged(args.output) as draft:
        items = read_items(args.dataset, args)
        parts = {item.part for item in items}
        held_part = next((part for part in (VALID, TEST) if {TRAIN, part} <= parts), None)
        if held_part and not args.by:
            examples = find_faces(
                [i for i in items if i.part in (TRAIN, held_part)], Settings(), args
            )
            train, test = ([e for e in examples if e.item.part == p] for p in (TRAIN, held_part))
            final, protocol = train, f"the set's own {held_part} part, {_sharing(train, test)}"
            learning.check_enough(train)
        else:
            final = find_faces(items, Settings(), args)
            learning.check_enough(final)
            by = protocols.choose_split(final, args.by)
            train, test = protocols.folds_of(final, by, HELD_OUT_FOLDS, seed=0)[0]
            protocol = f"held out, {protocols.describe_split(final, by)}"

        print(f"Training {args.method} on {len(train)} pictures", flush=True)
        model = learning.fit(args.method, train, settings)
        score = protocols.score(from_model(model, Settings()), test, protocol)
        if final is not train:
            print(f"Training it again on all {len(final)}", flush=True)
            model = learning.fit(args.method, final, settings)
        notes = {**model.notes, "fer_ros": __version__, "held_out": text.headline(score)}
        arrays = {**model.arrays, "trained_on": fingerprints(final)}
        draft.write_bytes(model_file.encode(replace(model, arrays=arrays, notes=notes)))
    print(f"Wrote {args.output} ({args.output.stat().st_size / 1e6:.1f} MB)\n")
    print(text.headline(score))


def _sharing(train: list[Example], test: list[Example]) -> str:
    trained, tested = ({example.item.subject for example in part} for part in (train, test))
    return f"split by {'image' if '' in trained | tested or trained & tested else 'subject'}"
