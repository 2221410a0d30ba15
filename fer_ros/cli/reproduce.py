"""`fer reproduce`: a paper's experiment, on the user's copy of its data."""

from __future__ import annotations

import argparse
from pathlib import Path

from fer_ros import training
from fer_ros.cli.dataset import add_dataset_flags, files_of, find_faces, keep_labels, read_items
from fer_ros.cli.options import add_force, positive
from fer_ros.evaluation.datasets import figures, papers
from fer_ros.evaluation.datasets.protocols import BY_IMAGE, CrossValidation, choose_split
from fer_ros.labels import LABELS
from fer_ros.recordings.output_files import check_outputs, staged
from fer_ros.settings import Settings
from fer_ros.tables.writer import write_rows

# Each paper's labels, and its folds: five make the second paper's 80/20.
PAPERS = {"pattern-averaging": (LABELS[1:], 10), "shape-texture": (LABELS, 5)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", choices=PAPERS)
    parser.add_argument("dataset", type=Path, help="a folder or a CSV file")
    parser.add_argument("--repeats", type=positive, default=3, help="seeded splits; default: 3")
    parser.add_argument("--folds", type=positive, help="default: 10, and 5 for shape-texture")
    parser.add_argument("--jobs", type=positive, default=1, help="processes; default: 1")
    parser.add_argument(
        "--figure",
        type=Path,
        help="the picture to draw, with CSV tables beside it; default: PAPER.png",
    )
    parser.add_argument(
        "--shape-modes",
        type=positive,
        nargs="+",
        default=[4, 8, 12],
        metavar="N",
        help="the first gets the full table; default: 4 8 12",
    )
    add_force(parser)
    add_dataset_flags(parser)


def run(args: argparse.Namespace) -> None:
    labels, folds = PAPERS[args.paper]
    items, path = read_items(args.dataset, args), args.figure or Path(f"{args.paper}.png")
    files = {name: path.with_suffix(f".{name}.csv") for name in papers.TABLES}
    check_outputs([path, *files.values()], files_of(args.dataset, items), args.force)
    examples = find_faces(keep_labels(items, labels, "not the paper's"), Settings(), args)
    training.check_enough(examples)
    ways = dict.fromkeys([BY_IMAGE, choose_split(examples, None)])
    if len(ways) == 1:
        print("There are no subjects to split by, so the scores are by image alone.")
    splits = [CrossValidation(by, args.folds or folds, args.repeats, args.jobs) for by in ways]
    tables: papers.Tables = {name: [] for name in files}
    if args.paper == "pattern-averaging":
        figure = figures.averaged_faces(examples)
        paragraphs = papers.pattern_averaging(examples, splits, tables)
    else:
        figure = figures.fitted_shapes(examples, args.shape_modes[0])
        paragraphs = papers.shape_texture(examples, splits, args.shape_modes, tables)
    with staged(path) as draft:
        figure.savefig(draft)
    print(f"Wrote {path}")
    for paragraph in paragraphs:
        print(f"\n{paragraph}", flush=True)
    for name, file in files.items():
        with staged(file) as draft:
            write_rows(draft, tables[name])
    print("\nWrote", ", ".join(map(str, files.values())))
