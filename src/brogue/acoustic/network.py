"""Neural networks that score phones, run in int8 by ONNX Runtime.

A transformer hears a whole turn, so each word is heard with the ones after it. A small causal
network follows a live caller, and tells the transformer which pauses it can skip.
"""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from brogue.acoustic.base import Scoring
from brogue.acoustic.features.logmel import BANDS, DECIBEL, SILENT
from brogue.errors import BrogueError
from brogue.util.compiled import kernel
from brogue.util.storage import is_array, require, storable

# In frames of features:
OVERLAP = 3  # before a chunk, for the convolutions
TAIL = 8  # of silence after the end, where the last phone of a hard-cut word can land
WINDOW = 1536  # the most heard at once, since attention takes time by its square
CONTEXT = 128  # at each inner edge of a window: heard, but scored by the neighbour
SHORT = 200  # too few to hold a pause that is worth skipping
POSITIONS = 3000  # Whisper knows 30 s of them

POOLED_BANDS = 8
STEADY = 4 * DECIBEL  # a change in level that is still the same sound
LULL = 64  # frames of one steady sound, heard as silence, after which more of it is not heard
SURELY_SILENT = 0.1  # the most that the live network's silence may trail its best state
SPEECH_MARGIN = 6  # frames of scores that are heard on each side of what may be speech
FAINT = 0.4  # a lead over silence that is too slight to count as speech
CONFIRMING = 64  # the latest frames of features, in which the transformer looks for a phone
CONFIRMING_LEAD = 4.0  # of that phone over silence

type State = list[np.ndarray]


