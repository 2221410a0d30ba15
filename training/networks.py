"""The two networks, of operators that every supported OpenCV reads."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn

from fer_ros.faces.face_network import FEATURE_COUNT
from fer_ros.labels import LABELS


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            convolution(channels, channels), convolution(channels, channels)
        )
        self.branch[1].pop(2)
        nn.init.constant_(self.branch[1][1].weight, 0.3)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.branch(features))


class DetectorNetwork(nn.Module):
    """Grey levels to one cell for each 8 x 8 pixels: logit, x and y offsets, log size."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 16, 2),
            convolution(16, 16, 2),
            convolution(16, 16),
            convolution(16, 32, 2),
            Residual(32),
            Residual(32),
        )
        self.head = nn.Conv2d(32, 4, 1)
        self.head.bias.data[0] = -4.0

    def forward(self, grey: Tensor) -> Tensor:
        features = self.body(grey)
        with torch.autocast(grey.device.type, enabled=False):
            return self.head(features.float())


class FaceNetwork(nn.Module):
    """A standardised 48 x 48 crop to a row: face logit, offsets, expression logits, features."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 32, 2),
            convolution(32, 32),
            convolution(32, 64, 2),
            Residual(64),
            convolution(64, 128, 2),
            Residual(128),
        )
        # Landmarks need to know where a feature is; the expression only that it is there.
        self.geometry = nn.Sequential(
            nn.Conv2d(128, 24, 1, bias=False), nn.BatchNorm2d(24), nn.ReLU(), nn.Flatten(),
            nn.Linear(24 * 6 * 6, 128), nn.ReLU(),
        )  # fmt: skip
        self.appearance = nn.Sequential(
            nn.Conv2d(128, FEATURE_COUNT, 1, bias=False), nn.BatchNorm2d(FEATURE_COUNT), nn.ReLU(),
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.15),
        )  # fmt: skip
        self.face = nn.Linear(128, 1)
        self.landmarks = nn.Linear(128, 68 * 2)
        self.expression = nn.Linear(FEATURE_COUNT, len(LABELS))

    def forward(self, crops: Tensor) -> Tensor:
        features = self.body(crops)
        geometry, appearance = self.geometry(features), self.appearance(features)
        # bfloat16 is too coarse for a landmark.
        with torch.autocast(crops.device.type, enabled=False):
            geometry, appearance = geometry.float(), appearance.float()
            parts = self.face(geometry), self.landmarks(geometry), self.expression(appearance)
            return torch.cat([*parts, appearance], 1)


def export(network: nn.Module, path: Path, side: int, free_axes: dict[int, str]) -> None:
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(1, 1, side, side),),
        path,
        input_names=["input"],
        output_names=["output"],
        dynamic_axes={"input": free_axes},
        opset_version=11,
        dynamo=False,
    )
