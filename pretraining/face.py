"""Train the face network, and write `face.onnx` into the run's folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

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
from pretraining import assistant, corpus, loop
from pretraining.crops import Crops
from pretraining.detector import find_mistakes
from pretraining.networks import FaceNetwork, export, start_from
from pretraining.patches import Mistake, is_background
from pretraining.subjects import TEACHER_FEATURES, TEACHER_SHARE, mixed

MINING_ROUNDS = (5, 10, 15)
GHOST_LOGIT = -2.5
BLENDS, BLENDS_WITH_ASSISTANT = 0.04, 0.3  # double exposures, for each crop of a batch
SHARPNESS = 1.2  # of the assistant's labels; firm ones teach better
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


class Targets(NamedTuple):
    """For a batch's crops, and then for blends of them."""

    crops: Tensor
    expression: Tensor  # each row sums to its weight
    features: Tensor


def targets_for(batch: Any, assistant: nn.Module | None) -> Targets:
    """Without an assistant, a blend's label is the blend of its faces' labels."""
    weight = batch.taught.sum(1, keepdim=True)
    labels = mixed(batch.voted, batch.taught)
    count = round((BLENDS_WITH_ASSISTANT if assistant else BLENDS) * len(labels))
    one, other = torch.multinomial(weight[:, 0], 2 * count, replacement=True).view(2, -1)
    share = torch.rand(count, 1, device=loop.DEVICE)
    blends = torch.lerp(batch.crop[one], batch.crop[other], share[..., None])
    crops = loop.to_tensor(torch.cat([batch.crop, blends / blends.std((1, 2), keepdim=True)]))
    labels = torch.cat([labels, torch.lerp(labels[one], labels[other], share)])
    features = torch.cat([batch.features, torch.nan * batch.features[one]])
    if assistant:
        weight = labels.sum(1, keepdim=True)
        voted, taught, features = assistant(crops)
        # Talkers, whose two labels are one, keep it: the assistant hedges on them.
        spoken = functional.pad((batch.voted == batch.taught).all(1), (0, count))[:, None]
        labels = labels.where(
            spoken, weight * (SHARPNESS * torch.lerp(voted, taught, TEACHER_SHARE)).softmax(1)
        )
        features = features.where(weight > 0, torch.nan)
    return Targets(crops, labels, features)


def loss_terms(rows: Tensor, batch: Any, action_spreads: Tensor) -> dict[str, Tensor]:
    """All but those of the expression. `batch` is a Row of tensors."""
    _, is_face, face_weight, offsets, has_landmarks, _, _, actions, covered, _ = batch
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
        "actions": loop.known_mean(
            functional.huber_loss(misread, 0 * misread.detach(), "none") * 2, actions
        ),
        "covered": loop.known_mean(
            entropy(rows[:, COVERED], covered.nan_to_num(), reduction="none"), covered
        ),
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
    parser = loop.arguments(__doc__, steps=40_000, rate=1.5e-3)
    parser.add_argument("--assistant", type=Path, help="assistant.pt, to label the crops")
    parser.add_argument("--body", default=assistant.BODY, help="what it was trained from")
    loop.Batches.add_arguments(parser)
    args = parser.parse_args()
    labeller = assistant.load(args.assistant, args.body) if args.assistant else None
    scenes, faces = corpus.load(args.run, "scenes"), corpus.load(args.run, "faces")
    crops, student = Crops(faces, scenes), Student()
    if args.start:
        sample = np.concatenate([crops.batch().crop for _ in range(4)])
        start_from(student.network, args.start, loop.to_tensor(sample))
    actions = [face.actions for face in faces["ferplus"] if face.actions is not None]
    action_spreads = torch.from_numpy(np.std(actions, axis=0)).to(loop.DEVICE)

    def losses(student: nn.Module) -> Tensor:
        batch = next(batches)
        inputs, expression, features = targets_for(batch, labeller)
        rows, mimicked = student(inputs)
        terms = loss_terms(rows[: len(batch.crop)], batch, action_spreads)
        terms["expression"] = loop.cross_entropy(rows[:, EXPRESSION], expression)
        terms["features"] = loop.known_mean((mimicked - features.nan_to_num()).square(), features)
        return torch.stack([weight * terms[name] for name, weight in WEIGHTS.items()])

    weights = args.run / "face.onnx"
    crops.mistakes = find_mistakes(args.run / "detector.onnx", scenes)
    if args.start:
        crops.ghosts = find_ghosts(args.start, crops.mistakes)
    batches = loop.Batches(crops.batch, args).on_device()
    print("losses:", *WEIGHTS)
    for number, result in loop.optimise(student, losses, args.run / "face.pt", args, 0.08):
        export(result.get_submodule("network"), weights, CROP_SIDE, {0: "faces"})
        if number in MINING_ROUNDS or (number > MINING_ROUNDS[0] and not crops.ghosts):
            crops.ghosts += find_ghosts(weights, crops.mistakes)
            print(f"{len(crops.ghosts)} ghosts of {len(crops.mistakes)} mistakes", flush=True)
            batches = loop.Batches(crops.batch, args).on_device()


if __name__ == "__main__":
    main()
