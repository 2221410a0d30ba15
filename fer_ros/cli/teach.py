"""`fer teach`: prompt one person through their expressions, and write a model that knows them."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import cv2

from fer_ros import __version__
from fer_ros.cli.evaluate_recordings import add_label_flags
from fer_ros.cli.options import add_options, duration, given, positive
from fer_ros.cli.teach_sources import take_all
from fer_ros.evaluation.taught import held_out_report
from fer_ros.labels import RESERVED, canonical
from fer_ros.learning.examples import View
from fer_ros.media.files import staged
from fer_ros.methods import load_classifier, model_file
from fer_ros.settings import Settings
from fer_ros.teaching.adapt import adapt, starting_model
from fer_ros.teaching.takes import lessons

STREAM_OPTIONS = (
    "max_faces", "scan_seconds", "min_confidence", "onset_seconds", "hold_seconds",
    "visit_seconds", "addressee_seconds",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", help="a webcam's number (default: 0), a video, a bag or a folder of photos")
    add("--topic", help="a live ROS image topic; with a bag, the bag's")
    add("--output", type=Path, default=Path("taught.fer"), help="default: taught.fer")
    add("--labels", nargs="+", metavar="LABEL", help="in order, neutral among them; default: all")
    add("--seconds", type=duration, help="for each prompt; default: 5, or 20 for a single label")
    add("--takes", type=positive, help="rounds of prompts; default: 2, or all of a recording")
    add("--keep-pictures", type=Path, metavar="FOLDER", help="also save the faces learned from")
    add("--force", action="store_true", help="replace a model file that exists")
    group = parser.add_argument_group("a recording that did not follow the prompts")
    group.add_argument("--times", type=Path, help="its labelled intervals, as for `fer evaluate`")
    add_label_flags(group)
    add_options(parser, Settings, "the model to start from, and which faces count", *STREAM_OPTIONS)


def run(args: argparse.Namespace) -> None:
    settings = Settings(**given(args, Settings))
    load_classifier(settings)
    if args.labels:
        words = (canonical(word) for text in args.labels for word in text.split(","))
        args.labels = [*dict.fromkeys(filter(None, words))]
        _check_labels(args.labels, "add it to --labels")
    _check_outputs(args, settings)
    with staged(args.output) as draft:
        takes = take_all(args, settings)
        for number, take in enumerate(takes, 1):
            if not take.views:
                print(f"fer: take {number}, {take.label}: {take.trouble}", file=sys.stderr)
        takes = [take for take in takes if take.views]
        _check_labels([take.label for take in takes], "no good frame of it was found")
        started, start, taught = time.monotonic(), starting_model(settings), lessons(takes)
        model = adapt(start, taught, settings)
        seconds = time.monotonic() - started
        notes = {"fer_ros": __version__, "taught": {k: len(v) for k, v in taught.items()}}
        draft.write_bytes(model_file.encode(replace(model, notes=notes)))
    if args.keep_pictures:
        _keep(taught, args.keep_pictures)
    print(f"Taught {model.method} {', '.join(taught)} in {seconds:.1f} s.\n")
    print(held_out_report(start, takes, settings))
    print(f"\nWrote {args.output}. To use it: ros2 param set /fer model {args.output.resolve()}")


def _check_labels(labels: Sequence[str], without_neutral: str) -> None:
    for label in labels:
        if label in RESERVED:
            raise ValueError(f"{label!r} is one of the node's own words, so it cannot be a label")
        if label.startswith(".") or {"/", "\\"} & {*label}:
            raise ValueError(f"the label {label!r} must not hold a slash or start with a dot")
    if "neutral" not in labels:
        raise ValueError(f"teaching needs the person's neutral face: {without_neutral}")


def _check_outputs(args: argparse.Namespace, settings: Settings) -> None:
    output, pictures = args.output, args.keep_pictures
    if output.exists() and not model_file.is_model(output):
        raise ValueError(f"{output} exists and is not a model file, so it is not replaced")
    extended = settings.model and output.resolve() == Path(settings.model).expanduser().resolve()
    # A sitting cannot be run again from files, as training can.
    if output.exists() and not (extended or args.force):
        raise ValueError(
            f"{output} exists: add to it with --model {output}, or replace it with --force"
        )
    if pictures and pictures.exists() and (not pictures.is_dir() or any(pictures.iterdir())):
        raise ValueError(f"{pictures} is not an empty folder, so no pictures are put there")


def _keep(taught: Mapping[str, Sequence[View]], folder: Path) -> None:
    for label, views in taught.items():
        (folder / label).mkdir(parents=True)
        for number, view in enumerate(views, 1):
            (folder / label / f"{number}.png").write_bytes(cv2.imencode(".png", view.image)[1].data)
