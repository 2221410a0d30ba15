"""Train the detector, and write `detector.onnx` into the run's folder."""

from __future__ import annotations

import random
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from fer_ros.faces.detector import Detector, Window
from pretraining import corpus, loop
from pretraining.corpus import Picture
from pretraining.networks import DetectorNetwork, blend, export, start_from
from pretraining.patches import IGNORED, SIDE, Mistake, Patches, is_background

BATCH = 96
MINING_ROUNDS = (4, 9, 14)


def find_mistakes(weights: Path, scenes: list[Picture]) -> list[Mistake]:
    """The detector's proposals that lie on none of the teacher's boxes."""
    detector = Detector(weights.read_bytes())
    return [
        (scene, proposal.crop_box)
        for scene in scenes
        for proposal in detector.propose(scene.grey, [Window(random.uniform(16, 28))])
        if is_background(scene, proposal.crop_box)
    ]


def cell_losses(cells: Tensor, target: Tensor) -> Tensor:
    face, counted = target[:, 0] == 1, target[:, 0] != IGNORED
    entropy = functional.binary_cross_entropy_with_logits(
        cells[:, 0], face.float(), reduction="none"
    )
    focal = (entropy * (1 - torch.exp(-entropy)))[counted].sum() / face.sum()
    error = (cells[:, 1:] - target[:, 1:]).abs().permute(0, 2, 3, 1)[face].mean(0)
    return torch.stack([focal, 0.25 * error[:2].sum() + error[2]])


def main() -> None:
    args = loop.arguments(__doc__, steps=32_000, rate=6e-3).parse_args()
    scenes = corpus.load(args.run, "scenes")
    portraits = corpus.load(args.run, "portraits") + corpus.load(args.run, "muxspace")
    patches = Patches(scenes, [replace(picture, colour=None) for picture in portraits])
    del portraits
    weights = args.run / "detector.onnx"

    def losses(network: nn.Module) -> Tensor:
        pictures, target = patches.batch(BATCH)
        cells = network(loop.to_tensor(pictures))
        return cell_losses(cells, torch.from_numpy(target).to(loop.DEVICE))

    network = DetectorNetwork()
    if args.start:
        patches.mistakes = find_mistakes(args.start, scenes)
        start_from(network, args.start, loop.to_tensor(patches.batch(4 * BATCH)[0]))
    rounds = loop.optimise(network, losses, args.run / "detector.pt", args, 0.02)
    for number, result in rounds:
        export(result, weights, SIDE, {2: "height", 3: "width"})
        if args.start:
            blend(weights, args.start, args.keep)
        if number in MINING_ROUNDS or (number > MINING_ROUNDS[0] and not patches.mistakes):
            patches.mistakes += find_mistakes(weights, random.sample(scenes, len(scenes) // 2))
            print(f"{len(patches.mistakes)} hard negatives", flush=True)


if __name__ == "__main__":
    main()
