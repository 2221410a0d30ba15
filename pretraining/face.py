"""Train the face network, and write `face.onnx` into the run's folder."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fer_ros.faces.face_network import (
    ACTION_LOGITS,
    COVERED,
    CROP_SIDE,
    EXPRESSION,
    FEATURE_COUNT,
    FEATURES,
    LANDMARKS,
)
from fer_ros.faces.face_network import FaceNetwork as OnnxFaceNetwork
from pretraining import corpus, loop
from pretraining.crops import Crops, Row
from pretraining.detector import find_mistakes
from pretraining.networks import FaceNetwork, export, start_from
from pretraining.patches import Mistake, is_background
from pretraining.subjects import TEACHER_FEATURES

MINING_ROUNDS = (3, 8, 13, 16)
GHOST_LOGIT = -2.5
WEIGHTS = {
    "face": 0.7, "landmarks": 1.6, "lips": 0.5, "expression": 2.0, "actions": 0.8, "covered": 0.5,
    "features": 2.0,
}  # fmt: skip


class Student(nn.Module):
    """The network, and a layer that guesses the teacher's features from its own while it learns."""

    def __init__(self) -> None:
        super().__init__()
        self.network = FaceNetwork()
        self.mimic = nn.Linear(FEATURE_COUNT, TEACHER_FEATURES)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        rows = self.network(crops)
        return rows, self.mimic(rows[:, FEATURES]).float()


def _known_mean(errors: Tensor, targets: Tensor) -> Tensor:
    known = targets.isfinite()
    return (errors * known).sum() / known.sum().clamp(min=1)


def loss_terms(
    rows: Tensor, mimicked: Tensor, batch: Row, action_spreads: Tensor
) -> dict[str, Tensor]:
    is_face, face_weight, offsets, has_landmarks, expression, actions, covered, features = (
        torch.from_numpy(np.asarray(column)).to(loop.DEVICE) for column in batch[1:]
    )
    entropy = functional.binary_cross_entropy_with_logits
    placed = (is_face > 0) & offsets[:, 0, 0].isfinite()
    error, meshed = (
        (rows[:, LANDMARKS].view(-1, 68, 2) - offsets)[placed],
        has_landmarks[placed] > 0,
    )
    # Where the teachers gave only a box, the landmarks must still stay centred on it.
    precise, rough = error.norm(dim=2).mean(1), error.mean(1).norm(dim=1)
    # Speech is heard in the gap between the lips, which is small beside the landmarks' errors.
    seen_lips = error[meshed & actions[placed, 0].isfinite()]
    misread = (rows[:, ACTION_LOGITS].sigmoid() - actions.nan_to_num()) / action_spreads
    return {
        "face": entropy(rows[:, 0], is_face, face_weight, reduction="sum") / face_weight.sum(),
        "landmarks": torch.where(meshed, precise, 0.3 * rough + 0.05 * precise).mean(),
        "lips": (seen_lips[:, 65:68, 1] - seen_lips[:, [63, 62, 61], 1]).abs().mean(),
        "expression": -(rows[:, EXPRESSION].log_softmax(1) * expression).sum() / expression.sum(),
        "actions": _known_mean(
            functional.huber_loss(misread, 0 * misread.detach(), "none") * 2, actions
        ),
        "covered": _known_mean(
            entropy(rows[:, COVERED], covered.nan_to_num(), reduction="none"), covered
        ),
        "features": _known_mean((mimicked - features.nan_to_num()).square(), features),
    }


def find_ghosts(weights: Path, mistakes: list[Mistake]) -> list[Mistake]:
    """The mistakes that fool the face network too, where its own landmarks would settle on them."""
    network, ghosts = OnnxFaceNetwork(weights.read_bytes()), []
    for scene, crop_box in mistakes:
        for _ in range(3):
            [fit] = network.read(scene.grey, [crop_box])
            crop_box = fit.crop_box
            if fit.face_logit < GHOST_LOGIT or not is_background(scene, crop_box):
                break
            ghosts.append((scene, crop_box))
    return ghosts


def main() -> None:
    args = loop.arguments(__doc__, steps=40_000, rate=1.5e-3).parse_args()
    scenes, faces = corpus.load(args.run, "scenes"), corpus.load(args.run, "faces")
    crops, student = Crops(faces, scenes), Student()
    if args.start:
        sample = np.concatenate([crops.batch().crop for _ in range(4)])
        start_from(student.network, args.start, loop.to_tensor(sample))
    actions = [face.actions for face in faces["ferplus"] if face.actions is not None]
    action_spreads = torch.from_numpy(np.std(actions, axis=0)).to(loop.DEVICE)

    def losses(student: nn.Module) -> Tensor:
        batch = crops.batch()
        rows, mimicked = student(loop.to_tensor(batch.crop))
        terms = loss_terms(rows, mimicked, batch, action_spreads)
        return torch.stack([weight * terms[name] for name, weight in WEIGHTS.items()])

    weights = args.run / "face.onnx"
    crops.mistakes = find_mistakes(args.run / "detector.onnx", scenes)
    print("losses:", *WEIGHTS)
    for number, result in loop.optimise(student, losses, args.run / "face.pt", args, 0.08):
        export(result.get_submodule("network"), weights, CROP_SIDE, {0: "faces"})
        if number in MINING_ROUNDS or (number > MINING_ROUNDS[0] and not crops.ghosts):
            crops.ghosts += find_ghosts(weights, crops.mistakes)
            print(f"{len(crops.ghosts)} ghosts of {len(crops.mistakes)} mistakes", flush=True)


if __name__ == "__main__":
    main()
