"""Turn the encoder and the live network into int8 ONNX graphs, and back."""

from dataclasses import replace
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from brogue.acoustic.features.logmel import BANDS
from brogue.acoustic.network import OVERLAP, WINDOW, Network
from brogue.train.neural.batch import STRIDE
from brogue.train.neural.encoder import HEAD_WIDTH, Encoder
from brogue.train.neural.live import CHUNK, DELAY, DEPTH, TAPS, WIDTH, LiveNetwork

# Without VNNI, x86 adds two byte products in 16 bits. Weights within this cannot overflow that.
WEIGHT_RANGE = 64
MICROSOFT = "com.microsoft"
END = np.iinfo(np.int64).max


def export(encoder: Encoder, columns: list[int], blank_penalty: float = 0.0) -> Network:
    """Tied state i gets the encoder's output number `columns[i]`. The last output is the blank."""
    graph, width = _Graph(encoder), encoder.first.out_features
    hidden = graph.op("Gelu", graph.linear(graph.stacked("features", 3, 1), "first"))
    hidden = graph.op("Gelu", graph.int8_linear(graph.stacked(hidden, 3, 2), "second"))
    # The table is worked out once, when the graph is loaded.
    frames = np.arange(WINDOW // 2, dtype=np.float32)[:, None]
    angles = graph.op("Mul", frames, encoder.frequencies().numpy())
    table = graph.op("Concat", graph.op("Sin", angles), graph.op("Cos", angles), axis=1)
    times = graph.op("Slice", table, [0], graph.op("Shape", hidden, end=1), [0])
    hidden = graph.op("Unsqueeze", graph.op("Add", hidden, times), [0])
    for number in range(len(encoder.layers)):
        if number == encoder.fine_layers:
            pairs = (graph.op("Slice", hidden, [lag], [END], [1], [2]) for lag in range(2))
            hidden = graph.op("Mean", *pairs)
        name = f"layers.{number}"
        projected = graph.int8_linear(
            graph.norm(hidden, f"{name}.attention_norm"), f"{name}.project"
        )
        parts = (
            graph.op("Slice", projected, [n * width], [(n + 1) * width], [2]) for n in range(3)
        )
        heads = width // HEAD_WIDTH
        attended = graph.op("MultiHeadAttention", *parts, domain=MICROSOFT, num_heads=heads)
        hidden = graph.op("Add", hidden, graph.int8_linear(attended, f"{name}.combine"))
        hidden = graph.feed_forward(hidden, graph.norm(hidden, f"{name}.feed_norm"), name)
    scores = graph.scores(graph.norm(graph.op("Squeeze", hidden, [0]), "norm"), blank_penalty)
    serialized = graph.finish(graph.op("Gather", scores, columns, axis=1))
    return Network(serialized, len(columns), graph.parameter_count, STRIDE, chunk=STRIDE)


def export_live(live: LiveNetwork, columns: list[int], blank_penalty: float = 0.0) -> Network:
    """As `export`, but the first state, silence, also pays for the chance that this is speech."""
    graph = _Graph(live)
    hidden = graph.int8_linear(graph.stacked("features", OVERLAP + STRIDE, STRIDE), "first")
    hidden = graph.int8_linear(graph.op("Gelu", hidden), "second")
    # On a chunk, each node costs more to start than to run, so the blocks share one index.
    frames = graph.op("Range", 0, graph.op("Squeeze", graph.op("Shape", hidden, end=1)), 1)
    seen = graph.op("Add", graph.op("Unsqueeze", frames, [0]), np.arange(TAPS)[:, None])
    for name in (f"blocks.{number}" for number in range(DEPTH)):
        past = graph.op("Gather", graph.remembered(hidden, TAPS - 1), seen)
        mixed = graph.op("ReduceSum", graph.op("Mul", past, graph.taps(name)), [0], keepdims=0)
        hidden = graph.feed_forward(hidden, graph.norm(mixed, f"{name}.norm"), name)
    hidden = graph.norm(hidden, "norm")
    scores = graph.op("Gather", graph.scores(hidden, blank_penalty), columns, axis=1)
    speech = graph.op("Softplus", graph.linear(hidden, "speech"))  # -log P(no speech)
    speech = graph.op("Mul", speech, np.eye(1, len(columns), dtype=np.float32))
    serialized = graph.finish(graph.op("Sub", scores, speech))
    return Network(serialized, len(columns), graph.parameter_count, STRIDE, CHUNK, DELAY)


def restore(network: Network) -> Encoder:
    """The encoder that a network was made from, but for the rounding of its weights."""
    graph = onnx.load_from_string(network.onnx.tobytes()).graph
    stored, steps = _weights(graph), [node.op_type for node in graph.node]
    pooling = next(number for number, step in enumerate(steps) if step.endswith("Mean"))
    depth, fine_layers = (part.count("MultiHeadAttention") for part in (steps, steps[:pooling]))
    encoder = Encoder(len(stored["first.bias"]), depth, len(stored["output.bias"]), fine_layers)
    for name, weight in encoder.named_parameters():  # pruning may have left any fewer units
        weight.data = stored[name].t().contiguous()
    return encoder


def restore_live(network: Network) -> LiveNetwork:
    """Likewise, the live network."""
    stored = _weights(onnx.load_from_string(network.onnx.tobytes()).graph)
    live = LiveNetwork(len(stored["output.bias"]))
    taps = (weight[:, 0] for weight in stored.values() if weight.ndim == 3)  # they have no names
    for name, weight in live.named_parameters():
        weight.data.copy_(next(taps) if name.endswith("taps") else stored[name].t())
    return live


def with_vectors(network: Network, encoder: Encoder) -> Network:
    """The network with the biases and gains of an encoder that was restored from it."""
    model, weights = onnx.load_from_string(network.onnx.tobytes()), encoder.state_dict()
    for stored in model.graph.initializer:
        if stored.name in weights and weights[stored.name].ndim == 1:
            stored.CopyFrom(numpy_helper.from_array(weights[stored.name].numpy(), stored.name))
    return replace(network, onnx=np.frombuffer(model.SerializeToString(), np.uint8))


def _weights(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    stored = {one.name: torch.tensor(numpy_helper.to_array(one)) for one in graph.initializer}
    return {name: weight * stored.get(f"{name}.scale", 1) for name, weight in stored.items()}


class _Graph:
    def __init__(self, module: torch.nn.Module) -> None:
        self._weights = {name: weight.numpy() for name, weight in module.state_dict().items()}
        self.parameter_count = sum(weight.size for weight in self._weights.values())
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._state: list[tuple[str, str, list[int]]] = []  # input, output and shape

    def op(self, kind: str, *inputs: Any, domain: str | None = None, **attributes: Any) -> str:
        """Add a node. An input is another node's output or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def stacked(self, frames: str, count: int, step: int) -> str:
        """Every `step` frames, `count` of them side by side."""
        ends = [*range(1 - count, 0), END]
        lags = [self.op("Slice", frames, [lag], [end], [0], [step]) for lag, end in enumerate(ends)]
        return self.op("Concat", *lags, axis=1)

    def remembered(self, new: str, frames: int) -> str:
        """The last frames of the run before, and then the new ones."""
        name = f"past{len(self._state)}"
        known = self.op("Concat", name, new, axis=0)
        self._state.append((name, self.op("Slice", known, [-frames], [END], [0]), [frames, WIDTH]))
        return known

    def taps(self, name: str) -> str:
        return self._constant(self._weights[f"{name}.taps"][:, None])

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

    def feed_forward(self, residual: str, hidden: str, name: str) -> str:
        expanded = self.op("Gelu", self.int8_linear(hidden, f"{name}.expand"))
        return self.op("Add", residual, self.int8_linear(expanded, f"{name}.contract"))

    def scores(self, hidden: str, blank_penalty: float) -> str:
        penalties = np.zeros_like(self._weights["output.bias"])
        penalties[-1] = blank_penalty
        return self.op("Sub", self.op("LogSoftmax", self.linear(hidden, "output")), penalties)

    def finish(self, scores: str) -> np.ndarray:
        def floats(name: str, shape: list[Any]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        inputs = [floats("features", [None, BANDS])]
        inputs += [floats(name, shape) for name, _, shape in self._state]
        outputs = [floats(scores, [None, None]), *(floats(*kept[1:]) for kept in self._state)]
        graph = helper.make_graph(self._nodes, "brogue", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return np.frombuffer(model.SerializeToString(), np.uint8)

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name].T, name)

    def _constant(self, value: Any, name: str | None = None) -> str:
        name = name or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
