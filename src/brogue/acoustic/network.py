"""A streaming transformer that scores phones, run in int8 by ONNX Runtime."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from brogue.features.logmel import BANDS, SILENT
from brogue.storage import storable

# A frame attends to its own chunk and the few before it, so it looks ahead by under a chunk.
CHUNK = 32  # frames of features
PAST_CHUNKS = 6
STRIDE = 4
OVERLAP = 3  # frames before a chunk that the convolutions need
TAIL = 8  # silent frames after the end, where the last phone of a hard-cut word can land
POSITION_CHUNKS = 93  # Whisper knows 30 s of positions
BLOCK_CHUNKS = 16


@storable
@dataclass(frozen=True, eq=False)
class Network:
    onnx: np.ndarray  # the serialized graph, as bytes
    state_count: int
    parameter_count: int

    stride: ClassVar[int] = STRIDE
    dimension: ClassVar[int] = BANDS

    def start(self, states: np.ndarray | None = None) -> "_NetworkScoring":
        return _NetworkScoring(self, states)

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the threads go to separate calls
        options.enable_mem_pattern = False  # or it keeps a plan for every length of input
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(self.onnx.tobytes(), options, ["CPUExecutionProvider"])

    @cached_property
    def blank_memory(self) -> dict[str, np.ndarray]:
        """Keys and values of the time before a recording. The graph masks them out."""
        inputs = (put for put in self.session.get_inputs() if put.name.startswith("past"))
        return {put.name: np.zeros(put.shape, np.float32) for put in inputs}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "session"}


def silence(frames: int) -> np.ndarray:
    return np.full((frames, BANDS), SILENT, np.float32)


def end_padding(frames: int) -> int:
    """Silent frames that follow this many real ones."""
    return TAIL + -(frames + TAIL) % CHUNK


class _NetworkScoring:
    def __init__(self, network: Network, states: np.ndarray | None) -> None:
        self._network = network
        self._columns = slice(None) if states is None else states
        self._memory = network.blank_memory
        self._position = 0  # in chunks
        self._heard = silence(OVERLAP)  # the latest frames that went through the network
        self._waiting = silence(0)

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        padding = end_padding(len(self._waiting) + len(features)) if last else 0
        self._waiting = np.concatenate([self._waiting, features, silence(padding)])
        while len(self._waiting) >= CHUNK:
            if self._position == POSITION_CHUNKS:
                self._rewind()
            room = min(BLOCK_CHUNKS, POSITION_CHUNKS - self._position)
            frames = min(len(self._waiting) // CHUNK, room) * CHUNK
            block, self._waiting = self._waiting[:frames], self._waiting[frames:]
            scores = self._run(np.concatenate([self._heard[-OVERLAP:], block]))
            self._heard = np.concatenate([self._heard, block])[-OVERLAP - PAST_CHUNKS * CHUNK :]
            yield scores[:, self._columns]

    def _rewind(self) -> None:
        """Out of positions: start again from zero, and hear the last chunks again for context."""
        self._memory, self._position = self._network.blank_memory, 0
        self._run(self._heard)

    def _run(self, features: np.ndarray) -> np.ndarray:
        inputs = {"features": features, "position": np.array(self._position), **self._memory}
        scores, *memory = self._network.session.run(None, inputs)
        self._memory = dict(zip(self._memory, memory, strict=True))
        self._position += len(features) // CHUNK
        return scores
