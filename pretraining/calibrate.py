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
from fer_ros.faces.face_network import EXPRESSION, FaceNetwork
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.network import embedded
from fer_ros.labels import LABELS
from fer_ros.recordings.video import read_video
from fer_ros.training.examples import gather
from pretraining.ferplus import read_split
from pretraining.subjects import soft_labels

FERPLUS_FLOOR = (
    76.0  # percent right at the default prior; most of its faces are calm, as a robot's are
)
LIKELIHOOD_WEIGHT = 10.0  # beside percent right; accuracy alone would follow the noise
REACH = 1.5  # of the search for each bias
# Added by hand. Older faces at rest, such as the demo's portrait, lie just beside sad, and no set
# has enough of them to say so. Posed fear is found far more often for little loss elsewhere.
HAND_SET = np.array([0.1, 0, -0.15, 0, 0, 0, 0.45])
STRAY = 1.5  # the points of mean recall that a bias of 1 must earn; it keeps noise from moving it


class Answers(NamedTuple):
    logits: np.ndarray
    truth: np.ndarray

    def recalls(self, bias: np.ndarray) -> np.ndarray:
        """In percent, of the labels that the set has."""
        said = (self.logits + bias).argmax(1)
        return np.array([100 * np.mean(said[self.truth == t] == t) for t in np.unique(self.truth)])


def read_set(path: Path) -> Answers:
    """A data set, or a folder of clips in which people speak with a neutral face."""
    if clips := sorted(path.glob("*.mpg")):
        finder = FaceFinder(Settings())
        faces = [
            f for clip in clips for _, bgr in read_video(clip) for f in finder.search_still(bgr)[:1]
        ]
        return Answers(np.array([face.expression_logits for face in faces]), np.zeros(len(faces)))
    items = [item for item in open_dataset(path).items if item.label in LABELS]
    found = [(e.item, e.view) for e in gather(items, Settings()).examples if e.view]
    logits = np.array([view.fit.expression_logits for _, view in found])
    return Answers(logits, np.array([LABELS.index(item.label) for item, _ in found]))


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
    ferplus = network.run(valid.images[valid.majority >= 0])[:, EXPRESSION]
    known = truth < len(LABELS)

    # A set counts by the precision of its rarest label's recall; those without all labels, not.
    set_weights = [
        np.bincount(answers.truth.astype(int), minlength=len(LABELS)).min() ** 0.5
        for answers, _ in sets
    ]

    def accuracy(bias: np.ndarray) -> float:
        return 100 * np.mean((ferplus + bias).argmax(1) == truth)

    def likelihood(bias: np.ndarray, sharpness: float) -> float:
        return log_softmax(sharpness * (ferplus + bias), axis=1)[known, truth[known]].mean()

    def usual_score(bias: np.ndarray) -> float:
        recalls = [(answers.recalls(bias), floor) for answers, floor in sets]
        shortfall = sum(max(0, floor - each[0]) for each, floor in recalls)
        shortfall += max(0, FERPLUS_FLOOR - accuracy(bias))
        mean = np.average([each.mean() for each, _ in recalls], weights=set_weights)
        return float(mean - shortfall - STRAY * np.square(bias - bias.mean()).sum())

    def own_score(bias: np.ndarray) -> float:
        # A lower `prior_balance` must never favour a rare label over neutral or happy.
        change = bias - usual
        excess = max(0, change[2:].max() - change[:2].min())
        return accuracy(bias) + LIKELIHOOD_WEIGHT * likelihood(bias, 1.5) - 100 * excess

    usual = search(usual_score, np.zeros(len(LABELS))) + HAND_SET
    balance = Settings().prior_balance
    own = search(own_score, usual + balance * np.log(prior))
    flat = usual - (1 - balance) * np.log(prior)
    # A network that learns from divided labels is less sure than its accuracy allows.
    sharpness = max(
        np.arange(0.5, 4, 0.05).round(2).tolist(),
        key=lambda factor: likelihood(own, factor) + likelihood(usual, factor),
    )
    for (path, _), (answers, _) in zip(args.set, sets, strict=True):
        recalls = answers.recalls(usual)
        print(f"{path}: {recalls.round(1)}, mean {recalls.mean():.1f} of the faces found")
    print(f"FER+ validation: {accuracy(usual):.1f}, and {accuracy(own):.1f} at its own prior")
    biases = [(bias - bias.mean()).round(2).tolist() for bias in (own, usual, flat)]
    calibration = {"prior_balance": [0, balance, 1], "biases": biases, "sharpness": sharpness}
    (args.run / "face.json").write_text(json.dumps(calibration) + "\n")


if __name__ == "__main__":
    main()
