"""Fine-tune Intel's five-label model to our seven, and write `teacher.pt` into the run's folder."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fer_ros.faces.crop_box import CropBox, warp
from fer_ros.labels import LABELS
from pretraining import corpus, intel, loop, subjects
from pretraining.camera import jitter
from pretraining.ferplus import read_split
from pretraining.intel import Intel
from pretraining.subjects import Subject

ZOOM, DROP = 0.92, 0.03  # Intel's model reads best in a crop a little tighter and lower than ours
LABELLED, UNLABELLED = 52, 12  # crops in a batch
HOLD = 1.0  # the weight of giving Intel's five logits still, beside that of people's labels
HEAD_SCALE = 0.03  # so that the new layer learns at the rate that suits the others


def teacher_crop(face: Subject, crop_box: CropBox) -> np.ndarray:
    """BGR; grey pictures give three equal channels."""
    centre, axis = crop_box
    framing = CropBox(centre + 1j * DROP * axis, ZOOM * axis)
    picture = face.grey if face.colour is None else face.colour
    crop = warp(picture, framing, 2 * intel.SIDE, cv2.BORDER_REPLICATE)
    crop = cv2.resize(crop, (intel.SIDE, intel.SIDE), interpolation=cv2.INTER_AREA)
    return crop if crop.ndim == 3 else cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR)


def to_input(crops: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(crops)).to(loop.DEVICE).permute(0, 3, 1, 2).float()


class SevenLabels(nn.Module):
    """Intel's network with a second head. Gives seven logits at a flat prior, and Intel's five."""

    def __init__(self, xml: Path) -> None:
        super().__init__()
        self.body = Intel(xml)
        self.head = nn.Sequential(
            nn.BatchNorm1d(intel.FEATURE_COUNT, eps=1e-3, affine=False),
            nn.Dropout(0.3),
            nn.Linear(intel.FEATURE_COUNT, len(LABELS)),
        )
        nn.init.zeros_(self.head[2].weight)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        five, features = self.body(crops)
        return self.head(features).float() * HEAD_SCALE, five, features


def main() -> None:
    parser = loop.arguments(__doc__, steps=3000, rate=6e-3)
    parser.add_argument("--intel", type=Path, required=True, help="its .xml file")
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    parser.add_argument("--muxspace", type=Path, required=True, help="the folder with data/")
    args, random = parser.parse_args(), Random()
    labelled = subjects.voted(corpus.load(args.run, "ferplus"), read_split(args.ferplus, "train"))
    labelled += subjects.listed(corpus.load(args.run, "muxspace"), args.muxspace)
    unlabelled = subjects.all_faces(corpus.load(args.run, "portraits"))
    labels = np.array([face.expression for face in labelled])
    weights = labels @ labels.mean(0) ** -0.7  # rare expressions are drawn more often
    cumulative = list(accumulate(weights.tolist()))
    drawing_bias = torch.tensor(np.log(weights @ labels)).float().to(loop.DEVICE)
    original = Intel(args.intel).to(loop.DEVICE, memory_format=torch.channels_last)

    def view(face: Subject) -> np.ndarray:
        # Colour must say nothing about the label: all of FER+ is grey.
        face = face._replace(colour=None) if random.random() < 0.5 else face
        crop = teacher_crop(face, jitter(face.crop_box, 0.04, random))
        crop = cv2.convertScaleAbs(crop, alpha=random.uniform(0.7, 1.15), beta=random.gauss(0, 8))
        return cv2.flip(crop, 1) if random.random() < 0.5 else crop

    def losses(network: nn.Module) -> Tensor:
        drawn = random.choices(labelled, cum_weights=cumulative, k=LABELLED)
        crops = to_input([view(face) for face in drawn + random.sample(unlabelled, UNLABELLED)])
        with torch.no_grad():
            held = (original(crops)[0] / 2).softmax(1)
        seven, five, _ = network(crops)
        votes = torch.from_numpy(np.array([face.expression for face in drawn])).to(loop.DEVICE)
        drift = 4 * functional.kl_div((five / 2).log_softmax(1), held, reduction="batchmean")
        entropy = functional.cross_entropy(seven[:LABELLED] + drawing_bias, votes)
        return torch.stack([entropy, HOLD * drift])

    for _, result in loop.optimise(
        SevenLabels(args.intel), losses, args.run / "tuning.pt", args, 0
    ):
        torch.save(result.state_dict(), args.run / "teacher.pt")


if __name__ == "__main__":
    main()
