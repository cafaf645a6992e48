"""Opening a path, a stream, bytes or an array with the decoder that it needs."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import IO, BinaryIO, cast

import numpy as np

from brogue.audio import headerless, riff, sndfile
from brogue.audio.encodings import checked_encoding
from brogue.audio.samples import as_frames, check_not_widened, checked_rate, given_rate
from brogue.audio.spool import Spool
from brogue.audio.track import BLOCK_SAMPLES, Track
from brogue.errors import BrogueError, needs_extra
from brogue.util.files import reason

Source = str | os.PathLike | BinaryIO | bytes | np.ndarray | tuple[np.ndarray, int]

HEADED_SUFFIXES = frozenset(
    ".aif .aiff .au .flac .m4a .mp3 .mp4 .oga .ogg .opus .sph .wav .webm".split()
)
SUFFIXES = HEADED_SUFFIXES.union(headerless.SUFFIXES)
HEAD_BYTES = 1024
_MPEG_FRAME = re.compile(rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]")
_ID3_TAG = re.compile(rb"ID3[\x02-\x04]..([\x00-\x7f]{4})", re.DOTALL)


@contextmanager
def open_track(
    source: Source, sample_rate: int | None = None, encoding: str | None = None
) -> Iterator[Track]:
    """Open any source. Every error, from here or from the block, comes out naming it."""
    try:
        with ExitStack() as stack:
            track = _open(source, sample_rate, encoding, stack)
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


def _open(source: Source, sample_rate: int | None, encoding: str | None, stack: ExitStack) -> Track:
    if encoding is not None:
        checked_encoding(encoding, headerless.ENCODINGS)
    if isinstance(source, tuple) and len(source) == 2 and isinstance(source[0], np.ndarray):
        return _array_track(*source)
    if isinstance(source, np.ndarray) and source.dtype == np.uint8 and encoding:
        source = source.tobytes()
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
    return stack.enter_context(_decoder(file, suffix, sample_rate, encoding))


def _open_path(path: str | os.PathLike) -> IO[bytes]:
    try:
        return io.FileIO(path)
    except ValueError as error:
        raise BrogueError(f"it is not a file name ({error})") from error


def _decoder(
    file: IO[bytes], suffix: str, sample_rate: int | None, encoding: str | None
) -> AbstractContextManager[Track]:
    """Choose by content first, since a recording's name often says the wrong format."""
    head = _peek(file, 0)
    if not head:
        raise BrogueError("it is empty: copy or record it again")
    if (start := riff.start_of_mp3(file, head)) is not None:
        return _mp3(file, start)
    if head.startswith(sndfile.SIGNATURES):
        return sndfile.open_headed(file, head)
    if head[4:8] == b"ftyp":
        return _container(file, "mov", "M4A or MP4")
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _container(file, "matroska", "WebM")
    if tag := _ID3_TAG.match(head):
        return _tagged(file, tag[1])
    if encoding or suffix in headerless.SUFFIXES or (not suffix and sample_rate is not None):
        return headerless.open_headerless(file, suffix, sample_rate, encoding)
    if _MPEG_FRAME.match(head):  # last, because bare samples often start like this
        return _mp3(file, 0)
    raise BrogueError(
        "it is not audio in a known format: use WAV, FLAC, Ogg, MP3, M4A, WebM or SPHERE, "
        "or give the encoding and sample_rate of headerless audio"
    )


def _peek(file: IO[bytes], offset: int) -> bytes:
    file.seek(offset)
    head = file.read(HEAD_BYTES)
    file.seek(0)
    return head


def _tagged(file: IO[bytes], size_field: bytes) -> AbstractContextManager[Track]:
    """A file behind an ID3 tag, whose size is written seven bits to a byte."""
    start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(size_field)))
    head = _peek(file, start)
    return sndfile.open_headed(file, head) if head.startswith(b"fLaC") else _mp3(file, start)


# These two decoders are slow to import.
def _mp3(file: IO[bytes], start: int) -> AbstractContextManager[Track]:
    from brogue.audio.mp3 import open_mp3

    return open_mp3(file, start)


def _container(file: IO[bytes], demuxer: str, name: str) -> AbstractContextManager[Track]:
    with needs_extra("ffmpeg", f"reading {name}"):
        from brogue.audio.ffmpeg import open_container

    return open_container(file, demuxer)


def _array_track(samples: object, sample_rate: int | None) -> Track:
    frames = as_frames(samples)
    check_not_widened(frames)
    step = BLOCK_SAMPLES // frames.shape[1]

    def blocks(first: int) -> Iterator[np.ndarray]:
        return (frames[at : at + step] for at in range(first, len(frames), step))

    return Track(given_rate(sample_rate), frames.shape[1], len(frames), blocks)
