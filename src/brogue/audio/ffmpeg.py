"""M4A, MP4 and WebM, decoded by FFmpeg through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from brogue.audio.track import PADDING_FRAMES, TRUNCATED, Track
from brogue.errors import BrogueError
from brogue.util.files import reason

# Uploads come through here: with no protocol allowed, no demuxer can open anything else.
# The list of codecs keeps FFmpeg from decoding pictures while it looks for the sound.
CONFINED = {
    "protocol_whitelist": "none",
    "codec_whitelist": "aac,alac,flac,mp3float,opus,vorbis",
}
# A lossy decoder needs a run-up after a seek.
RUN_UP_SECONDS = 1.0


@contextmanager
def open_container(file: IO[bytes], demuxer: str, states_length: bool = True) -> Iterator[Track]:
    """Open the first audio stream with just the named demuxer."""
    try:
        with av.open(file, "r", format=demuxer, container_options=dict(CONFINED)) as container:
            stream = _audio_stream(container)
            frames = _stated_frames(container, stream) if states_length else None
            blocks = partial(_blocks, container, stream, frames)
            yield Track(*_layout(stream), frames, blocks)
    except (av.FFmpegError, ValueError) as error:
        raise BrogueError(
            f"the audio is truncated or damaged ({reason(error)}): "
            "copy it again, or convert it to PCM WAV"
        ) from error


def _audio_stream(container: InputContainer) -> av.AudioStream:
    for stream in container.streams.audio:
        if stream.codec_context is not None and stream.codec_context.channels:
            return stream
    raise BrogueError("it has no audio that can be decoded: convert it to PCM WAV")


def _layout(stream: av.AudioStream) -> tuple[int, int]:
    return stream.codec_context.sample_rate, stream.codec_context.channels


def _stated_frames(container: InputContainer, stream: av.AudioStream) -> int | None:
    rate, _ = _layout(stream)
    if stream.duration and stream.time_base:
        return max(0, round(stream.duration * stream.time_base * rate))
    if container.duration and len(container.streams) == 1:
        return max(0, round(container.duration / av.time_base * rate))
    return None


def _blocks(
    container: InputContainer, stream: av.AudioStream, frames: int | None, first: int
) -> Iterator[np.ndarray]:
    rate, channels = _layout(stream)
    origin = float((stream.start_time or 0) * (stream.time_base or 0))
    jumps = first / rate > RUN_UP_SECONDS
    if jumps:
        container.seek(int((origin + first / rate - RUN_UP_SECONDS) * av.time_base))
    # Timestamps can be as coarse as a millisecond, so after the first one frames are counted.
    position = None if jumps else 0
    reached = 0
    for frame in _float_frames(container, stream):
        stamp = reached if frame.time is None else round((frame.time - origin) * rate)
        position = stamp if position is None else position
        yield frame.to_ndarray().reshape(-1, channels)[max(0, first - position) :]
        position += frame.samples
        reached = max(position, stamp + frame.samples)
    if frames is not None and reached < frames - PADDING_FRAMES:
        raise BrogueError(TRUNCATED)


def _float_frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    rate, channels = _layout(stream)
    to_floats = av.AudioResampler(format="flt")
    for frame in container.decode(stream):
        if (frame.rate, frame.layout.nb_channels) != (rate, channels):
            raise BrogueError("its rate or channels change part-way: convert it to PCM WAV")
        yield from to_floats.resample(frame)
