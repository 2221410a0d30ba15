"""What the commands that read a data set share: its flags, and the account of what was read."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fer_ros.datasets import Item, open_dataset
from fer_ros.datasets.fer2013 import PICTURES_FILE, VOTES_FILE
from fer_ros.datasets.item import TEST, TRAIN, VALID
from fer_ros.labels import RESERVED, canonical, in_order
from fer_ros.settings import Settings
from fer_ros.training.examples import Example, gather

LISTED = 20


def add_dataset_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("data sets")
    group.add_argument("--classes", nargs="+", metavar="LABEL", help="use these labels alone")
    group.add_argument("--part", choices=[TRAIN, VALID, TEST], help="of a set that comes divided")
    group.add_argument("--list-all", action="store_true", help="name every picture left out")


def read_items(path: Path, args: argparse.Namespace) -> list[Item]:
    dataset = open_dataset(path)
    items = dataset.items
    for reason, names in dataset.left_out.items():
        account(f"Left out, {reason}", names, args.list_all)
    if args.part:
        items = [item for item in items if item.part == args.part]
        if not items:
            raise ValueError(f"{path} has no {args.part} part")
    if args.classes:
        wanted, present = {*map(canonical, args.classes)}, in_order(item.label for item in items)
        if missing := sorted(wanted - {*present}):
            raise ValueError(f"{path} has no label {missing[0]!r}; it has {', '.join(present)}")
        items = [item for item in items if item.label in wanted]
    items = keep_labels(items, {i.label for i in items} - {*RESERVED}, "the node's own words")
    counts, people = Counter(item.label for item in items), {item.subject for item in items}
    print(
        f"{path}: {dataset.layout}, {len(items)} pictures, "
        f"{'subjects not known' if '' in people else f'{len(people)} subjects'}: "
        + ", ".join(f"{label} {counts[label]}" for label in in_order(counts))
    )
    return items


def files_of(path: Path, items: Sequence[Item]) -> list[Path]:
    """What a data set is read from."""
    tables = [path / VOTES_FILE, path / PICTURES_FILE, path.parent / PICTURES_FILE]
    return [path, *tables, *(item.picture for item in items if isinstance(item.picture, Path))]


def keep_labels(items: Sequence[Item], labels: set[str] | Sequence[str], others: str) -> list[Item]:
    if dropped := Counter(item.label for item in items if item.label not in labels):
        counts = ", ".join(f"{label} {count}" for label, count in dropped.items())
        print(f"Left out, with labels that are {others}: {counts}")
    return [item for item in items if item.label in labels]


def find_faces(
    items: Sequence[Item], settings: Settings, args: argparse.Namespace
) -> list[Example]:
    gathered = gather(items, settings)
    account("Unreadable", gathered.unreadable, args.list_all)
    account("Without a face (an error in any score)", gathered.faceless, args.list_all)
    if not gathered.examples:
        raise ValueError("no picture is left to use")
    return gathered.examples


def account(what: str, names: Sequence[str], everything: bool) -> None:
    if names:
        shown = names if everything else names[:LISTED]
        print(f"{what}: {len(names)}", *shown, sep="\n  ")
        if len(shown) < len(names):
            print(f"  and {len(names) - len(shown)} more, which --list-all names")
