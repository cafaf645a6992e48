"""A transformer that scores phones, run in int8 by ONNX Runtime.

The same weights listen in two ways. Live, they follow a caller with little look-ahead. Given a
whole turn they hear each word with the ones after it, and make about half as many errors.
"""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from brogue.acoustic.base import Scoring
from brogue.acoustic.features.logmel import BANDS, DECIBEL, SILENT
from brogue.util.storage import storable

# Live, a frame attends to its own chunk and the few before it: it looks ahead by under a chunk.
CHUNK = 32  # frames of features
PAST_CHUNKS = 6
STRIDE = 4
OVERLAP = 3  # frames before a chunk that the convolutions need
TAIL = 8  # silent frames after the end, where the last phone of a hard-cut word can land
POSITION_CHUNKS = 93  # Whisper knows 30 s of positions
WINDOW = 48 * CHUNK  # the most heard at once, since attention takes time by its square
CONTEXT = 4 * CHUNK  # at each inner edge of a window: heard, but scored by the neighbour
POOLED_BANDS = 8
STEADY = 4 * DECIBEL  # a rise in level that is still the same sound


@storable("Network")
@dataclass(frozen=True, eq=False)
class Network:
    onnx: np.ndarray  # the serialized graph, as bytes
    state_count: int
    parameter_count: int

    stride: ClassVar[int] = STRIDE
    live_block: ClassVar[int] = CHUNK
    dimension: ClassVar[int] = BANDS

    def start(self, states: np.ndarray | None = None) -> Scoring:
        return _WholeScoring(self, states)

    def start_live(self) -> Scoring:
        return _LiveScoring(self)

    def run(
        self, features: np.ndarray, position: int = 0, memory: list[np.ndarray] | None = None
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Scores for whole chunks, and each layer's latest keys and values for the next run."""
        past = dict(zip(self._no_memory, memory, strict=True)) if memory else self._no_memory
        inputs = {"features": features, "position": np.array(position), **past}
        scores, *memory = self.session.run(None, inputs)
        return scores, memory

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the threads go to separate calls
        options.enable_mem_pattern = False  # or it keeps a plan for every length of input
        options.log_severity_level = 3
        graph = self.onnx.tobytes()
        # The session keeps these bytes for good, so share them and let our own copy go.
        object.__setattr__(self, "onnx", np.frombuffer(graph, np.uint8))
        session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        with suppress(AttributeError, OSError, TypeError):  # only glibc has this, or needs it
            ctypes.CDLL(None).malloc_trim(0)  # parsing leaves a freed copy of the weights
        return session

    @cached_property
    def _no_memory(self) -> dict[str, np.ndarray]:
        inputs = (put for put in self.session.get_inputs() if put.name.startswith("past"))
        return {put.name: np.zeros((1, 0, put.shape[2]), np.float32) for put in inputs}

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "session"}


def silence(frames: int) -> np.ndarray:
    return np.full((frames, BANDS), SILENT, np.float32)


def end_padding(frames: int) -> int:
    """Silent frames that follow this many real ones."""
    return TAIL + -(frames + TAIL) % CHUNK


class _WholeScoring:
    """Each frame attends to all of its window. Windows overlap, and meet in a gap between words."""

    def __init__(self, network: Network, states: np.ndarray | None) -> None:
        self._network = network
        self._columns = slice(None) if states is None else states
        self._waiting = silence(OVERLAP)
        self._given = 0  # frames of scores at the start of `_waiting` that have been returned

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        padding = end_padding(len(self._waiting) - OVERLAP + len(features)) if last else 0
        self._waiting = np.concatenate([self._waiting, features, silence(padding)])
        while len(self._waiting) > OVERLAP + WINDOW:
            scores, _ = self._network.run(self._waiting[: OVERLAP + WINDOW])
            gap = _quietest(scores[:, 0])
            yield scores[self._given : gap, self._columns]
            dropped = (gap * STRIDE - CONTEXT) // CHUNK * CHUNK
            self._waiting, self._given = self._waiting[dropped:], gap - dropped // STRIDE
        if last:
            yield self._network.run(self._waiting)[0][self._given :, self._columns]


def _quietest(blank_scores: np.ndarray) -> int:
    """A frame among blanks, near the end of a window but with context after it."""
    first, last = (WINDOW - 2 * CONTEXT) // STRIDE, (WINDOW - CONTEXT) // STRIDE
    return first + int(np.convolve(blank_scores, np.hanning(9), "same")[first:last].argmax())


class _LiveScoring:
    """Much of a call is a steady line, and one that was just heard as silence is not run again."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._memory: list[np.ndarray] | None = None
        self._position = 0  # in chunks
        self._waiting = silence(OVERLAP)
        self._lull: tuple[np.ndarray, np.ndarray] | None = None  # its peaks and its scores

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        padding = end_padding(len(self._waiting) - OVERLAP + len(features)) if last else 0
        self._waiting = np.concatenate([self._waiting, features, silence(padding)])
        while len(self._waiting) >= OVERLAP + CHUNK:
            chunk, self._waiting = self._waiting[: OVERLAP + CHUNK], self._waiting[CHUNK:]
            yield self._scores(chunk)

    def _scores(self, chunk: np.ndarray) -> np.ndarray:
        peaks = np.add.reduceat(chunk, np.arange(0, BANDS, POOLED_BANDS), axis=1).max(axis=0)
        if self._lull and (peaks - self._lull[0]).max() < POOLED_BANDS * STEADY:
            return self._lull[1]
        scores, self._memory = self._network.run(chunk, self._position, self._memory)
        self._position = (self._position + 1) % POSITION_CHUNKS
        is_lull = not scores.argmax(axis=1).any() and np.ptp(chunk.mean(axis=1)) < 2 * STEADY
        self._lull = (peaks, scores) if is_lull else None
        return scores
