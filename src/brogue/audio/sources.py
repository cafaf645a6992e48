"""Opening a path, a stream, bytes or an array with the decoder that it needs."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import IO, BinaryIO, cast

import numpy as np

from brogue.audio import sndfile
from brogue.audio.samples import as_frames, check_not_widened, checked_rate
from brogue.audio.spool import Spool
from brogue.audio.track import BLOCK_SAMPLES, Track
from brogue.errors import BrogueError
from brogue.util.files import reason

Source = str | os.PathLike | BinaryIO | bytes | np.ndarray | tuple[np.ndarray, int]

# Suffix: libsndfile's subtype, and the rate at which Asterisk writes it.
HEADERLESS: dict[str, tuple[str, int | None]] = {
    ".ulaw": ("ULAW", 8000),
    ".alaw": ("ALAW", 8000),
    ".gsm": ("GSM610", 8000),
    ".sln": ("PCM_16", 8000),
    ".sln16": ("PCM_16", 16000),
    ".pcm": ("PCM_16", None),
    ".raw": ("PCM_16", None),
}
SUFFIXES = frozenset(HEADERLESS).union(
    ".aif .aiff .au .flac .m4a .mp3 .mp4 .oga .ogg .opus .sph .wav .webm".split()
)
HEAD_BYTES = 1024
_MPEG_FRAME = re.compile(rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]")
_ID3_TAG = re.compile(rb"ID3[\x02-\x04]..([\x00-\x7f]{4})", re.DOTALL)
_MP3_IN_WAV = re.compile(rb"RIFF.{4}WAVEfmt .{4}\x55\x00", re.DOTALL)
_MP3_LENGTH_TAG = re.compile(rb"Xing|Info|VBRI")


@contextmanager
def open_track(source: Source, sample_rate: int | None) -> Iterator[Track]:
    """Open any source. Every error, from here or from the block, comes out naming it."""
    try:
        with ExitStack() as stack:
            track = _open(source, sample_rate, stack)
            checked_rate(track.rate)
            yield track
    except (BrogueError, OSError) as error:
        advice = ": check the path" if isinstance(error, OSError) else ""
        raise BrogueError(f"cannot read {_name(source)}: {reason(error)}{advice}") from error


def _name(source: object) -> str:
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if not isinstance(name, str | os.PathLike):
        return "the audio"
    text = os.fsdecode(name)
    return text if text and text.isprintable() else repr(text)


def _open(source: Source, sample_rate: int | None, stack: ExitStack) -> Track:
    if isinstance(source, tuple) and len(source) == 2 and isinstance(source[0], np.ndarray):
        return _array_track(*source)
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source) if len(source) else np.empty(0, np.int16)
    if isinstance(source, str | os.PathLike):
        file = stack.enter_context(_open_path(source))
        if not file.seekable():
            file = stack.enter_context(Spool(file))
    elif hasattr(source, "read"):
        file = stack.enter_context(Spool(cast(BinaryIO, source)))
    else:
        return _array_track(source, sample_rate)
    suffix = os.path.splitext(_name(source))[1].lower()  # noqa: PTH122 (a Path costs as much as a read)
    return stack.enter_context(_decoder(file, suffix, sample_rate))


def _open_path(path: str | os.PathLike) -> IO[bytes]:
    try:
        return io.FileIO(path)
    except ValueError as error:
        raise BrogueError(f"it is not a file name ({error})") from error


def _decoder(
    file: IO[bytes], suffix: str, sample_rate: int | None
) -> AbstractContextManager[Track]:
    """Choose by content first, since a recording's name often says the wrong format."""
    head = _peek(file, 0)
    if not head:
        raise BrogueError("it is empty: copy or record it again")
    if _MP3_IN_WAV.match(head):
        return _container(file, "wav")
    if head.startswith(sndfile.SIGNATURES):
        return sndfile.open_headed(file, head)
    if head[4:8] == b"ftyp":
        return _container(file, "mov")
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _container(file, "matroska")
    if tag := _ID3_TAG.match(head):
        return _tagged(file, tag[1])
    if suffix in HEADERLESS or (not suffix and sample_rate is not None):
        return _headerless(file, suffix or ".pcm", sample_rate)
    if _MPEG_FRAME.match(head):  # last, because bare samples often start like this
        return _mp3(file, head)
    bare = f"name headerless audio {', '.join(HEADERLESS)}"
    raise BrogueError(
        "it is not audio in a known format: use WAV, FLAC, Ogg, MP3, M4A, WebM or SPHERE, "
        f"or {bare if suffix else 'give the sample rate of bare 16-bit PCM'}"
    )


def _peek(file: IO[bytes], offset: int) -> bytes:
    file.seek(offset)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head


def _headerless(
    file: IO[bytes], suffix: str, sample_rate: int | None
) -> AbstractContextManager[Track]:
    encoding, usual_rate = HEADERLESS[suffix]
    rate = _given_rate(usual_rate if sample_rate is None else sample_rate)
    return sndfile.open_headerless(file, encoding, rate)


def _tagged(file: IO[bytes], size_field: bytes) -> AbstractContextManager[Track]:
    """A file behind an ID3 tag, whose size is written seven bits to a byte."""
    size = sum(byte << 7 * place for place, byte in enumerate(reversed(size_field)))
    head = _peek(file, 10 + size)
    return _container(file, "flac") if head.startswith(b"fLaC") else _mp3(file, head)


def _mp3(file: IO[bytes], head: bytes) -> AbstractContextManager[Track]:
    # Without such a tag in the first frame, FFmpeg only guesses the length from the bit rate.
    return _container(file, "mp3", states_length=bool(_MP3_LENGTH_TAG.search(head, 0, 64)))


def _container(
    file: IO[bytes], demuxer: str, states_length: bool = True
) -> AbstractContextManager[Track]:
    from brogue.audio.ffmpeg import open_container  # PyAV is slow to import

    return open_container(file, demuxer, states_length)


def _array_track(samples: object, sample_rate: int | None) -> Track:
    frames = as_frames(samples)
    check_not_widened(frames)
    step = BLOCK_SAMPLES // frames.shape[1]

    def blocks(first: int) -> Iterator[np.ndarray]:
        return (frames[at : at + step] for at in range(first, len(frames), step))

    return Track(_given_rate(sample_rate), frames.shape[1], len(frames), blocks)


def _given_rate(sample_rate: int | None) -> int:
    if sample_rate is None:
        raise BrogueError("bare samples do not say their rate: give the sample_rate")
    return checked_rate(sample_rate)