@storable("Network")
@dataclass(frozen=True, eq=False)
class Network:
    """An ONNX graph from features to scores, whose first column is silence.

    Its inputs named `past...` are its state, and its outputs after the scores are the next state.
    The defaults describe the networks of the first release, which follow a live caller themselves.
    """

    onnx: np.ndarray  # the serialized graph, as bytes
    state_count: int
    parameter_count: int
    stride: int = 4
    chunk: int = 32  # it takes a multiple of this many frames
    delay: int = 0  # frames of scores by which its output lags
    live: Network | None = None

    dimension: ClassVar[int] = BANDS

    def check(self) -> None:
        sizes = (self.state_count, self.stride, self.chunk, self.delay)
        live = self.live or self
        require(
            is_array(self.onnx, "u", None)
            and all(isinstance(size, int) for size in sizes)
            and 0 <= self.delay * self.stride < self.chunk <= CONTEXT
            and self.stride > 0
            and self.chunk % self.stride == 0
            and (live.state_count, live.stride) == (self.state_count, self.stride),
            "the network's sizes are impossible",
        )

    @property
    def live_block(self) -> int:
        """A convolutional network takes any number of frames. Short blocks serve barge-in."""
        live = self.live or self
        return live.chunk if live._is_told_position else 2 * live.stride

    def start(self, states: np.ndarray | None = None) -> Scoring:
        return _WholeScoring(self, states)

    def start_live(self) -> Scoring:
        return _ConfirmedScoring(self, self.live) if self.live else _LiveScoring(self)

    def run(
        self, features: np.ndarray, position: int = 0, state: State | None = None
    ) -> tuple[np.ndarray, State]:
        """Scores for OVERLAP frames and then whole chunks, and the state after them."""
        first = self._first_state
        inputs = dict(zip(first, state or first.values(), strict=True), features=features)
        if self._is_told_position:
            inputs["position"] = np.array(position % (POSITIONS // self.chunk))
        scores, *state = self.session.run(None, inputs)
        if scores.shape[-1] != self.state_count:  # the search checks no index
            raise BrogueError("the model's network does not fit its states: copy or train it again")
        return scores, state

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
    def _first_state(self) -> dict[str, np.ndarray]:
        """A state that grows starts empty, and one of fixed size as it is after silence."""
        shapes = {put.name: put.shape for put in self.session.get_inputs() if "past" in put.name}
        state = {
            name: np.zeros([n or 0 for n in shape], np.float32) for name, shape in shapes.items()
        }
        if state and all(map(all, shapes.values())):
            _, *rested = self.session.run(None, state | {"features": silence(OVERLAP + CONTEXT)})
            return dict(zip(state, rested, strict=True))
        return state

    @cached_property
    def _is_told_position(self) -> bool:
        return any(put.name == "position" for put in self.session.get_inputs())

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "session"}


def silence(frames: int) -> np.ndarray:
    return np.full((frames, BANDS), SILENT, np.float32)


def ended(features: np.ndarray, chunk: int, tail: int = TAIL) -> np.ndarray:
    """Follow OVERLAP frames and any others with silence, to the end of a chunk."""
    return np.concatenate([features, silence(tail + (OVERLAP - len(features) - tail) % chunk)])


class _WholeScoring:
    """Each frame attends to all of its window. Windows overlap, and meet in a gap between words."""

    def __init__(self, network: Network, states: np.ndarray | None) -> None:
        self._network = network
        self._columns = slice(None) if states is None else states
        self._waiting = silence(OVERLAP)
        self._given = 0  # frames of scores at the start of `_waiting` that have been returned

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        stride, chunk = self._network.stride, self._network.chunk
        self._waiting = np.concatenate([self._waiting, features])
        if last:
            self._waiting = ended(self._waiting, chunk)
        while len(self._waiting) > OVERLAP + WINDOW:
            scores = self._scores(self._waiting[: OVERLAP + WINDOW])
            gap = _quietest(scores[:, 0], stride)
            yield scores[self._given : gap, self._columns]
            dropped = (gap * stride - CONTEXT) // chunk * chunk
            self._waiting, self._given = self._waiting[dropped:], gap - dropped // stride
        if last:
            yield self._scores(self._waiting)[self._given :, self._columns]

    def _scores(self, window: np.ndarray) -> np.ndarray:
        """The transformer hears the window with the middle of each pause cut out."""
        network, live = self._network, self._network.live
        if live is None or len(window) < SHORT:
            return network.run(window)[0]
        rough, _ = live.run(ended(window, live.chunk, live.delay * live.stride))
        scores = rough[live.delay :][: len(window) // network.stride]
        may_be_speech = _lead(scores) > SURELY_SILENT
        near = np.convolve(may_be_speech, np.ones(2 * SPEECH_MARGIN + 1))
        is_heard = near[SPEECH_MARGIN:-SPEECH_MARGIN] > 0
        if is_heard.any():
            start = is_heard.argmax() * network.stride
            frames = window[OVERLAP:][is_heard.repeat(network.stride)]
            scores[is_heard], _ = network.run(np.concatenate([window[start:][:OVERLAP], frames]))
        return scores


def _quietest(blank_scores: np.ndarray, stride: int) -> int:
    """A frame among blanks, near the end of a window but with context after it."""
    first, last = (WINDOW - 2 * CONTEXT) // stride, (WINDOW - CONTEXT) // stride
    return first + int(np.convolve(blank_scores, np.hanning(9), "same")[first:last].argmax())


class _LiveScoring:
    """Scores all the blocks that come together in one run, which costs little more than one.

    Much of a call is a steady line, and one that was just heard as silence is not run again.
    """

    def __init__(self, network: Network) -> None:
        self._network, self._block = network, network.live_block
        self._state: State | None = None
        self._position = 0  # in chunks
        self._early = network.delay  # frames of scores yet to come from before the audio began
        self._waiting = silence(OVERLAP)
        self._lull: _Lull | None = None

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        network, block = self._network, self._block
        self._waiting = np.concatenate([self._waiting, features])
        if last:
            self._waiting = ended(self._waiting, block, TAIL + network.delay * network.stride)
        while size := (len(self._waiting) - OVERLAP) // block * block:
            size = block if network._is_told_position else size
            chunk, self._waiting = self._waiting[: OVERLAP + size], self._waiting[size:]
            scores, early = self._scores(chunk), self._early
            self._early = max(early - len(scores), 0)
            if len(scores) > early:
                yield scores[early:]

    def _scores(self, chunk: np.ndarray) -> np.ndarray:
        network, peaks, frames = self._network, _peaks(chunk), len(chunk) - OVERLAP
        lull = self._lull
        if lull and np.abs(peaks - lull.peaks).max() > STEADY:
            lull = None
        if lull and lull.frames >= LULL:
            return lull.scores.repeat(frames // network.stride, axis=0)
        scores, self._state = network.run(chunk, self._position, self._state)
        self._position += 1
        self._lull = None
        if _lead(scores).max() < FAINT:
            if lull:
                peaks = (lull.frames * lull.peaks + frames * peaks) / (lull.frames + frames)
                frames += lull.frames
            self._lull = _Lull(peaks, frames, scores[-1:])
        return scores


class _Lull(NamedTuple):
    peaks: np.ndarray  # the mean of those of its chunks
    frames: int
    scores: np.ndarray  # of its last frame


class _ConfirmedScoring(_LiveScoring):
    """The live network takes barks and cries for speech, so the transformer confirms the first."""

    def __init__(self, judge: Network, live: Network) -> None:
        super().__init__(live)
        self._judge: Network | None = judge
        self._recent = silence(OVERLAP)

    def _scores(self, chunk: np.ndarray) -> np.ndarray:
        scores = super()._scores(chunk)
        if self._judge is None:
            return scores
        self._recent = np.concatenate([self._recent, chunk[OVERLAP:]])[-OVERLAP - CONFIRMING :]
        if _lead(scores).max() < FAINT:
            return scores
        if (
            _lead(self._judge.run(ended(self._recent, self._judge.chunk))[0]).max()
            > CONFIRMING_LEAD
        ):
            self._judge = None
            return scores
        return np.column_stack([scores.max(axis=1), scores[:, 1:]])


def _lead(scores: np.ndarray) -> np.ndarray:
    """Of each frame's best state over silence."""
    lead: np.ndarray = scores.max(axis=1) - scores[:, 0]
    return lead


@kernel
def _peaks(chunk: np.ndarray) -> np.ndarray:
    """The highest mean level of each group of bands."""
    peaks = np.empty(-(-BANDS // POOLED_BANDS), np.float32)
    for group in range(len(peaks)):
        first, end = group * POOLED_BANDS, min((group + 1) * POOLED_BANDS, BANDS)
        peaks[group] = SILENT
        for frame in range(len(chunk)):
            total = 0.0
            for band in range(first, end):
                total += chunk[frame, band]
            peaks[group] = max(peaks[group], total / (end - first))
    return peaks
