"""An ONNX network, on onnxruntime where it is installed and on `cv2.dnn` elsewhere."""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path

import cv2
import numpy as np

from fer_ros.installing import pip_command

WEIGHTS = Path(__file__).parent.parent / "weights"
EIGHT_BIT = ".int8.onnx"


def resolve_runtime(runtime: str) -> str:
    """`onnxruntime` or `opencv`, for a value of the `runtime` setting."""
    installed = importlib.util.find_spec("onnxruntime") is not None
    if runtime == "onnxruntime" and not installed:
        command = pip_command("onnxruntime")
        raise ValueError(f"runtime is 'onnxruntime', but it is not installed: {command}")
    return "onnxruntime" if installed and runtime != "opencv" else "opencv"


def embedded(name: str, runtime: str) -> bytes:
    """One of our networks: in eight bits for onnxruntime, in floats for `cv2.dnn`."""
    suffix = EIGHT_BIT if resolve_runtime(runtime) == "onnxruntime" else ".onnx"
    return (WEIGHTS / f"{name}{suffix}").read_bytes()


class Network:
    """One float32 N x 1 x H x W input and one output, on one thread."""

    def __init__(self, onnx: bytes, runtime: str = "auto") -> None:
        self._session = None
        if resolve_runtime(runtime) == "opencv":
            self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx, np.uint8))
            return
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # A plan is kept for each input shape ever seen, and photos come in endless shapes.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])

    def run(self, batch: np.ndarray) -> np.ndarray:
        if self._session is not None:
            return self._session.run(["output"], {"input": batch})[0]
        # cv2.dnn plans anew whenever the shape changes, so it is always given one picture.
        outputs = []
        for picture in batch:
            self._net.setInput(picture[None])
            outputs.append(self._net.forward())
        return np.concatenate(outputs)
