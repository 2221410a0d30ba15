"""Choose the embedded network's bias for each label and its sharpness, and write `face.json`.

Only validation sets may be given.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import differential_evolution
from scipy.special import log_softmax

from fer_ros import Settings
from fer_ros.datasets import open_dataset
from fer_ros.faces.face_network import EXPRESSION, FEATURES, FaceNetwork
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.network import embedded
from fer_ros.labels import LABELS
from fer_ros.methods.cnn import calmer
from fer_ros.recordings.video import read_video
from fer_ros.training.examples import gather
from pretraining.ferplus import read_split
from pretraining.subjects import soft_labels

FERPLUS_FLOOR = 72.5  # percent right at the default prior; its faces are calm, as a robot's are
LIKELIHOOD_WEIGHT = 10.0  # beside percent right; accuracy alone would follow the noise
REACH = 1.5  # of the search for each bias
STRAY = 0.5  # the points of mean recall that a bias of 1 must earn; it keeps noise from moving it


class Answers(NamedTuple):
    outputs: np.ndarray  # the network's rows
    truth: np.ndarray

    def recalls(self, logits: np.ndarray) -> np.ndarray:
        """In percent, of the labels that the set has."""
        right = np.bincount(self.truth, logits.argmax(1) == self.truth)
        counts = np.bincount(self.truth)
        return 100 * right[counts > 0] / counts[counts > 0]


def read_set(path: Path) -> Answers:
    """A data set, or a folder of clips in which people speak with a neutral face."""
    if clips := sorted(path.glob("*.mpg")):
        finder = FaceFinder(Settings())
        frames = (bgr for clip in clips for _, bgr in read_video(clip))
        fits = [fit for bgr in frames for fit in finder.search_still(bgr)[:1]]
        return Answers(np.array([fit.outputs for fit in fits]), np.zeros(len(fits), int))
    items = [item for item in open_dataset(path).items if item.label in LABELS]
    found = [(e.item, e.view) for e in gather(items, Settings()).examples if e.view]
    outputs = np.array([view.fit.outputs for _, view in found])
    return Answers(outputs, np.array([LABELS.index(item.label) for item, _ in found]))


def search(score: Callable[[np.ndarray], float], around: np.ndarray) -> np.ndarray:
    """Recall has no slope, and the floors make ridges on which a climber would stall."""
    bounds = [(middle - REACH, middle + REACH) for middle in around]
    best = differential_evolution(
        lambda bias: -score(bias), bounds, maxiter=80, tol=0, polish=False, seed=0
    )
    return best.x - best.x.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"))
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    parser.add_argument(
        "--set", nargs=2, action="append", required=True, metavar=("PATH", "NEUTRAL"),
        help="pictures or talkers' clips, and the percent of their neutral faces to keep",
    )  # fmt: skip
    args = parser.parse_args()
    sets = [(read_set(Path(path)), float(floor)) for path, floor in args.set]
    labels = soft_labels(read_split(args.ferplus, "train"))
    prior, valid = labels.sum(0) / labels.sum(), read_split(args.ferplus, "valid")
    network = FaceNetwork(embedded("face", "auto"))
    truth = valid.majority[valid.majority >= 0]
    ferplus = Answers(network.run(valid.images[valid.majority >= 0]), truth)
    known, calm_layer = truth < len(LABELS), np.load(args.run / "calm_layer.npy")
    everything = [ferplus, *(answers for answers, _ in sets)]
    usual_logits = [answers.outputs[:, EXPRESSION].copy() for answers in everything]
    changes = [each.outputs[:, FEATURES] @ calm_layer[:-1] + calm_layer[-1] for each in everything]
    floors = np.array([floor for _, floor in sets])
    # A set counts by the precision of its rarest label's recall; those without all labels, not.
    set_weights = [np.bincount(each.truth, minlength=len(LABELS)).min() ** 0.5 for each, _ in sets]

    def accuracy(logits: list[np.ndarray], bias: np.ndarray) -> float:
        return 100 * np.mean((logits[0] + bias).argmax(1) == truth)

    def likelihood(logits: list[np.ndarray], bias: np.ndarray, sharpness: float) -> float:
        return log_softmax(sharpness * (logits[0] + bias), axis=1)[known, truth[known]].mean()

    def recalls(logits: list[np.ndarray], bias: np.ndarray) -> list[np.ndarray]:
        return [a.recalls(rows + bias) for a, rows in zip(everything[1:], logits[1:], strict=True)]

    def shortfall(each_set: list[np.ndarray], wanted: np.ndarray) -> float:
        """Of the resting faces that stay neutral."""
        return np.maximum(wanted - [each[0] for each in each_set], 0).sum()

    def usual_score(bias: np.ndarray) -> float:
        each_set = recalls(usual_logits, bias)
        missing = shortfall(each_set, floors) + max(0, FERPLUS_FLOOR - accuracy(usual_logits, bias))
        mean = np.average([each.mean() for each in each_set], weights=set_weights)
        return float(mean - missing - STRAY * np.square(bias - bias.mean()).sum())

    usual = search(usual_score, np.zeros(len(LABELS)))
    kept = np.array([each[0] for each in recalls(usual_logits, usual)])

    def logits_at_0(bias: np.ndarray) -> list[np.ndarray]:
        """To which the usual bias is still to be added."""
        pairs = zip(usual_logits, changes, strict=True)
        return [logits + calmer(change + bias - usual) for logits, change in pairs]

    def calm_score(bias: np.ndarray) -> float:
        # A lower `prior_balance` must never lose resting faces.
        logits = logits_at_0(bias)
        fit = accuracy(logits, usual) + LIKELIHOOD_WEIGHT * likelihood(logits, usual, 1.0)
        return fit - shortfall(recalls(logits, usual), kept)

    own, balance = search(calm_score, np.zeros(len(LABELS))), Settings().prior_balance
    calm_logits = logits_at_0(own)
    flat = usual - (1 - balance) * np.log(prior)
    # A network that learns from divided labels is less sure than its accuracy allows.
    sharpness = max(
        np.arange(0.5, 4, 0.05).round(2).tolist(),
        key=lambda factor: (
            likelihood(calm_logits, usual, factor) + likelihood(usual_logits, usual, factor)
        ),
    )
    both = recalls(usual_logits, usual), recalls(calm_logits, usual)
    for (path, _), at_default, at_0 in zip(args.set, *both, strict=True):
        print(f"{path}: {at_default.round(1)}, mean {at_default.mean():.1f}; at 0, {at_0.round(1)}")
    scores = accuracy(usual_logits, usual), accuracy(calm_logits, usual)
    print("FER+ validation: {:.1f}, and {:.1f} at its own prior".format(*scores))
    biases = [(bias - bias.mean()).round(2).tolist() for bias in (own, usual, flat)]
    calibration = {"prior_balance": [0, balance, 1], "biases": biases, "sharpness": sharpness}
    (args.run / "face.json").write_text(json.dumps(calibration) + "\n")


if __name__ == "__main__":
    main()
