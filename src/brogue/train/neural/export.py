"""Turn the encoder into an int8 ONNX graph, and back.

The frames of one run attend to each other and to what the run before remembered, so the one graph
hears a chunk or a whole turn.
"""

from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import CHUNK, PAST_CHUNKS, Network
from brogue.train.neural.encoder import FINE_LAYERS, HEAD_WIDTH, Encoder

# Without VNNI, x86 adds two byte products in 16 bits. Weights within this cannot overflow that.
WEIGHT_RANGE = 64
MICROSOFT = "com.microsoft"


def export(encoder: Encoder, columns: list[int], blank_penalty: float = 0.0) -> Network:
    """Tied state i gets the encoder's output number `columns[i]`. The last output is the blank."""
    weights = {name: weight.numpy() for name, weight in encoder.state_dict().items()}
    graph = _Graph(weights)
    hidden = graph.op("Gelu", graph.linear(graph.triples("features", 1), "first"))
    hidden = graph.op("Gelu", graph.int8_linear(graph.triples(hidden, 2), "second"))
    hidden = graph.op("Add", hidden, graph.time_signal(encoder.frequencies().numpy()))
    for number in range(len(encoder.layers)):
        if number == FINE_LAYERS:
            pairs = graph.op("Reshape", hidden, [-1, 2, graph.width])
            hidden = graph.op("ReduceMean", pairs, [1], keepdims=0)
        hidden = graph.layer(
            hidden, f"layers.{number}", CHUNK // (2 if number < FINE_LAYERS else 4)
        )
    scores = graph.op("LogSoftmax", graph.linear(graph.norm(hidden, "norm"), "output"))
    penalties = np.zeros_like(weights["output.bias"])
    penalties[-1] = blank_penalty
    scores = graph.op("Sub", scores, penalties)
    serialized = graph.finish(graph.op("Gather", scores, columns, axis=1)).SerializeToString()
    parameters = sum(weight.size for weight in weights.values())
    return Network(np.frombuffer(serialized, np.uint8), len(columns), parameters)


def restore(network: Network) -> Encoder:
    """The encoder that a network was made from, but for the rounding of its weights."""
    initializers = onnx.load_from_string(network.onnx.tobytes()).graph.initializer
    stored = {one.name: torch.tensor(numpy_helper.to_array(one)) for one in initializers}
    depth = sum(name.endswith("expand.bias") for name in stored)
    encoder = Encoder(len(stored["first.bias"]), depth, len(stored["output.bias"]))
    weights = {name: stored[name] * stored.get(f"{name}.scale", 1) for name in encoder.state_dict()}
    encoder.load_state_dict({name: weight.t() for name, weight in weights.items()})
    return encoder


class _Graph:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.width = len(weights["first.bias"])
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._memory: list[tuple[str, str, list[Any]]] = []  # input, output and shape

    def op(self, kind: str, *inputs: Any, domain: str | None = None, **attributes: Any) -> str:
        """Add a node. An input is another node's output or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def triples(self, frames: str, step: int) -> str:
        ends = (-2, -1, np.iinfo(np.int64).max)
        lags = [self.op("Slice", frames, [lag], [end], [0], [step]) for lag, end in enumerate(ends)]
        return self.op("Concat", *lags, axis=1)

    def time_signal(self, frequencies: np.ndarray) -> str:
        start = self.op("Mul", "position", CHUNK // 2)
        chunks = self.op("Div", self.op("Squeeze", self.op("Shape", "features", end=1)), CHUNK)
        end = self.op("Add", start, self.op("Mul", chunks, CHUNK // 2))
        frames = np.arange(1500, dtype=np.float32)[:, None]
        angles = self.op("Mul", frames, frequencies)  # folded to a table when the graph is loaded
        table = self.op("Concat", self.op("Sin", angles), self.op("Cos", angles), axis=1)
        return self.op("Gather", table, self.op("Range", start, end, 1))

    def norm(self, hidden: str, name: str) -> str:
        gain, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self.op("LayerNormalization", hidden, gain, bias)

    def linear(self, hidden: str, name: str) -> str:
        product = self.op("MatMul", hidden, self._weight(f"{name}.weight"))
        return self.op("Add", product, self._weight(f"{name}.bias"))

    def int8_linear(self, hidden: str, name: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        step = np.abs(weight).max(axis=0) / np.float32(WEIGHT_RANGE) + np.float32(1e-12)
        stored = self._constant(np.round(weight / step).astype(np.int8), f"{name}.weight")
        steps = self._constant(step, f"{name}.weight.scale")
        bias = self._weight(f"{name}.bias")
        return self.op("DynamicQuantizeMatMul", hidden, stored, steps, "", bias, domain=MICROSOFT)

    def layer(self, hidden: str, name: str, frames: int) -> str:
        projected = self.int8_linear(self.norm(hidden, f"{name}.attention_norm"), f"{name}.project")
        attended = self._attention(projected, frames)
        hidden = self.op("Add", hidden, self.int8_linear(attended, f"{name}.combine"))
        expanded = self.int8_linear(self.norm(hidden, f"{name}.feed_norm"), f"{name}.expand")
        return self.op(
            "Add", hidden, self.int8_linear(self.op("Gelu", expanded), f"{name}.contract")
        )

    def finish(self, scores: str) -> onnx.ModelProto:
        def floats(name: str, shape: list[Any]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        inputs = [
            floats("features", [None, BANDS]),
            helper.make_tensor_value_info("position", TensorProto.INT64, []),
            *(floats(name, shape) for name, _, shape in self._memory),
        ]
        outputs = [floats(scores, [None, None]), *(floats(*kept[1:]) for kept in self._memory)]
        graph = helper.make_graph(self._nodes, "brogue", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _attention(self, projected: str, frames: int) -> str:
        batch = self.op("Unsqueeze", projected, [0])
        query, key, value = (
            self.op("Slice", batch, [part * self.width], [(part + 1) * self.width], [2])
            for part in range(3)
        )
        key, value = (self._remembered(part, PAST_CHUNKS * frames) for part in (key, value))
        heads = self.width // HEAD_WIDTH
        attended = self.op(
            "MultiHeadAttention", query, key, value, domain=MICROSOFT, num_heads=heads
        )
        return self.op("Squeeze", attended, [0])

    def _remembered(self, new: str, frames: int) -> str:
        """The old keys or values and then the new. The latest `frames` are kept for later."""
        name = f"past{len(self._memory)}"
        known = self.op("Concat", name, new, axis=1)
        latest = self.op("Slice", known, [-frames], [np.iinfo(np.int64).max], [1])
        self._memory.append((name, latest, [1, None, self.width]))
        return known

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name].T, name)

    def _constant(self, value: Any, name: str | None = None) -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
