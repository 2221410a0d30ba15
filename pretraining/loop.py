"""The optimisation loop that both networks share: schedule, weight averaging, checkpoints."""

from __future__ import annotations

import argparse
import copy
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# A processor without bfloat16 instructions emulates them, many times slower than float32.
HALF_PRECISION = DEVICE.type == "cuda" or torch.ops.mkldnn._is_mkldnn_bf16_supported()
ROUNDS = 20
WARM_UP = 0.03


def arguments(description: str | None, steps: int, rate: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="labels and checkpoints")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--start", type=Path, help="an exported network to go on from")
    parser.add_argument("--rate", type=float, default=rate, help="the highest learning rate")
    parser.add_argument("--keep", type=float, default=0.0, help="share of --start in the result")
    return parser


class Batches(IterableDataset):
    """An endless stream of what `make` gives, which is a named tuple of arrays."""

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--workers", type=int, default=0, help="processes that make batches")
        parser.add_argument("--batches", type=int, default=1, help="how many make one step")

    def __init__(self, make: Callable[[], Any], args: argparse.Namespace) -> None:
        self._make, self._args = make, args

    def __iter__(self) -> Iterator[Any]:
        while True:
            parts = [self._make() for _ in range(self._args.batches)]
            yield parts[0]._make(map(np.concatenate, zip(*parts, strict=True)))

    def on_device(self) -> Iterator[Any]:
        """As tensors. Each call forks new workers, which see the data as it is then."""
        for batch in DataLoader(self, None, num_workers=self._args.workers):
            yield batch._make(column.to(DEVICE) for column in batch)


def autocast() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HALF_PRECISION)


def to_tensor(pictures: np.ndarray | Tensor) -> Tensor:
    """N x H x W to the networks' input."""
    batch = torch.as_tensor(pictures).to(DEVICE).float()[:, None]
    return batch.contiguous(memory_format=torch.channels_last)


def known_mean(errors: Tensor, targets: Tensor) -> Tensor:
    """Over the targets that are not NaN."""
    known = targets.isfinite()
    return (errors * known).sum() / known.sum().clamp(min=1)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Each row of `labels` sums to its weight."""
    return -(logits.log_softmax(1) * labels).sum() / labels.sum()


def optimise(
    network: nn.Module,
    losses: Callable[[nn.Module], Tensor],
    checkpoint: Path | None,
    args: argparse.Namespace,
    weight_decay: float,
) -> Iterator[tuple[int, nn.Module]]:
    """Minimise the sum of `losses`, yielding the round's number and a copy of the averaged network.

    A run that was stopped resumes from its checkpoint.
    """
    cv2.setNumThreads(1)
    torch.backends.cudnn.benchmark = True
    steps = args.steps
    network.to(DEVICE, memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": weight_decay},
        {"params": [p for p in network.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=DEVICE.type == "cuda")
    parts = {"network": network, "average": average, "optimiser": optimiser}
    done = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE)
        done = saved["round"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        yield done, copy.deepcopy(average.module).eval()
    for number in range(done + 1, ROUNDS + 1):
        started, history = time.monotonic(), []
        for step in range(steps * (number - 1) // ROUNDS, steps * number // ROUNDS):
            progress = (step + 1) / steps
            for group in optimiser.param_groups:
                group["lr"] = args.rate * min(progress / WARM_UP, 1 - progress)
            with autocast():
                terms = losses(network)
            optimiser.zero_grad()
            terms.sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            if step % math.ceil(steps / 1000) == 0:  # the average spans a twentieth of the run
                average.update_parameters(network)
            history.append(terms.detach())
        if checkpoint:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"round": number, **state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        means = torch.stack(history).mean(0).cpu().numpy().round(4)
        print(f"round {number}/{ROUNDS}: {means} in {time.monotonic() - started:.0f} s", flush=True)
        yield number, copy.deepcopy(average.module).eval()
