"""`fer evaluate`: score a recording, a study or a data set, under one or several variants."""

from __future__ import annotations

import argparse
import sys
from itertools import product
from pathlib import Path

from fer_ros.cli import evaluate_dataset, evaluate_recordings
from fer_ros.cli.evaluate_recordings import OWN_MODELS
from fer_ros.cli.options import (
    add_force,
    add_options,
    files_behind,
    origin_of,
    positive,
    settings_from,
)
from fer_ros.evaluation.report import evaluation_data, page, text
from fer_ros.recordings.output_files import check_outputs
from fer_ros.settings import METHODS, NodeSettings, Settings

CHECKABLE = ("accuracy", "accuracy_when_answering", "mean_recall", "kappa")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a recording, a study's manifest or a data set")
    several = {"nargs": "+", "action": "extend", "default": []}
    for flag, details in {
        "--method": {"choices": METHODS, "help": "one or several, to compare"},
        "--model": {"metavar": "FILE", "help": "likewise"},
        "--params-file": {"metavar": "FILE", "type": Path, "help": "the node's YAML; likewise"},
        "--fail-under": {"metavar": "[METRIC=]X", "help": "exit 1 below this accuracy, or METRIC"},
    }.items():
        parser.add_argument(flag, **several, **details)  # type: ignore[arg-type]
    parser.add_argument("--report", type=Path, help="a page to write, with JSON and CSV beside it")
    parser.add_argument("--thumbnails", action="store_true", help="show faces in the report")
    add_force(parser)
    parser.add_argument("--jobs", type=positive, default=1, help="processes; default: 1")
    evaluate_recordings.add_arguments(parser)
    evaluate_dataset.add_arguments(parser)
    add_options(parser, Settings, "the node's parameters", "method", "model")


def _variants(args: argparse.Namespace, own_models: bool) -> dict[str, NodeSettings]:
    """Each method and model, under each parameter file.

    The models that a manifest names are one more variant, which comes last.
    """
    choices = [{"method": method, "model": ""} for method in args.method]
    choices += [{"model": model} for model in args.model]
    if own_models or not choices:
        choices.append({})
    variants = {}
    for file, choice in product(args.params_file or [None], choices):
        flags = argparse.Namespace(**{**vars(args), "method": None, "model": None, **choice})
        settings = settings_from(flags, file)
        name = OWN_MODELS if own_models and not choice else settings.model or settings.method
        variants[f"{name} with {file}" if file else name] = settings
    return variants


def _floors(texts: list[str]) -> dict[str, float]:
    floors = {}
    for each in texts:
        name, _, number = each.rpartition("=")
        try:
            floor = float(number.removesuffix("%"))
        except ValueError:
            floor = -1.0
        if (name or "accuracy") not in CHECKABLE or not 0 <= floor <= 100:
            raise ValueError(
                f"--fail-under takes 0.8, 80% or METRIC=0.8 with one of {', '.join(CHECKABLE)}, "
                f"not {each!r}"
            )
        floors[name or "accuracy"] = floor / 100 if floor > 1 or "%" in number else floor
    return floors


def run(args: argparse.Namespace) -> int:
    floors, entries = _floors(args.fail_under), evaluate_recordings.entries_of(args)
    models = [Path(entry.model) for entry in entries or () if entry.model]
    variants = _variants(args, bool(models))
    if entries is None and "accuracy_when_answering" in floors:
        raise ValueError("a data set is scored without abstentions: use --fail-under accuracy=X")
    if args.report:
        inputs = [args.input, *args.params_file, *(path for e in entries or () for path in e.files)]
        inputs += files_behind(variants.values()) + models
        check_outputs(page.report_files(args.report, entries is not None), inputs, args.force)
    if entries is None:
        scores = evaluate_dataset.evaluate(args.input, variants, args)
        results = evaluation_data.of_dataset(scores, variants, args.thumbnails)
    else:
        runs, failed = evaluate_recordings.evaluate(entries, variants, args)
        results = evaluation_data.of_recordings(runs, failed, variants, args.thumbnails)
    print(text.summary(results))
    if args.report:
        origin = origin_of(args, [args.input], next(iter(variants.values())))
        print("\nWrote", ", ".join(map(str, page.write_report(origin | results, args.report))))
    failures = [
        f"fer: {variant['name']}: {name} is {variant['metrics'][name]:.4f}, under {floor:g}"
        for variant, (name, floor) in product(results["variants"], floors.items())
        if not variant["metrics"][name] >= floor
    ]
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures or results["failures"] else 0
