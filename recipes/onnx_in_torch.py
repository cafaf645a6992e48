"""Run Kokoro's ONNX graph with Torch, so that synthesis can use the GPU that training has.

ONNX Runtime's own GPU build cannot be installed beside the one that Brogue needs. Only the
operators of that graph are here, in the forms that it uses.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

TYPES = {1: torch.float32, 7: torch.int64, 9: torch.bool}


class Session:
    """Whole numbers, which are mostly shapes, stay on the processor. The rest is on `device`."""

    def __init__(self, path: str, device: str) -> None:
        graph = onnx.load(path).graph
        self._device = device
        self._constants = {one.name: self._placed(_tensor(one)) for one in graph.initializer}
        self._steps = [(self._function(node), [*node.input], node.output[0]) for node in graph.node]
        self._last_reader = {name: out for _, names, out in self._steps for name in names}
        self._output = graph.output[0].name

    @torch.inference_mode()
    def run(self, _: None, inputs: dict[str, Any]) -> list[np.ndarray]:
        values: dict[str, Any] = {"": None, **self._constants}
        values |= {name: self._placed(torch.as_tensor(one)) for name, one in inputs.items()}
        # cuDNN would plan each convolution anew for every length of clip.
        with torch.backends.cudnn.flags(enabled=False):
            for function, names, output in self._steps:
                values[output] = self._placed(function(*(values[name] for name in names)))
                for name in names:
                    if self._last_reader[name] == output:
                        values[name] = None
        return [values[self._output].cpu().numpy()]

    def _placed(self, value: Tensor) -> Tensor:
        return value.to(self._device if value.is_floating_point() else "cpu")

    def _function(self, node: onnx.NodeProto) -> Callable[..., Tensor]:
        if node.op_type == "LSTM":
            return _lstm(*(self._constants[name] for name in node.input[1:4]))
        attributes = {one.name: helper.get_attribute_value(one) for one in node.attribute}
        return partial(OPERATORS[node.op_type], **attributes)


def _tensor(stored: onnx.TensorProto) -> Tensor:
    return torch.tensor(numpy_helper.to_array(stored))


def _lstm(inputs: Tensor, recurrent: Tensor, biases: Tensor) -> Callable[..., Tensor]:
    """Bidirectional, from a state of zeros."""
    size = recurrent.shape[2]
    lstm = torch.nn.LSTM(inputs.shape[2], size, bidirectional=True, device=inputs.device)
    for direction, own in enumerate(lstm.all_weights):
        stored = (inputs[direction], recurrent[direction], *biases[direction].chunk(2))
        for weight, gates in zip(own, stored, strict=True):  # Torch has the output gate last
            weight.data.copy_(gates.unflatten(0, (4, size))[[0, 2, 3, 1]].flatten(0, 1))

    def run(frames: Tensor, *_: Tensor) -> Tensor:
        with torch.backends.cudnn.flags(enabled=True):
            return lstm(frames)[0].unflatten(2, (2, size)).transpose(1, 2)

    return run


def _slice(x: Tensor, starts: Tensor, ends: Tensor, axes: Any = None, steps: Any = None) -> Tensor:
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        axis = number if axes is None else int(axes[number]) % x.ndim
        step = 1 if steps is None else int(steps[number])
        if step < 0:
            x, start, end = x.flip(axis), -1 - start, -1 - end
        x = x[(slice(None),) * axis + (slice(start, end, abs(step)),)]
    return x


def _gather(x: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    return x[(slice(None),) * (axis % x.ndim) + (indices,)]


def _unsqueeze(x: Tensor, axes: Tensor) -> Tensor:
    for axis in sorted(axes.tolist()):
        x = x.unsqueeze(axis)
    return x


def _convolve(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, *, transposed: bool, **given: Any
) -> Tensor:
    shape = (given["strides"], given["pads"][:1], given["dilations"])
    extra = given.get("output_padding", [0])
    return torch.convolution(x, weight, bias, *shape, transposed, extra, given["group"])


def _resize(x: Tensor, _: None, scales: Tensor, mode: bytes, **__: Any) -> Tensor:
    return functional.interpolate(x, round(x.shape[2] * float(scales[2])), mode=mode.decode())


def _stft(x: Tensor, hop: Tensor, window: Tensor, size: Tensor, onesided: int) -> Tensor:
    return torch.view_as_real(torch.fft.rfft(x.flatten(1).unfold(1, int(size), int(hop)) * window))


def _scatter(x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return x.index_put(tuple(indices.to(x.device).unbind(-1)), updates)


OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{name: getattr(torch, name.lower()) for name in "Add Sub Mul Pow MatMul Sqrt Exp".split()},
    **{name: getattr(torch, name.lower()) for name in "Sin Cos Tanh Sigmoid".split()},
    **{name: getattr(torch, name.lower()) for name in "Floor Round Clip Less Greater".split()},
    "And": operator.and_,
    "Atan": lambda x: x.atan().nan_to_num(),  # the phase of an empty bin is that of 0 / 0
    "Cast": lambda x, to: x.to(TYPES[to]),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "ConstantOfShape": lambda shape, value: _tensor(value)[0].expand(shape.tolist()),
    "Conv": partial(_convolve, transposed=False),
    "ConvTranspose": partial(_convolve, transposed=True),
    "CumSum": lambda x, axis: x.cumsum(int(axis)),
    "Div": lambda x, y: x / y if x.is_floating_point() else x // y,
    "Equal": operator.eq,
    "Expand": lambda x, shape: x.expand(torch.broadcast_shapes(x.shape, shape.tolist())),
    "Gather": _gather,
    "Gemm": lambda x, weight, bias, **_: functional.linear(x, weight, bias),
    "GreaterOrEqual": operator.ge,
    "LayerNormalization": lambda x, gain, bias, axis, epsilon: functional.layer_norm(
        x, x.shape[axis:], gain, bias, epsilon
    ),
    "LeakyRelu": lambda x, alpha: functional.leaky_relu(x, alpha),
    "NonZero": lambda x: x.nonzero().T,
    "Pad": lambda x, pads, mode: functional.pad(x, pads.view(2, -1)[:, -1].tolist(), mode.decode()),
    "Range": lambda *bounds: torch.arange(*(one.item() for one in bounds)),
    "ReduceMean": lambda x, axes, keepdims: x.mean(axes.tolist(), bool(keepdims)),
    "ReduceSum": lambda x, axes, keepdims: x.sum(axes.tolist(), bool(keepdims)),
    "Reshape": lambda x, shape, allowzero: x.reshape(
        [size or x.shape[axis] for axis, size in enumerate(shape.tolist())]
    ),
    "Resize": _resize,
    "STFT": _stft,
    "ScatterND": _scatter,
    "Shape": lambda x: torch.tensor(x.shape),
    "Slice": _slice,
    "Softmax": lambda x, axis: x.softmax(axis),
    "Squeeze": lambda x, axes: x.squeeze(axes.tolist()),
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": _unsqueeze,
    "Where": lambda condition, x, y: torch.where(condition.to(x.device), x, y),
}
