"""The graphs that synthesis runs with Torch must give what ONNX Runtime does."""

import numpy as np
import onnxruntime
import pytest

pytest.importorskip("torch")

import onnx
from onnx import TensorProto, helper, numpy_helper

from recipes.onnx_in_torch import Session

RNG = np.random.default_rng(0)
CONVOLUTION = {"dilations": [1], "group": 1, "pads": [1, 1], "strides": [2]}


def weights(*shape):
    return RNG.normal(size=shape).astype(np.float32)


@pytest.mark.parametrize(
    ("operator", "constants", "attributes"),
    [
        ("Conv", [weights(3, 4, 3), weights(3)], CONVOLUTION | {"dilations": [2]}),
        ("ConvTranspose", [weights(4, 2, 3)], CONVOLUTION | {"output_padding": [1]}),
        (
            "LSTM",
            [weights(2, 20, 9), weights(2, 20, 5), weights(2, 40)],
            {"direction": "bidirectional", "hidden_size": 5},
        ),
        ("Slice", [[-2], [-100], [2], [-3]], {}),
        ("Slice", [[1, 2], [3, 8], [1, -1]], {}),
        ("Reshape", [[0, -1]], {"allowzero": 0}),
        ("Gather", [[3, 0]], {"axis": 1}),
        ("Pad", [[0, 0, 2, 0, 0, 1]], {"mode": "reflect"}),
    ],
)
def test_an_operator_agrees_with_onnx_runtime(operator, constants, attributes, tmp_path):
    stored = [numpy_helper.from_array(np.array(one), f"c{n}") for n, one in enumerate(constants)]
    node = helper.make_node(operator, ["x", *(one.name for one in stored)], ["y"], **attributes)
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in "xy")
    graph, opsets = helper.make_graph([node], "g", [x], [y], stored), [helper.make_opsetid("", 20)]
    path = str(tmp_path / "graph.onnx")
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    inputs = {"x": weights(2, 4, 9)}
    (expected,) = onnxruntime.InferenceSession(path).run(None, inputs)
    np.testing.assert_allclose(Session(path, "cpu").run(None, inputs)[0], expected, atol=1e-4)
