"""Intel's `emotions-recognition-retail-0003` as a PyTorch module, so that it can be fine-tuned."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import openvino
import torch
from torch import Tensor, nn
from torch.nn import functional

SIDE = 64  # it takes BGR crops of this side, with levels from 0 to 255
LABEL_COUNT = 5  # its outputs are the first five of LABELS, but for the order of these two:
ORDER = [0, 1, 2, 4, 3]
FEATURE_COUNT = 256 * 2 * 2 + 256


class Weight(nn.Module):
    """Learns in units of its own size: there is no normalisation to even out the layers."""

    def __init__(self, array: np.ndarray) -> None:
        super().__init__()
        self.unit = max(float(np.sqrt(np.square(array).mean())), 0.003)
        self.value = nn.Parameter(torch.tensor(array) / self.unit)

    def forward(self) -> Tensor:
        return self.value * self.unit


class Intel(nn.Module):
    """Runs the file's graph in floating point. Gives the five logits, and its last features."""

    def __init__(self, xml: Path) -> None:
        super().__init__()
        model = openvino.Core().read_model(xml)
        self.weights = nn.ModuleDict()
        self._steps = []
        # Each picture-dependent operation, under the name of the one whose value it stands for.
        flowing = {model.input().get_node().get_friendly_name(): "input"}
        for node in model.get_ordered_ops():
            name, kind = node.get_friendly_name(), node.get_type_name()
            sources = [flowing.get(v.get_node().get_friendly_name()) for v in node.input_values()]
            if not any(sources) or kind in ("Softmax", "Result"):
                continue
            if kind in ("FakeQuantize", "Convert"):
                flowing[name] = str(sources[0])
                continue
            flowing[name] = name
            if sources[-1] is None:
                self.weights[name] = Weight(_evaluate(node.input_value(1)).astype(np.float32))
            self._steps.append((name, kind, [s for s in sources if s], node.get_attributes()))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        values = {"input": crops}
        for name, kind, sources, attributes in self._steps:
            inputs = [values[source] for source in sources]
            if name in self.weights:
                inputs.append(self.weights[name]())
            values[name] = _apply(kind, inputs, attributes)
        logits = values[self._steps[-1][0]].flatten(1)[:, ORDER]
        features = torch.cat([values["ReLU9"].flatten(1), values["ReLU7"].mean((2, 3))], 1)
        return logits.float(), features.float()


def _evaluate(constant: openvino.Output) -> np.ndarray:
    """Weights are stored in eight bits, behind a few operations that widen them."""
    model = openvino.Model([constant], [])
    return openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})({})[0]


def _apply(kind: str, inputs: list[Tensor], attributes: dict[str, list[int]]) -> Tensor:
    if kind == "Convolution":
        stride, padding = attributes["strides"], attributes["pads_begin"]
        return functional.conv2d(inputs[0], inputs[1], None, stride, padding)
    if kind == "MaxPool":
        kernel, stride = attributes["kernel"], attributes["strides"]
        return functional.max_pool2d(inputs[0], kernel, stride, ceil_mode=True)
    if kind == "Relu":
        return inputs[0].relu()
    return {"Add": torch.add, "Multiply": torch.mul}[kind](inputs[0], inputs[1].to(inputs[0].dtype))
