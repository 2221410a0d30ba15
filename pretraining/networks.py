"""The two networks, of operators that every supported OpenCV reads."""

from __future__ import annotations

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from fer_ros.faces.face_network import FEATURE_COUNT
from fer_ros.labels import ACTIONS, LABELS

SETTLED_WEIGHT = 0.04  # a normalised filter's scale sets its learning rate; this is a trained one's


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
    """A standardised 48 x 48 crop to a row, which `fer_ros.faces.face_network` takes apart."""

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
        self.actions = nn.Sequential(
            nn.Linear(128 + FEATURE_COUNT, 96), nn.ReLU(), nn.Linear(96, len(ACTIONS) + 1)
        )  # and whether the mouth is covered
        nn.init.constant_(self.actions[2].bias, -2.0)

    def forward(self, crops: Tensor) -> Tensor:
        features = self.body(crops)
        geometry, appearance = self.geometry(features), self.appearance(features)
        # bfloat16 is too coarse for a landmark.
        with torch.autocast(crops.device.type, enabled=False):
            geometry, appearance = geometry.float(), appearance.float()
            parts = self.face(geometry), self.landmarks(geometry), self.expression(appearance)
            actions = self.actions(torch.cat([geometry, appearance], 1))
            return torch.cat([*parts, actions, appearance], 1)


def start_from(network: nn.Module, path: Path, sample: Tensor) -> None:
    """Give the network an exported file's weights, unfolding its normalisation on the sample.

    Layers after the file's last one stay as they are.
    """
    graph = onnx.load(path).graph
    arrays = {
        each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer
    }
    nodes = (node for node in graph.node if node.op_type in ("Conv", "Gemm"))
    folded: list[Tensor] = []

    def fill(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        if isinstance(layer, nn.BatchNorm2d):
            scale, bias = folded
            variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
            layer.running_mean, layer.running_var = mean, variance
            layer.weight.data = scale * (variance + layer.eps).sqrt()
            layer.bias.data = bias + scale * mean
        elif isinstance(layer, nn.Conv2d | nn.Linear) and (node := next(nodes, None)):
            weight, bias = (arrays[name] for name in node.input[1:])
            if layer.bias is None:
                scale = weight.square().mean((1, 2, 3), keepdim=True).sqrt() / SETTLED_WEIGHT + 1e-9
                layer.weight.data, folded[:] = weight / scale, (scale.flatten(), bias)
            else:
                layer.weight.data, layer.bias.data = weight, bias

    hooks = [layer.register_forward_pre_hook(fill) for layer in network.modules()]
    with torch.no_grad():
        network.eval()(sample.cpu())
    for hook in hooks:
        hook.remove()
    network.train()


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


def blend(path: Path, other: Path, share: float) -> None:
    """Move an exported network's weights `share` of the way to those it started from."""
    model = onnx.load(path)
    for ours, theirs in zip(
        model.graph.initializer, onnx.load(other).graph.initializer, strict=True
    ):
        new, old = map(onnx.numpy_helper.to_array, (ours, theirs))
        ours.CopyFrom(onnx.numpy_helper.from_array(new + share * (old - new), ours.name))
    onnx.save(model, path)
