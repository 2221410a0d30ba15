"""`fer evaluate RECORDING --labels FILE` and `fer evaluate MANIFEST`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from fer_ros.evaluation.recordings.intervals import Region
from fer_ros.evaluation.recordings.labels_file import LabelOptions, read_labels
from fer_ros.evaluation.recordings.scoring import Evaluated, evaluate_recording
from fer_ros.evaluation.recordings.study import Entry, read_manifest
from fer_ros.labels import canonical, in_order
from fer_ros.methods import load_classifier
from fer_ros.recordings.kinds import VIDEO, is_bag, kind_of
from fer_ros.recordings.workers import in_workers
from fer_ros.settings import NodeSettings
from fer_ros.tables.times import parse_seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("recordings")
    group.add_argument("--labels", type=Path, help="intervals: CSV, or ELAN's tab-separated export")
    add_label_flags(group)
    group.add_argument("--offset", default="0", help="seconds to add to the labels' times")
    group.add_argument(
        "--region", nargs=4, metavar=("X", "Y", "W", "H"), help="score the face there"
    )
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
    if args.labels:
        return [single]
    if is_bag(path) or kind_of(path) == VIDEO:
        raise ValueError(f"{path} is a recording: give its labelled intervals with --labels")
    return read_manifest(path, single) if path.is_file() else None


def renames_of(args: argparse.Namespace) -> dict[str, str]:
    renames = {}
    for pair in (pair for text in args.label_map for pair in text.split(",") if pair.strip()):
        name, equals, label = pair.rpartition("=")
        if not equals:
            raise ValueError(f"--label-map takes NAME=LABEL, not {pair!r}")
        renames[canonical(name)] = canonical(label)
    return renames


def evaluate(
    entries: Sequence[Entry], variants: Mapping[str, NodeSettings], args: argparse.Namespace
) -> list[Evaluated]:
    known = in_order(label for s in variants.values() for label in load_classifier(s).labels)
    renames, region = renames_of(args), args.region and Region.parse(args.region)
    # All labels first, so that a slip in the last file does not show after an hour's work.
    labels = [read_labels(e.labels, LabelOptions(known, e.tier, renames, region)) for e in entries]
    tasks = [(*pair, [*variants.values()]) for pair in zip(entries, labels, strict=True)]
    runs = in_workers(evaluate_recording, tasks, args.jobs)
    for run in runs:
        for remark in run.remarks:
            print(f"fer: {run.entry.recording}: {remark}", file=sys.stderr)
    return runs
