"""`fer evaluate RECORDING --labels FILE` and `fer evaluate MANIFEST`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from fer_ros.cli.options import add_region
from fer_ros.evaluation.recordings.labels_file import LabelOptions, read_labels
from fer_ros.evaluation.recordings.scoring import Evaluated, evaluate_recording
from fer_ros.labels import canonical, in_order
from fer_ros.methods import load_classifier
from fer_ros.recordings.kinds import VIDEO, is_bag, kind_of
from fer_ros.recordings.studies.manifest import FOR_SCORES, Entry, read_manifest, with_model
from fer_ros.recordings.studies.subject import Region
from fer_ros.recordings.studies.workers import Failure, in_workers
from fer_ros.settings import NodeSettings
from fer_ros.tables.times import parse_seconds

OWN_MODELS = "the manifest's models"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("recordings")
    group.add_argument("--labels", type=Path, help="intervals: CSV, or ELAN's .eaf or export")
    add_label_flags(group)
    group.add_argument("--offset", default="0", help="seconds to add to the labels' times")
    add_region(group)
    group.add_argument("--topic", help="the bag's image topic, if there are several")


def add_label_flags(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--tier", help="the ELAN tier to use")
    group.add_argument(
        "--label-map",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=LABEL",
        help="what your own labels mean; NAME= leaves one out",
    )


def entries_of(args: argparse.Namespace) -> list[Entry] | None:
    """None if the input is a data set."""
    path = args.input
    single = Entry(path, args.labels, "", "", args.tier, parse_seconds(args.offset), args.topic)
    single = single._replace(region=args.region and Region.parse(args.region))
    if args.labels:
        return [single]
    if is_bag(path) or kind_of(path) == VIDEO:
        raise ValueError(f"{path} is a recording: give its labelled intervals with --labels")
    return read_manifest(path, single, FOR_SCORES) if path.is_file() else None


def renames_of(args: argparse.Namespace) -> dict[str, str]:
    """What --label-map says."""
    renames = {}
    for pair in (pair for text in args.label_map for pair in text.split(",") if pair.strip()):
        name, equals, label = pair.rpartition("=")
        if not equals:
            raise ValueError(f"--label-map takes NAME=LABEL, not {pair!r}")
        renames[canonical(name)] = canonical(label)
    return renames


def evaluate(
    entries: Sequence[Entry], variants: Mapping[str, NodeSettings], args: argparse.Namespace
) -> tuple[list[Evaluated], list[str]]:
    """The recordings that could be scored, and why the others could not."""
    settings = [
        [
            with_model(each, entry) if name.startswith(OWN_MODELS) else each
            for name, each in variants.items()
        ]
        for entry in entries
    ]
    distinct = {each for row in settings for each in row}
    known = in_order(label for each in distinct for label in load_classifier(each).labels)
    # All labels first, so that a slip in the last file does not show after an hour's work.
    tasks = []
    remarks: list[list[str]] = []
    for entry, row in zip(entries, settings, strict=True):
        assert entry.labels is not None
        remarks.append([])
        options = LabelOptions(known, entry.tier, renames_of(args), entry.region, entry.recording)
        tasks.append((entry, entry.labels, read_labels(entry.labels, options, remarks[-1]), row))
    runs, failures = [], []
    results = in_workers(evaluate_recording, tasks, args.jobs)
    for entry, result, of_labels in zip(entries, results, remarks, strict=True):
        if isinstance(result, Failure):
            failures.append(f"{entry.recording}: {result.cause}")
            continue
        result.remarks.extend(of_labels)
        runs.append(result)
        for remark in result.remarks:
            print(f"fer: {entry.recording}: {remark}", file=sys.stderr)
    if not runs:
        raise ValueError("\nfer: ".join(failures))
    for failure in failures:
        print(f"fer: {failure}", file=sys.stderr)
    return runs, failures
