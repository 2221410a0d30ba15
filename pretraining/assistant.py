"""Fine-tune DINOv2 on the face network's crops, and write `assistant.pt` into the run's folder.

It stands between the labels and the face network. It is too large for a robot, but it generalises
from the same labels far better, and it can label any crop as that is made. It needs a GPU.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fer_ros.faces.crop_box import cut
from fer_ros.faces.face_network import CROP_SIDE, standardise
from fer_ros.labels import LABELS
from pretraining import corpus, loop
from pretraining.crops import Crops
from pretraining.subjects import TEACHER_FEATURES, Subject

BODY = "facebook/dinov2-base"
LABELLED = ("ferplus", "portraits", "by_action_units", "rendered")  # kept in assistant.pickle
SIDE = 112  # 8 x 8 patches
CONTRAST = 0.8  # of a standardised crop, to that of the pictures which the body knows
HEAD_SCALE = 8.0  # so that the new layer learns at the rate that suits the others


class Assistant(nn.Module):
    """Standardised crops to the logits of people's votes and of the teacher, and its features."""

    def __init__(self, body: str = BODY) -> None:
        from transformers import AutoModel

        super().__init__()
        self.body = AutoModel.from_pretrained(body, drop_path_rate=0.1)
        self._sizes = [len(LABELS), len(LABELS), TEACHER_FEATURES]
        self.head = nn.Linear(2 * self.body.config.hidden_size, sum(self._sizes))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, crops: Tensor) -> list[Tensor]:
        pictures = functional.interpolate(CONTRAST * crops, SIDE, mode="bicubic")
        tokens = self.body(pictures.expand(-1, 3, -1, -1)).last_hidden_state
        pooled = torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)
        return (HEAD_SCALE * self.head(pooled).float()).split(self._sizes, 1)


def load(path: Path, body: str) -> Assistant:
    assistant = Assistant(body)
    assistant.load_state_dict(torch.load(path, "cpu"))
    return assistant.to(loop.DEVICE, torch.bfloat16).eval().requires_grad_(False)


def label(assistant: Assistant, faces: Sequence[Subject]) -> np.ndarray:
    """Faces x 2 x labels: both kinds of logits, for each face's aligned crop."""
    crops = np.array([standardise(cut(face.grey, face.crop_box, CROP_SIDE)) for face in faces])
    with loop.autocast():
        parts = [torch.stack(assistant(part)[:2], 1) for part in loop.to_tensor(crops).split(1024)]
    return torch.cat(parts).cpu().numpy()


def main() -> None:
    parser = loop.arguments(__doc__, steps=2400, rate=2.5e-5)
    parser.add_argument("--body", default=BODY, help="its name on Hugging Face, or a folder")
    loop.Batches.add_arguments(parser)
    args = parser.parse_args()
    faces = corpus.load(args.run, "faces")
    crops = Crops(faces, corpus.load(args.run, "scenes"))
    batches = loop.Batches(crops.expressive_batch, args).on_device()

    def losses(assistant: nn.Module) -> Tensor:
        batch = next(batches)
        voted, taught, features = assistant(loop.to_tensor(batch.crop))
        return torch.stack(
            [
                loop.cross_entropy(voted, batch.voted),
                loop.cross_entropy(taught, batch.taught),
                loop.known_mean((features - batch.features.nan_to_num()).square(), batch.features),
            ]
        )

    # It trains in a few minutes, and a checkpoint would take a gigabyte.
    for number, result in loop.optimise(Assistant(args.body), losses, None, args, 0.05):
        if number == loop.ROUNDS:
            torch.save(result.state_dict(), args.run / "assistant.pt")
    assistant = load(args.run / "assistant.pt", args.body)
    corpus.save({kind: label(assistant, faces[kind]) for kind in LABELLED}, args.run, "assistant")


if __name__ == "__main__":
    main()
