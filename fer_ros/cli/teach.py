"""`fer teach`: prompt one person through their expressions, and write a model that knows them."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from fer_ros import __version__
from fer_ros.cli.evaluate_recordings import add_label_flags
from fer_ros.cli.options import add_force, add_options, duration, given, positive
from fer_ros.cli.teach_sources import take_all
from fer_ros.evaluation.taught import assess
from fer_ros.labels import RESERVED, canonical
from fer_ros.methods import load_classifier, model_file
from fer_ros.recordings.output_files import check_outputs, staged
from fer_ros.recordings.photos import photos_below
from fer_ros.settings import Settings
from fer_ros.teaching.adapt import adapt, starting_model
from fer_ros.teaching.takes import labelled_views
from fer_ros.training.examples import View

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
    add_force(parser, ", and write a model that teaching has made worse")
    group = parser.add_argument_group("a recording that did not follow the prompts")
    group.add_argument("--times", type=Path, help="its labelled intervals, as for `fer evaluate`")
    add_label_flags(group)
    add_options(parser, Settings, "the model to start from, and which faces count", *STREAM_OPTIONS)


def run(args: argparse.Namespace) -> None:
    settings = Settings(**given(args, Settings))
    if load_classifier(settings).wants_colour:
        raise ValueError(f"{settings.model} reads colour, and teaching is done on grey pictures")
    if args.labels:
        words = (canonical(word) for text in args.labels for word in text.split(","))
        args.labels = [*dict.fromkeys(filter(None, words))]
        _check_labels(args.labels, "add it to --labels")
    inputs = [Path(path).expanduser() for path in (args.source, args.times) if path]
    inputs += [photo for path in inputs if path.is_dir() for photo in photos_below(path, [])]
    check_outputs([args.output, *filter(None, [args.keep_pictures])], inputs, args.force)
    with staged(args.output) as draft:
        takes = take_all(args, settings)
        for number, take in enumerate(takes, 1):
            if not take.views:
                print(f"fer: take {number}, {take.label}: {take.trouble}", file=sys.stderr)
        takes = [take for take in takes if take.views]
        _check_labels([take.label for take in takes], "no good frame of it was found")
        started, start, taught = time.monotonic(), starting_model(settings), labelled_views(takes)
        model = adapt(start, taught, settings)
        seconds = time.monotonic() - started
        print(f"Taught {model.method} {', '.join(taught)} in {seconds:.1f} s.\n")
        report, harms = assess(start, takes, settings)
        print(report)
        if harms and not args.force:
            raise ValueError(f"{'; '.join(harms)}. No file was written; --force writes it anyway")
        notes = {"fer_ros": __version__, "taught": {k: len(v) for k, v in taught.items()}}
        checksums = [*start.arrays.get("trained_on", []), *(c for t in takes for c in t.checksums)]
        arrays = {**model.arrays, "trained_on": np.array(checksums, np.uint32)}
        draft.write_bytes(model_file.encode(replace(model, arrays=arrays, notes=notes)))
    if args.keep_pictures:
        _keep(taught, args.keep_pictures)
    print(f"\nWrote {args.output}. To use it: ros2 param set /fer model {args.output.resolve()}")


def _check_labels(labels: Sequence[str], without_neutral: str) -> None:
    for label in labels:
        if label in RESERVED:
            raise ValueError(f"{label!r} is one of the node's own words, so it cannot be a label")
        if label.startswith(".") or {"/", "\\"} & {*label}:
            raise ValueError(f"the label {label!r} must not hold a slash or start with a dot")
    if "neutral" not in labels:
        raise ValueError(f"teaching needs the person's neutral face: {without_neutral}")


def _keep(taught: Mapping[str, Sequence[View]], folder: Path) -> None:
    with staged(folder) as draft:
        for label, views in taught.items():
            (draft / label).mkdir(parents=True)
            for number, view in enumerate(views, 1):
                picture = cv2.imencode(".png", view.image)[1]
                (draft / label / f"{number}.png").write_bytes(picture.data)
