"""`fer analyze`: what the node would have said about recordings."""

from __future__ import annotations

import argparse
import math
import sys
from pathlib import Path

from fer_ros.cli.options import add_force, add_options, files_behind, positive, settings_from
from fer_ros.methods import load_classifier
from fer_ros.recordings.batch import NAME, TEXT_KINDS, Job, Output, analyse_all
from fer_ros.recordings.files import check_outputs
from fer_ros.recordings.recording import LISTED
from fer_ros.recordings.replay import Span
from fer_ros.recordings.sources import find_recordings
from fer_ros.settings import Settings
from fer_ros.tables.times import parse_seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", help="bags, videos, photos or folders")
    parser.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        help=f".jsonl, .csv, .mp4, .mcap, .db3 or a bag's folder; repeatable; may hold {NAME}",
    )
    parser.add_argument("--episodes", type=Path, help="a CSV file with a row for each episode")
    parser.add_argument("--clean", action="store_true", help="draw nothing on the video")
    add_force(parser)
    parser.add_argument("--topic", help="the bags' image topic, if there are several")
    parser.add_argument("--start", default="0", help="seconds or hh:mm:ss from the first image")
    parser.add_argument("--end", help="likewise")
    parser.add_argument("--params-file", type=Path, help="the node's YAML")
    parser.add_argument("--jobs", type=positive, default=1, help="inputs at a time; default: 1")
    add_options(parser, Settings, "the node's parameters")


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, args.params_file)
    load_classifier(settings)
    span = Span(parse_seconds(args.start), parse_seconds(args.end) if args.end else math.inf)
    if span.end <= span.start:
        raise ValueError("--end must come after --start")
    others: list[str] = []
    paths = [*dict.fromkeys(p for path in args.inputs for p in find_recordings(path, others))]
    outputs = [*map(Output.by_suffix, args.output)]
    outputs += [Output("episodes", args.episodes)] if args.episodes else []
    targets = []
    for output in outputs:
        if output.is_shared and len(paths) > 1 and output.kind not in TEXT_KINDS:
            raise ValueError(
                f"several inputs need a {output.kind} each: put {NAME} in {output.path}"
            )
        targets += [output.path] if output.is_shared else [output.of(path).path for path in paths]
    inputs = [*paths, *filter(None, [args.params_file]), *files_behind([settings])]
    check_outputs(targets, inputs, args.force)

    if others:
        more = f", and {len(others) - LISTED} more" if len(others) > LISTED else ""
        listed = ", ".join(others[:LISTED])
        print(f"fer: passed over, as no bag, video or photo: {listed}{more}", file=sys.stderr)
    failed = partly = 0
    job = Job(settings, args.topic, span, args.clean)
    for outcome in analyse_all(paths, outputs, job, args.jobs):
        for remark in filter(None, [*outcome.warnings, outcome.error]):
            print(f"fer: {outcome.path}: {remark}", file=sys.stderr)
        failed += bool(outcome.error)
        partly += outcome.unread_photos
        if not outcome.error:
            frames = outcome.words.total()
            shares = [f"{w} {n / frames:.0%}" for w, n in outcome.words.most_common() if n]
            print(f"{outcome.path}: {frames} frames; {', '.join(shares)}")
    return 2 if failed == len(paths) else 1 if failed or partly else 0
