"""Loading a recording, or a part of one, and asking what it holds."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from brogue.audio.convert import Converter, checked_channel
from brogue.audio.samples import checked_rate
from brogue.audio.sources import Source, open_track
from brogue.audio.track import Track
from brogue.errors import BrogueError

MAX_SECONDS = 6 * 3600.0
LOOK_AHEAD_SECONDS = 30.0  # to choose a channel
FOREVER = 1e9  # seconds; finite, so that it has a frame number


@dataclass(frozen=True)
class Header:
    rate: int
    channels: int
    duration: float


def load(source: Source, rate: int, **options: Any) -> np.ndarray:
    """All the samples that `blocks` gives for these options."""
    return np.concatenate([*blocks(source, rate, **options)])


def blocks(
    source: Source,
    rate: int,
    *,
    sample_rate: int | None = None,
    encoding: str | None = None,
    channel: int | None = None,
    start: float = 0.0,
    end: float | None = None,
    max_seconds: float = MAX_SECONDS,
) -> Iterator[np.ndarray]:
    """Mono float32 from -1 to 1 at `rate`, from `start` to `end` seconds, as it is decoded.

    `sample_rate` is the rate of an array or of headerless audio, and `encoding` is that audio's:
    "pcm16", "ulaw", "alaw", "gsm" or "g722". A header overrules both. `channel` counts from 1;
    without it the one that holds the speech is heard, and two that differ are an error.
    """
    with open_track(source, sample_rate, encoding) as track:
        if channel is not None:
            checked_channel(channel, track.channels)
        converter = Converter(track.rate, checked_rate(rate), channel, LOOK_AHEAD_SECONDS)
        for block in _span(track, start, end, max_seconds):
            yield converter.feed(block)
        yield converter.finish()


def header(
    path: str | os.PathLike, sample_rate: int | None = None, encoding: str | None = None
) -> Header:
    """What a file holds. It is decoded only if its header gives no length."""
    with open_track(path, sample_rate, encoding) as track:
        frames = track.frames
        if frames is None:
            frames = sum(map(len, track.blocks(0)))
        return Header(track.rate, track.channels, frames / track.rate)


def _span(
    track: Track, start: float, end: float | None, max_seconds: float
) -> Iterator[np.ndarray]:
    """The blocks between two times. The limit holds even where the header lies or is silent."""
    stated = FOREVER if track.frames is None else track.frames / track.rate
    stop = stated if end is None else min(end, stated)
    if not 0 <= start <= stop:
        until = "its end" if end is None else f"{end:g} s"
        raise BrogueError(f"it has no audio from {start:g} s to {until}: check the times")
    if track.frames is not None:
        _check_length(stop - start, max_seconds)
    first = round(start * track.rate)
    wanted = round((FOREVER if end is None else min(end, FOREVER)) * track.rate) - first
    count = 0
    for block in track.blocks(first):
        block = block[: wanted - count]
        count += len(block)
        _check_length((count - 1) / track.rate, max_seconds)
        yield block
        if count == wanted:
            return


def _check_length(seconds: float, max_seconds: float) -> None:
    if seconds > max_seconds:
        raise BrogueError(f"it is longer than the limit of {max_seconds:g} s: split it")
