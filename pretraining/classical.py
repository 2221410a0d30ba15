"""Train the embedded `pattern_svm` and `shape_texture` models, from the face network's labels."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from pathlib import Path
from random import Random

from fer_ros import training
from fer_ros.datasets import Item
from fer_ros.faces.crop_box import cut
from fer_ros.faces.face_network import CROP_SIDE
from fer_ros.faces.shape import head_pose
from fer_ros.labels import LABELS
from fer_ros.methods import model_file
from fer_ros.settings import METHODS, Settings, TrainingSettings
from fer_ros.training.examples import Example, gather
from pretraining import corpus
from pretraining.crops import Pool
from pretraining.subjects import Subject, mixed

# Nearly every picture becomes a support vector, so their number sets the file's size and speed.
PER_LABEL = {"ferplus": 650, "portraits": 250, "by_action_units": 200, "rendered": 100}
CLEAREST = 2  # each label's pictures are drawn from this many times as many of its clearest
MIN_SHARE = 0.55  # of a picture's label
# Neither method has a way to tell a turn of the head from an expression.
MAX_TURN = 20.0
# The weight decay is what carries over best to CK+'s even-numbered subjects.
SETTINGS = TrainingSettings(block=2, level=2, components=128, weight_decay=0.003)
# All labels count alike in the fit, but most faces are at rest. For each method: the array, its
# entries that speak for neutral, and a hand-set lead that keeps nine in ten of those subjects'
# and the London Set's resting faces neutral.
NEUTRAL_LEADS = {"pattern_svm": ("intercepts", 6, 0.8), "shape_texture": ("output_bias", 1, 0.95)}


def _with_mixed_label(face: Subject) -> Subject:
    return face._replace(expression=mixed(face.expression, face.taught))


def clear_examples(faces: Mapping[str, list[Subject]]) -> list[Example]:
    """Near-frontal faces whose label is clear, all at FER+'s resolution."""
    random, items = Random(0), []
    for kind, count in PER_LABEL.items():
        usable = [
            face
            for face in map(_with_mixed_label, Pool(faces[kind], kind).faces)
            if face.landmarks is not None
            and face.covered == 0
            and face.expression.max() > MIN_SHARE
            and head_pose(face.landmarks)[0].turn < MAX_TURN
        ]
        usable.sort(key=lambda face: -face.expression.max())
        for label in LABELS:
            own = [face for face in usable if LABELS[face.expression.argmax()] == label]
            crops = (cut(face.grey, face.crop_box, CROP_SIDE) for face in own[: CLEAREST * count])
            unique = [*{crop.tobytes(): crop for crop in crops}.values()]
            items += [Item(kind, c, label) for c in random.sample(unique, min(count, len(unique)))]
    return gather(items, Settings()).examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="labels, and the result")
    run = parser.parse_args().run
    examples = clear_examples(corpus.load(run, "faces"))
    for method in METHODS[1:]:  # the first is the face network's own
        model = training.fit(method, examples, SETTINGS)
        if method in NEUTRAL_LEADS:
            name, count, lead = NEUTRAL_LEADS[method]
            model.arrays[name][:count] += lead
        size = (run / f"{method}.fer").write_bytes(model_file.encode(model))
        print(f"{method}: {len(examples)} pictures, {model.notes}, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
