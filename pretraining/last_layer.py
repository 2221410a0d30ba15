"""Refit the expression's layer of `face.onnx` to well-placed crops of whole faces.

The network learns from blended, blurred and half-hidden crops, on which it must hedge. This fit
counts rare labels and speaking mouths for more, as a robot's use of them does. A second fit, to
people's votes as they come, is written to `calm_layer.npy` for a `prior_balance` of 0.
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
import onnx
import torch
from scipy.special import softmax

from fer_ros.faces.crop_box import cut
from fer_ros.faces.face_network import CROP_SIDE, EXPRESSION, FEATURES, FaceNetwork
from fer_ros.labels import LABELS
from pretraining import corpus, loop
from pretraining.camera import jitter
from pretraining.crops import is_in_mid_word
from pretraining.subjects import Subject, sharpened

# These were chosen on the validation sets.
TEACHER_SHARE, SHARPNESS, RARITY = 0.9, 1.3, 0.7
KIND_WEIGHTS = {
    "ferplus": 1.0, "portraits": 0.6, "by_action_units": 0.3, "rendered": 0.3,
    "talking": 0.8, "talker": 0.6, "elderly": 3.6,
}  # fmt: skip
CALM_WEIGHTS = {"ferplus": 1.0, "portraits": 0.1, "talking": 0.1, "talker": 0.1}
CALM_SHARPNESS = 1.25  # so that one sharpness calibrates both layers
MID_WORD_WEIGHT = 4.0
ELDERLY_NEUTRAL_GAIN = 4.0  # the network takes their resting faces for sad more than its teacher
PENALTY = 1e-3  # on the change of the weights, for standardised features


def weighted_labels(faces: Sequence[Subject], logits: np.ndarray | None) -> np.ndarray:
    """Each row sums to its weight. Faces without the assistant's logits keep their own labels."""
    own = np.array([face.expression for face in faces])
    own /= own.sum(1, keepdims=True) + 1e-9
    if logits is None:
        return own
    voted, taught = logits.astype(float).transpose(1, 0, 2)
    labels = softmax(SHARPNESS * (voted + TEACHER_SHARE * (taught - voted)), axis=1)
    weights = labels @ labels.mean(0) ** -RARITY
    labels *= weights[:, None] / weights.mean()
    mid_word = np.array([is_in_mid_word(face) for face in faces])
    return np.where(mid_word[:, None], MID_WORD_WEIGHT * own, labels)


def calm_labels(faces: Sequence[Subject], logits: np.ndarray | None) -> np.ndarray:
    """People's votes or the recipe; for a face without either, the assistant's guess at votes."""
    own = np.array([face.expression for face in faces])
    if logits is None:
        return own
    return np.where(own.any(1, keepdims=True), sharpened(own), softmax(logits[:, 0], axis=1))


def correction(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What to add to the layer's weights, labels x features, and to its bias."""
    features, logits = torch.tensor(rows[:, FEATURES]), torch.tensor(rows[:, EXPRESSION])
    mean, spread = features.mean(0), features.std(0) + 1e-3
    features, targets = (features - mean) / spread, torch.tensor(labels).float()
    layer = torch.nn.Linear(features.shape[1], len(LABELS))
    torch.nn.init.zeros_(layer.weight)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = loop.cross_entropy(logits + layer(features), targets)
        total += PENALTY * layer.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weights = layer.weight.detach() / spread
    return weights.numpy(), (layer.bias.detach() - weights @ mean).numpy()


def _more_at_rest(face: Subject) -> Subject:
    label = face.taught.copy()
    label[0] *= ELDERLY_NEUTRAL_GAIN
    return face._replace(expression=label**2)


def refit(path: Path, faces: Mapping[str, list[Subject]], logits: Mapping[str, np.ndarray]) -> None:
    network, random, rows, labels, calm = FaceNetwork(path.read_bytes()), Random(0), [], [], []
    faces = {**faces, "elderly": [*map(_more_at_rest, faces["elderly"])]}
    for kind, weight in KIND_WEIGHTS.items():
        group = faces[kind], logits.get(kind)
        for face, label, votes in zip(
            faces[kind], weighted_labels(*group), calm_labels(*group), strict=True
        ):
            if face.landmarks is not None:
                box = jitter(face.crop_box, 0.02, random)
                rows.append(network.run([cut(face.grey, box, CROP_SIDE)])[0])
                labels.append(weight * label)
                calm.append(CALM_WEIGHTS.get(kind, 0.0) * votes)
    weights, bias = correction(np.array(rows), np.array(labels))
    calm_weights, calm_bias = correction(np.array(rows), np.array(calm))
    model, changes = onnx.load(path), {"expression.weight": weights, "expression.bias": bias}
    layer = {}
    for tensor in model.graph.initializer:
        if tensor.name in changes:
            array = onnx.numpy_helper.to_array(tensor) + changes[tensor.name]
            tensor.CopyFrom(onnx.numpy_helper.from_array(array, tensor.name))
            layer[tensor.name] = array
    onnx.save(model, path)
    usual = np.vstack([layer["expression.weight"].T, layer["expression.bias"]])
    calm_layer = usual + np.vstack([(calm_weights - weights).T, calm_bias - bias])
    np.save(path.with_name("calm_layer.npy"), CALM_SHARPNESS * calm_layer - usual)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="labels and networks")
    run = parser.parse_args().run
    refit(run / "face.onnx", corpus.load(run, "faces"), corpus.load(run, "assistant"))


if __name__ == "__main__":
    main()
