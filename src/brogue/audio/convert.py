"""Mixing and resampling block by block, the same way for files and for live audio."""

import numpy as np
import soxr

from brogue.audio.encodings import SAMPLE_BYTES, Unpacker, checked_encoding
from brogue.audio.samples import as_floats, as_frames, checked_rate
from brogue.errors import BrogueError

# Unrelated channels keep all their summed energy when added, and mirror images almost none.
CANCELLED_ENERGY = 0.05


class Converter:
    """Turns blocks of (frames, channels) floats into mono at another rate."""

    def __init__(self, sample_rate: int, rate: int, channel: int | None = None) -> None:
        self._channel = channel
        self._stream = None if sample_rate == rate else soxr.ResampleStream(sample_rate, rate, 1)
        self._energy_apart = 0.0
        self._energy_added = 0.0

    def check_phase(self) -> None:
        """Refuse channels that mixing has so far erased."""
        if self._energy_added < CANCELLED_ENERGY * self._energy_apart:
            raise BrogueError("the channels are in opposite phase and cancel: choose one channel")

    def feed(self, block: np.ndarray) -> np.ndarray:
        return self._resample(self._mix(block), last=False)

    def finish(self) -> np.ndarray:
        self.check_phase()
        return self._resample(np.empty(0, np.float32), last=True)

    def _mix(self, block: np.ndarray) -> np.ndarray:
        first, *others = block.T if self._channel is None else [block[:, self._channel - 1]]
        if not others:
            return first
        added = sum(others, first)
        self._energy_apart += float(np.square(block).sum())
        self._energy_added += float(np.square(added).sum())
        return added / block.shape[1]

    def _resample(self, mono: np.ndarray, last: bool) -> np.ndarray:
        if self._stream is not None:
            mono = self._stream.resample_chunk(np.ascontiguousarray(mono), last=last)
        return mono.clip(-1.0, 1.0)


class Resampler:
    """Live audio to mono float32 at `rate`. Any chunking gives the samples that `load` gives."""

    def __init__(
        self, sample_rate: int, rate: int, encoding: str = "pcm16", channel: int | None = None
    ) -> None:
        self.sample_bytes = SAMPLE_BYTES[checked_encoding(encoding)]
        self._sample_rate = checked_rate(sample_rate)
        self._converter = Converter(self._sample_rate, checked_rate(rate), channel)
        self._unpacker = Unpacker(encoding)
        self._frames = 0
        self._finished = False

    def feed(self, pcm: bytes | np.ndarray) -> np.ndarray:
        """Take bytes in the encoding, or an array, and return the samples that are ready."""
        if self._finished:
            raise BrogueError("this audio has already finished: start a new stream")
        if isinstance(pcm, np.ndarray) and pcm.dtype == np.uint8 and self.sample_bytes == 1:
            pcm = self._unpacker.feed(pcm.tobytes()).reshape(pcm.shape)
        elif isinstance(pcm, bytes | bytearray | memoryview):
            pcm = self._unpacker.feed(pcm)
        block = as_floats(as_frames(pcm))
        samples = self._converter.feed(block)
        self._frames += len(block)
        if self._frames >= self._sample_rate:  # a few frames can cancel by chance
            self._converter.check_phase()
        return samples

    def finish(self) -> np.ndarray:
        """Return the samples that the filter still holds."""
        if self._finished:
            return np.empty(0, np.float32)
        self._finished = True
        return self._converter.finish()
