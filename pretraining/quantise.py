"""Write the eight-bit copies of both networks, which onnxruntime runs in half the time."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from fer_ros.faces.network import EIGHT_BIT
from pretraining import corpus
from pretraining.crops import Crops
from pretraining.patches import Patches

BATCHES = 8


class Samples(quantization.CalibrationDataReader):
    def __init__(self, batches: Iterator[np.ndarray]) -> None:
        self._pictures = (picture for batch in batches for picture in batch)

    def get_next(self) -> dict[str, np.ndarray] | None:
        picture = next(self._pictures, None)
        return None if picture is None else {"input": picture.astype(np.float32)[None, None]}


def quantise(path: Path, batches: Iterator[np.ndarray]) -> None:
    # Scales for each channel came with opset 13.
    model = onnx.version_converter.convert_version(onnx.load(path), 13)
    layers = [node.name for node in model.graph.node if node.op_type == "Conv"]
    with tempfile.NamedTemporaryFile(suffix=".onnx") as converted:
        onnx.save(model, converted.name)
        quantization.quantize_static(
            converted.name,
            path.with_suffix(EIGHT_BIT),
            Samples(batches),
            op_types_to_quantize=["Conv", "Add", "Relu", "GlobalAveragePool"],
            # The first layer is quicker as it is, and outputs need finer steps than 256.
            nodes_to_exclude=[layers[0], *(name for name in layers if "head" in name)],
            per_channel=True,
            # With all eight bits, sums overflow on x86 processors without VNNI.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="labels and networks")
    args = parser.parse_args()
    scenes, portraits = corpus.load(args.run, "scenes"), corpus.load(args.run, "portraits")
    patches = Patches(scenes, portraits)
    quantise(args.run / "detector.onnx", (patches.batch(128)[0] for _ in range(BATCHES)))
    crops = Crops(corpus.load(args.run, "faces"), scenes)
    quantise(args.run / "face.onnx", (crops.batch().crop for _ in range(BATCHES)))


if __name__ == "__main__":
    main()
