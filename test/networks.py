"""A tiny ONNX classifier of colour, which no grey picture can pass."""

import numpy as np
import pytest
from scenes import SMILING

# Skin is warm. With red and blue exchanged it is cold, and in grey it is plain.
WARM, COLD = SMILING, np.ascontiguousarray(SMILING[..., ::-1])
LABELS = "warm", "cold", "plain"
WEIGHTS = np.array([[60, -60, 0], [0, 0, 0], [-60, 60, 0]], np.float32)  # of R, G and B
BIAS = np.array([0, 0, 2], np.float32)
DESCRIPTION = "--labels", *LABELS, "--colours", "rgb", "--pixel-range", "1"


def write_network(path, shape=(1, 3, 32, 32), softmax=False, second_output=False, external=False):
    """It reads the mean of each channel of an RGB picture from 0 to 1."""
    onnx = pytest.importorskip("onnx")
    from onnx import helper, numpy_helper

    def tensor(name, dimensions):
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, dimensions)

    channels_last = shape[-1] == 3
    nodes = [
        helper.make_node("Transpose", ["face"], ["planes"], perm=[0, 3, 1, 2])
        if channels_last
        else helper.make_node("Relu", ["face"], ["planes"]),
        helper.make_node("GlobalAveragePool", ["planes"], ["means"]),
        helper.make_node("Flatten", ["means"], ["row"]),
        helper.make_node("Gemm", ["row", "weights", "bias"], ["logits"], transB=1),
        helper.make_node("Softmax", ["logits"], ["chances"], axis=1),
    ]
    outputs = [tensor("chances" if softmax else "logits", [1, 3])]
    if second_output:
        outputs.insert(0, tensor("row", [1, 3]))
    weights = WEIGHTS[:1].T if shape[1] == 1 else WEIGHTS.T
    constants = [numpy_helper.from_array(weights, "weights"), numpy_helper.from_array(BIAS, "bias")]
    graph = helper.make_graph(
        nodes if softmax else nodes[:-1], "colours", [tensor("face", shape)], outputs, constants
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)
    onnx.save(model, path, save_as_external_data=external, size_threshold=0)
    return path


def write_model(path):
    """The network's model file, made without onnxruntime."""
    from fer_ros.methods import imported, model_file

    onnx = write_network(path.with_suffix(".onnx")).read_bytes()
    picture = 32, 32, 3, False, "float32", "rgb", 1, [0], [1], "box", 0
    description = imported.Description("face", "logits", *picture, [0, 1, 2], False, 1)
    path.write_bytes(model_file.encode(imported.as_model(onnx, LABELS, description)))
    return path
