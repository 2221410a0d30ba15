"""`fer evaluate`."""

from __future__ import annotations

import argparse
from pathlib import Path

from fer_ros.cli import evaluate_dataset
from fer_ros.cli.options import add_options, given, positive
from fer_ros.evaluation import text
from fer_ros.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, help="a data set: a folder or a CSV file")
    parser.add_argument("--jobs", type=positive, default=1, help="processes; default: 1")
    evaluate_dataset.add_arguments(parser)
    add_options(parser, Settings, "the node's parameters")


def run(args: argparse.Namespace) -> None:
    settings = Settings(**given(args, Settings))
    variants = {settings.model or settings.method: settings}
    for name, score in evaluate_dataset.evaluate(args.input, variants, args).items():
        print(f"\n{name}: {text.full(score)}")
