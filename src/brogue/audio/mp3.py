"""MP3, decoded by miniaudio.

libsndfile has a decoder too, but it writes to standard error, and where no tag states the length
it stops at a guess, which can lose most of a file with a variable bit rate.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import IO

import miniaudio
import numpy as np

from brogue.audio.track import PADDING_FRAMES, TRUNCATED, Track
from brogue.errors import BrogueError

BLOCK_FRAMES = 1 << 16
FAR_SECONDS = 60


@contextmanager
def open_mp3(file: IO[bytes], start: int) -> Iterator[Track]:
    """`start` is where the frames begin, after any tag or header."""
    file.seek(start)
    data = file.read()

    def blocks(first: int) -> Iterator[np.ndarray]:
        # miniaudio must decode all that it skips, which is slow for segments of a long recording.
        if first > FAR_SECONDS * stated.sample_rate and find_spec("av"):
            return _seeking_blocks(file, first)
        return _blocks(data, stated, first)

    try:
        stated = miniaudio.mp3_get_info(data)
        yield Track(stated.sample_rate, stated.nchannels, stated.num_frames, blocks)
    except miniaudio.MiniaudioError as error:
        raise BrogueError("the MP3 is truncated or damaged: copy it again") from error


def _blocks(data: bytes, stated: miniaudio.SoundFileInfo, first: int) -> Iterator[np.ndarray]:
    layout = (miniaudio.SampleFormat.FLOAT32, stated.nchannels, stated.sample_rate)
    position = 0
    for samples in miniaudio.stream_memory(data, *layout, frames_to_read=BLOCK_FRAMES):
        block = np.frombuffer(samples, np.float32).reshape(-1, stated.nchannels)
        yield block[max(0, first - position) :]
        position += len(block)
    if position < stated.num_frames - PADDING_FRAMES:
        raise BrogueError(TRUNCATED)


def _seeking_blocks(file: IO[bytes], first: int) -> Iterator[np.ndarray]:
    from brogue.audio.ffmpeg import open_container

    file.seek(0)
    with open_container(file, "mp3", states_length=False) as track:
        yield from track.blocks(first)
