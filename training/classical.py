"""Train the embedded `pattern_svm` and `shape_texture` models on FER+, into the run's folder."""

from __future__ import annotations

import argparse
from pathlib import Path
from random import Random

import numpy as np

from fer_ros import learning
from fer_ros.faces.face_network import CROP_SIDE
from fer_ros.faces.placement import cut
from fer_ros.faces.shape import head_pose
from fer_ros.labels import LABELS
from fer_ros.learning.examples import Example, gather
from fer_ros.media.datasets import Item
from fer_ros.methods import model_file
from fer_ros.settings import METHODS, Settings, TrainingSettings
from fer_ros.teaching.clay import CANVAS
from fer_ros.teaching.posing import pose
from training.ferplus import read_split
from training.subjects import soft_labels

# Nearly every picture becomes a support vector, so their number sets the file's size and speed.
PER_LABEL, POSED_PER_LABEL = 700, 250
# Neither method has a way to tell a turn of the head from an expression.
MAX_TURN = 20.0
# The weight decay is what carries over best to CK+'s even-numbered subjects.
SETTINGS = TrainingSettings(block=2, level=2, components=128, weight_decay=0.003)
# All labels count alike in the fit, but most faces are at rest. For each method: the array, its
# entries that speak for neutral, and the lead that keeps 95% of those subjects' neutral faces.
NEUTRAL_LEADS = {"pattern_svm": ("intercepts", 6, 0.5), "shape_texture": ("output_bias", 1, 0.3)}


def clearest_examples(folder: Path) -> list[Example]:
    """For each label, the near-frontal pictures on which the voters agree most."""
    split = read_split(folder, "train")
    votes = soft_labels(split)
    order = np.argsort(-votes.max(1), kind="stable")
    unique = {split.images[index].tobytes(): index for index in order if votes[index].max() > 0.4}
    items = [Item(str(i), split.images[i], LABELS[votes[i].argmax()]) for i in unique.values()]
    usable = [
        example
        for example in gather(items, Settings()).examples
        if example.view
        and example.view.reading.face_logit > 0
        and head_pose(example.view.reading.landmarks)[0].turn < MAX_TURN
    ]
    return [
        example
        for label in LABELS
        for example in [e for e in usable if e.item.label == label][:PER_LABEL]
    ]


def posed_examples(examples: list[Example]) -> list[Example]:
    """Resting faces with each label put on them, at the resolution of the real pictures."""
    random, items = Random(0), []
    resting = [e.view for e in examples if e.view and e.item.label == "neutral"]
    for label in LABELS:
        for image, reading in random.sample(resting, POSED_PER_LABEL):
            strength = random.uniform(0.8, 1.4)
            picture = pose(image, reading.placement, reading.landmarks, label, strength, random)[0]
            items.append(Item(label, cut(picture, CANVAS, CROP_SIDE), label))
    return gather(items, Settings()).examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"))
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    args = parser.parse_args()
    examples = clearest_examples(args.ferplus)
    examples += posed_examples(examples)
    args.run.mkdir(parents=True, exist_ok=True)
    for method in METHODS[1:]:  # the first is the face network's own
        model = learning.fit(method, examples, SETTINGS)
        if method in NEUTRAL_LEADS:
            name, count, lead = NEUTRAL_LEADS[method]
            model.arrays[name][:count] += lead
        size = (args.run / f"{method}.fer").write_bytes(model_file.encode(model))
        print(f"{method}: {len(examples)} pictures, {model.notes}, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
