"""Train the face network, and write `face.onnx` and `face.json` into the run's folder."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fer_ros.faces.face_network import CROP_SIDE, EXPRESSION, LANDMARKS
from fer_ros.faces.face_network import FaceNetwork as OnnxFaceNetwork
from fer_ros.labels import LABELS
from training import corpus, loop, subjects
from training.crops import BACKGROUND, DRAWN, MIXED, POSED, Crops
from training.detector import find_mistakes
from training.ferplus import Split, read_split
from training.networks import FaceNetwork, blend, export, start_from
from training.patches import Mistake, is_background

FACES = slice(MIXED, -BACKGROUND)
MINING_ROUNDS = (3, 8, 13, 16)
GHOST_LOGIT = -2.5


def geometry_loss(predicted: Tensor, offsets: Tensor, has_landmarks: Tensor) -> Tensor:
    """Where the teachers gave only a box, the landmarks must still stay centred on it."""
    error = predicted.view(-1, 68, 2) - offsets
    precise, rough = error.norm(dim=2).mean(1), error.mean(1).norm(dim=1)
    return torch.where(has_landmarks, precise, 0.3 * rough + 0.05 * precise).mean()


def find_ghosts(weights: Path, mistakes: list[Mistake]) -> list[Mistake]:
    """The mistakes that fool the face network too, where its own landmarks would settle on them."""
    network, ghosts = OnnxFaceNetwork(weights.read_bytes()), []
    for scene, placement in mistakes:
        for _ in range(3):
            [reading] = network.read(scene.grey, [placement])
            placement = reading.placement
            if reading.face_logit < GHOST_LOGIT or not is_background(scene, placement):
                break
            ghosts.append((scene, placement))
    return ghosts


def validate(weights: Path, valid: Split) -> tuple[float, float]:
    """The accuracy, and the factor that makes the logits' probabilities as sure as they are right.

    A network that learns from divided votes is far less sure than its accuracy allows.
    """
    truth = valid.majority[valid.majority >= 0]
    network = OnnxFaceNetwork(weights.read_bytes())
    rows = np.vstack([network.run([image]) for image in valid.images[valid.majority >= 0]])
    logits, known = torch.from_numpy(rows[:, EXPRESSION]), torch.from_numpy(truth < len(LABELS))
    targets = torch.from_numpy(truth)
    sharpness = min(
        np.arange(0.5, 4, 0.05).round(2).tolist(),
        key=lambda factor: functional.cross_entropy(factor * logits[known], targets[known]).item(),
    )
    return (logits.argmax(1) == targets).float().mean().item(), sharpness


def main() -> None:
    parser = loop.arguments(__doc__, steps=40_000, rate=3e-3)
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    parser.add_argument("--posed", type=int, default=POSED, help="posed faces in each batch")
    args = parser.parse_args()
    scenes = corpus.load(args.run, "scenes")
    portraits = subjects.all_faces(corpus.load(args.run, "portraits"))
    if args.start:
        portraits = subjects.model_labelled(portraits, args.start, args.run / "expressions.npy")
    voted = subjects.voted(corpus.load(args.run, "ferplus"), read_split(args.ferplus, "train"))
    crops = Crops(voted, portraits, subjects.all_faces(scenes), scenes, args.posed)
    network = FaceNetwork()
    if args.start:
        sample = np.concatenate([crops.batch().crops for _ in range(4)])
        start_from(network, args.start, loop.to_tensor(sample))
    # Added during training alone, so that the network's own logits are at FER+'s prior.
    drawing_bias = torch.from_numpy(np.log(crops.drawn_prior / crops.prior)).float().to(loop.DEVICE)

    def losses(network: nn.Module) -> Tensor:
        batch = crops.batch()
        offsets, has_landmarks, expressions = (
            torch.from_numpy(array).to(loop.DEVICE) for array in batch[1:]
        )
        rows = network(loop.to_tensor(batch.crops))
        is_face = torch.arange(len(rows), device=loop.DEVICE) < len(rows) - BACKGROUND
        faceness = functional.binary_cross_entropy_with_logits(
            rows[DRAWN - 8 :, 0], is_face[DRAWN - 8 :].float()
        )
        geometry = geometry_loss(rows[FACES, LANDMARKS], offsets[FACES], has_landmarks[FACES])
        logits = torch.cat([rows[:DRAWN, EXPRESSION] + drawing_bias, rows[DRAWN:, EXPRESSION]])
        expression = functional.cross_entropy(logits, expressions, reduction="sum") / DRAWN
        return torch.stack([0.5 * faceness, 1.3 * geometry, expression])

    valid, weights = read_split(args.ferplus, "valid"), args.run / "face.onnx"
    crops.mistakes = find_mistakes(args.run / "detector.onnx", scenes)
    rounds = loop.optimise(network, losses, args.run / "face.pt", args, 0.08)
    for number, result in rounds:
        export(result, weights, CROP_SIDE, {0: "faces"})
        if args.start:
            blend(weights, args.start, args.keep)
        accuracy, sharpness = validate(weights, valid)
        print(f"FER+ validation accuracy {accuracy:.2%}", flush=True)
        calibration = {"prior": crops.prior.astype(float).round(4).tolist(), "sharpness": sharpness}
        (args.run / "face.json").write_text(json.dumps(calibration) + "\n")
        if number in MINING_ROUNDS or (number > MINING_ROUNDS[0] and not crops.ghosts):
            crops.ghosts += find_ghosts(weights, crops.mistakes)
            print(f"{len(crops.ghosts)} ghosts of {len(crops.mistakes)} mistakes", flush=True)


if __name__ == "__main__":
    main()
