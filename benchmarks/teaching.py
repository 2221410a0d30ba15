"""Teach each person of a data set, and score their other pictures and everyone else's."""

from __future__ import annotations

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from fer_ros import Settings
from fer_ros.datasets import open_dataset
from fer_ros.faces.face_network import FaceNetwork
from fer_ros.faces.network import embedded
from fer_ros.labels import LABELS
from fer_ros.methods import Classifier, from_model
from fer_ros.settings import METHODS
from fer_ros.tables.markdown import percent, table
from fer_ros.teaching.adapt import adapt, starting_model
from fer_ros.training.examples import View, gather
from pretraining.ferplus import WHOLE_PICTURE, read_split

Person = Mapping[str, Sequence[View]]
Pairs = list[tuple[str, View]]
OTHERS = 60  # pictures of the set's other people that each taught model is scored on


def one_of_each(person: Person) -> Iterator[tuple[Person, Pairs]]:
    """What is taught and what is scored, with each picture of a label taking its turn."""
    for turn in range(min(3, max(map(len, person.values())))):
        taught = {label: [views[turn % len(views)]] for label, views in person.items()}
        yield (
            taught,
            [(k, v) for k, views in person.items() for v in views if v is not taught[k][0]],
        )


def resting_face(person: Person) -> Iterator[tuple[Person, Pairs]]:
    """Half of the neutral pictures are taught, and then the other half."""
    neutral, middle = person["neutral"], len(person["neutral"]) // 2
    others = [(k, view) for k, views in person.items() if k != "neutral" for view in views]
    for taught, held in (neutral[:middle], neutral[middle:]), (neutral[middle:], neutral[:middle]):
        if middle:
            yield {"neutral": taught}, [("neutral", view) for view in held] + others


def right(classifier: Classifier, pairs: Pairs) -> list[bool]:
    rows = (classifier.probabilities(image, [fit]) for _, (image, fit) in pairs)
    return [
        classifier.labels[r.argmax()] == label for r, (label, _) in zip(rows, pairs, strict=True)
    ]


def ferplus_pairs(folder: Path, part: str) -> Pairs:
    split, network = read_split(folder, part), FaceNetwork(embedded("face", "auto"))
    return [
        ((*LABELS, "contempt")[target], View(image, network.read(image, [WHOLE_PICTURE])[0]))
        for image, target in zip(split.images, split.majority, strict=True)
        if target >= 0
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="with subjects")
    parser.add_argument("--neutral", action="store_true", help="teach the resting face alone")
    parser.add_argument("--resting", default="neutral", help="the label that stands for it")
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument("--ferplus", type=Path, help="also score each taught cnn on FER+")
    parser.add_argument("--part", default="test", choices=["valid", "test"])
    args = parser.parse_args()
    people: dict[str, dict[str, list[View]]] = defaultdict(lambda: defaultdict(list))
    for example in gather(open_dataset(args.dataset).items, Settings()).examples:
        label = {"neutral": "", args.resting: "neutral"}.get(example.item.label, example.item.label)
        if example.view and label in LABELS:
            people[example.item.subject][label].append(example.view)
    ferplus = ferplus_pairs(args.ferplus, args.part) if args.ferplus else []
    for method in args.methods:
        start, slowest = starting_model(Settings(method=method)), 0.0
        plain = from_model(start, Settings())
        results: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
        for name, person in people.items():
            others = [(k, v) for n, p in people.items() if n != name for k in p for v in p[k]]
            for turn, (taught, held) in enumerate(
                (resting_face if args.neutral else one_of_each)(person)
            ):
                started = time.process_time()
                classifier = from_model(adapt(start, taught, Settings()), Settings())
                slowest = max(slowest, time.process_time() - started)
                resting = [pair for pair in held if pair[0] == "neutral"]
                misread = not all(right(plain, [("neutral", view) for view in taught["neutral"]]))
                groups = {
                    "their other pictures": held,
                    "of those, neutral": resting,
                    "neutral, where the taught was misread": resting if misread else [],
                    "of those, expressions": [pair for pair in held if pair[0] != "neutral"],
                    "the set's other people": others[:: len(others) // OTHERS + 1]
                    if turn == 0
                    else [],
                    "FER+": ferplus if method == "cnn" and turn == 0 else [],
                }
                for group, pairs in groups.items():
                    results[group][0].extend(right(plain, pairs))
                    results[group][1].extend(right(classifier, pairs))
        rows = [
            [group, len(before), percent(float(np.mean(before))), percent(float(np.mean(after)))]
            for group, (before, after) in results.items()
            if before
        ]
        print(
            table(
                [[f"{method}, {slowest:.1f} s at most", "scored", "% right before", "after"], *rows]
            ),
            "\n",
        )


if __name__ == "__main__":
    main()
