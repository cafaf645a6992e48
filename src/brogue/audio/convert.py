"""Choosing a channel and resampling, block by block, for files and for live audio."""

import numpy as np
import soxr

from brogue.audio.channels import ChannelFollower
from brogue.audio.encodings import SAMPLE_BYTES, Unpacker, checked_encoding
from brogue.audio.samples import as_floats, as_frames, checked_rate
from brogue.errors import BrogueError

LIVE_STEP_SECONDS = 0.1


class Converter:
    """Turns blocks of (frames, channels) into mono floats at another rate.

    `channel` counts from 1. Without one, several channels wait up to `step` seconds for a choice.
    """

    def __init__(
        self, sample_rate: int, rate: int, channel: int | None, step: float = LIVE_STEP_SECONDS
    ) -> None:
        self._rates, self._channel, self._step = (sample_rate, rate), channel, step
        self._channels = 0  # the first samples tell
        self._stream: soxr.ResampleStream | None = None
        self._follower: ChannelFollower | None = None

    def feed(self, block: np.ndarray) -> np.ndarray:
        if not len(block):
            return np.empty(0, np.float32)
        if self._channel is not None:
            block = block[:, checked_channel(self._channel, block.shape[1]) - 1, None]
        if not self._channels:
            self._start(block.shape[1])
        if block.shape[1] != self._channels:
            raise BrogueError("the number of channels changes part-way: keep to one")
        if block.dtype.kind != "f" and not (self._stream or self._follower):
            return as_floats(block[:, 0])  # it cannot overshoot
        return self._convert(as_floats(block), last=False)

    def finish(self) -> np.ndarray:
        if not (self._stream or self._follower):
            return np.empty(0, np.float32)
        return self._convert(np.empty((0, self._channels), np.float32), last=True)

    def _start(self, channels: int) -> None:
        sample_rate, rate = self._rates
        self._channels = channels
        if sample_rate != rate:
            self._stream = soxr.ResampleStream(sample_rate, rate, channels)
        if channels > 1:
            self._follower = ChannelFollower(rate, channels, self._step)

    def _convert(self, block: np.ndarray, last: bool) -> np.ndarray:
        if self._stream is not None:
            block = self._stream.resample_chunk(np.ascontiguousarray(block), last=last)
        mono = block[:, 0] if self._follower is None else self._follower.feed(block, last)
        return mono.clip(-1.0, 1.0)


def checked_channel(channel: int, channels: int) -> int:
    if channel not in range(1, channels + 1):
        raise BrogueError(f"there is no channel {channel!r}: choose from 1 to {channels}")
    return int(channel)


class Resampler:
    """Live audio to mono float32 at `rate`. Any chunking gives the same samples."""

    def __init__(
        self, sample_rate: int, rate: int, encoding: str = "pcm16", channel: int | None = None
    ) -> None:
        self.sample_bytes = SAMPLE_BYTES[checked_encoding(encoding)]
        self._converter = Converter(checked_rate(sample_rate), checked_rate(rate), channel)
        self._unpacker = Unpacker(encoding)
        self._finished = False

    def feed(self, pcm: bytes | np.ndarray) -> np.ndarray:
        """Take bytes in the encoding, or an array, and return the samples that are ready."""
        if self._finished:
            raise BrogueError("this audio has already finished: start a new stream")
        if isinstance(pcm, np.ndarray) and pcm.dtype == np.uint8 and self.sample_bytes == 1:
            pcm = self._unpacker.feed(pcm.tobytes()).reshape(pcm.shape)
        elif isinstance(pcm, bytes | bytearray | memoryview):
            pcm = self._unpacker.feed(pcm)
        return self._converter.feed(as_frames(pcm))

    def finish(self) -> np.ndarray:
        """Return the samples that the filter still holds."""
        if self._finished:
            return np.empty(0, np.float32)
        self._finished = True
        return self._converter.finish()
