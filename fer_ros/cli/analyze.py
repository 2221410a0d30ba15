"""`fer analyze`: what the node would have said about recordings, and a study's summary of it."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from fer_ros.cli import analyze_study
from fer_ros.cli.options import (
    add_force,
    add_options,
    add_region,
    files_behind,
    positive,
    settings_from,
)
from fer_ros.labels import in_order
from fer_ros.methods import load_classifier
from fer_ros.recordings.kinds import is_bag
from fer_ros.recordings.output_files import check_outputs
from fer_ros.recordings.recording import LISTED
from fer_ros.recordings.replay import Span
from fer_ros.recordings.results import extras
from fer_ros.recordings.sources import find_recordings
from fer_ros.recordings.studies.batch import TEXT_KINDS, Job, Outcome, Output, analyse_all
from fer_ros.recordings.studies.manifest import (
    FOR_SUMMARIES,
    SUFFIXES,
    Entry,
    read_manifest,
    with_model,
)
from fer_ros.recordings.studies.subject import Region
from fer_ros.settings import Settings
from fer_ros.tables.times import parse_seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", type=Path, nargs="+", help="bags, videos, photos, folders or a study's manifest"
    )
    parser.add_argument(
        "--output",
        type=Path,
        action="append",
        default=[],
        help=".jsonl, .csv, .eaf, .mp4, .mcap, .db3 or a bag's folder; repeatable; "
        "may hold {name}, {participant} and {condition}",
    )
    parser.add_argument("--episodes", type=Path, help="a CSV file with a row for each episode")
    parser.add_argument("--clean", action="store_true", help="draw nothing on the video")
    parser.add_argument("--landmarks", action="store_true", help="add all 68 to JSONL and CSV")
    parser.add_argument("--features", action="store_true", help="add shape_texture's 24, likewise")
    add_force(parser)
    parser.add_argument("--topic", help="the bags' image topic, if there are several")
    parser.add_argument("--start", default="0", help="seconds or hh:mm:ss from the first image")
    parser.add_argument("--end", help="likewise")
    parser.add_argument("--params-file", type=Path, help="the node's YAML")
    parser.add_argument("--jobs", type=positive, default=1, help="inputs at a time; default: 1")
    add_region(analyze_study.add_arguments(parser))
    add_options(parser, Settings, "the node's parameters")


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args, args.params_file)
    entries = _entries(args)
    variants = {with_model(settings, entry) for entry in entries}
    labels = in_order(label for each in variants for label in load_classifier(each).labels)
    outputs, study = _outputs(args, entries), analyze_study.StudyRequest(args, entries)
    targets = [output.path for output in outputs if output.is_shared]
    targets += [o.of(entry).path for o in outputs if not o.is_shared for entry in entries]
    inputs = [*filter(Path.is_file, args.inputs), *filter(None, [args.params_file])]
    inputs += [*(path for entry in entries for path in entry.files), *files_behind(variants)]
    check_outputs([*targets, *study.files], inputs, args.force)

    job = Job(settings, labels, args.clean, _extras(args, outputs), study.window)
    outcomes = analyse_all([*zip(entries, study.events(), strict=True)], outputs, job, args.jobs)
    for outcome in outcomes:
        _tell(outcome)
    if all(outcome.error for outcome in outcomes):
        return 2
    is_whole = study.conclude(outcomes, job)
    return 0 if is_whole and not any(o.error or o.unread_photos for o in outcomes) else 1


def _entries(args: argparse.Namespace) -> list[Entry]:
    span = Span(parse_seconds(args.start), parse_seconds(args.end) if args.end else math.inf)
    if span.end <= span.start:
        raise ValueError("--end must come after --start")
    region = args.region and Region.parse(args.region)
    defaults = Entry(Path(), topic=args.topic, region=region, span=span, events=args.events)
    entries: list[Entry] = []
    others: list[str] = []
    for path in args.inputs:
        if path.suffix.lower() in SUFFIXES and path.is_file():
            if not (rows := read_manifest(path, defaults, FOR_SUMMARIES)):
                raise ValueError(
                    f"{path} is no manifest: it needs columns recording and participant"
                )
            entries += rows
        else:
            entries += [defaults._replace(recording=p) for p in find_recordings(path, others)]
    if others:
        more = f", and {len(others) - LISTED} more" if len(others) > LISTED else ""
        listed = ", ".join(others[:LISTED])
        print(f"fer: passed over, as no bag, video or photo: {listed}{more}", file=sys.stderr)
    return [*dict.fromkeys(entries)]


def _outputs(args: argparse.Namespace, entries: Sequence[Entry]) -> list[Output]:
    outputs = [*map(Output.by_suffix, args.output)]
    if args.episodes:
        is_elan = args.episodes.suffix.lower() == ".eaf"
        outputs.append(Output("draft" if is_elan else "episodes", args.episodes))
    for output in outputs:
        if output.is_shared and len(entries) > 1 and output.kind not in TEXT_KINDS:
            raise ValueError(
                f"several inputs need a {output.kind} each: put {{name}} in {output.path}"
            )
    kinds = {output.kind for output in outputs}
    if "draft" in kinds and "video" not in kinds and any(is_bag(e.recording) for e in entries):
        remark = "ELAN cannot play a bag; to link a video to the draft, add --output X.mp4 --clean"
        print(f"fer: {remark}", file=sys.stderr)
    return outputs


def _extras(args: argparse.Namespace, outputs: Sequence[Output]) -> list[extras.Extra]:
    wanted: list[extras.Extra] = []
    if args.landmarks:
        wanted.append(extras.Landmarks())
    if args.features:
        wanted.append(extras.ShapeTextureFeatures())
    if wanted and not any(output.kind in ("jsonl", "csv") for output in outputs):
        raise ValueError(f"--{wanted[0].key} needs an --output that ends in .jsonl or .csv")
    return wanted


def _tell(outcome: Outcome) -> None:
    path = outcome.entry.recording
    for remark in filter(None, [*outcome.warnings, outcome.error]):
        print(f"fer: {path}: {remark}", file=sys.stderr)
    if not outcome.error:
        frames = outcome.words.total()
        shares = [f"{w} {n / frames:.0%}" for w, n in outcome.words.most_common()]
        print(f"{path}: {frames} frames; {', '.join(shares)}")
