"""WAV, FLAC, Ogg, SPHERE, AIFF, AU and headerless audio, decoded by libsndfile."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO

import numpy as np
import soundfile

from brogue.audio import riff
from brogue.audio.spool import Spool
from brogue.audio.track import BLOCK_SAMPLES, TRUNCATED, Track
from brogue.errors import BrogueError

SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"OggS", b"NIST_1A", b"FORM", b".snd")
UNKNOWN_FRAMES = 2**63 - 1
# A program that writes to a pipe cannot go back to fill in the length, so it puts about 2 or 4 GiB.
PLACEHOLDER_BYTES = 0x7F00_0000
LONGEST_OGG_PAGE = 65_307

# libsndfile shortens a truncated file to what is there, and says so only in its log.
_SHORT_DATA = re.compile(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)")
_SHORT_RF64 = re.compile(r"count (\d+) does not match value from 'ds64' chunk of (\d+)")
_SPHERE_FRAMES = re.compile(rb"\ANIST_1A.*?sample_count -i (\d+)", re.DOTALL)


class _Sound(soundfile.SoundFile):
    """Reads straight on. SoundFile seeks around every read, which restarts a lossy decoder."""

    def seekable(self) -> bool:
        return False

    def skip(self, frames: int) -> None:
        if super().seekable():
            self.seek(frames)
        else:
            for done in range(0, frames, BLOCK_SAMPLES):
                self.read(min(BLOCK_SAMPLES, frames - done), "int16")


@contextmanager
def open_headed(file: IO[bytes], head: bytes) -> Iterator[Track]:
    """Open a file that starts with one of `SIGNATURES`. `head` is its first bytes."""
    if head.startswith(b"OggS") and _ends_inside_ogg_page(file):
        raise BrogueError(TRUNCATED)
    with ExitStack() as stack:
        if repairs := riff.stale_lengths(file, head):
            file = stack.enter_context(Spool(file))
            for offset, length in repairs.items():
                file.seek(offset)
                file.write(length)
            file.seek(0)
        sound = stack.enter_context(_opened(file))
        if _is_truncated(sound, head):
            raise BrogueError(TRUNCATED)
        yield _track(sound)


@contextmanager
def open_raw(file: IO[bytes], encoding: str, rate: int) -> Iterator[Track]:
    """Open bare mono samples in one of libsndfile's subtypes."""
    endian = "LITTLE" if encoding == "PCM_16" else "FILE"
    with _opened(
        file, format="RAW", subtype=encoding, samplerate=rate, channels=1, endian=endian
    ) as sound:
        yield _track(sound)


@contextmanager
def _opened(file: IO[bytes], **layout: str | int) -> Iterator[_Sound]:
    # libsndfile closes a descriptor that it cannot make sense of, so it gets its own.
    handle = file if isinstance(file, Spool) else os.dup(file.fileno())
    try:
        with _Sound(handle, **layout) as sound:
            yield sound
    except soundfile.LibsndfileError as error:
        cause = error.error_string.removeprefix("Error : ").rstrip(". ")
        raise BrogueError(
            f"the audio is truncated, damaged or in an unknown encoding ({cause}): "
            "copy it again, or convert it to PCM WAV"
        ) from error


def _track(sound: _Sound) -> Track:
    frames = None if sound.frames == UNKNOWN_FRAMES else sound.frames
    return Track(sound.samplerate, sound.channels, frames, partial(_blocks, sound))


def _blocks(sound: _Sound, first: int) -> Iterator[np.ndarray]:
    if first:
        sound.skip(first)
    left = sound.frames - first
    while left > 0:
        block = sound.read(min(left, BLOCK_SAMPLES // sound.channels), "float32", always_2d=True)
        if not len(block):
            break
        left -= len(block)
        yield block
    if left > 0 and sound.frames != UNKNOWN_FRAMES:
        raise BrogueError(TRUNCATED)


def _is_truncated(sound: _Sound, head: bytes) -> bool:
    log = sound.extra_info
    if found := _SHORT_DATA.search(log):
        return int(found[2]) < int(found[1]) < PLACEHOLDER_BYTES
    if found := _SHORT_RF64.search(log):
        return int(found[1]) < int(found[2])
    if promised := _SPHERE_FRAMES.match(head):
        return sound.frames < float(promised[1])
    return False


def _ends_inside_ogg_page(file: IO[bytes]) -> bool:
    """Ogg states no total length, but each page's header lists the sizes of its segments."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - LONGEST_OGG_PAGE))
    _, found, page = file.read(LONGEST_OGG_PAGE).rpartition(b"OggS")
    file.seek(0)
    segments = int.from_bytes(page[22:23])
    return bool(found) and len(page) < 23 + segments + sum(page[23 : 23 + segments])
