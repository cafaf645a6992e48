"""The chunks of WAV and its kin, for what libsndfile would get wrong about them."""

import os
import re
from collections.abc import Iterator
from typing import IO, Literal, NamedTuple

MAX_CHUNKS = 100
MPEG_TAGS = (b"\x50\x00", b"\x55\x00")
_NAME = re.compile(rb"[\w .-]{4}")
_TAGS = (b"LIST", b"ID3", b"id3 ", b"TAG", b"APETAGEX")  # may be cut short, or not a chunk at all

type _Order = Literal["little", "big"]


class _Chunk(NamedTuple):
    name: bytes
    start: int
    size: int


def stale_lengths(file: IO[bytes], head: bytes) -> dict[int, bytes]:
    """What to write where, if samples go on past the length that the header gives.

    A recorder fills in the lengths when it closes the file, or now and then. One that crashed has
    left zero, or the length at some earlier time.
    """
    if not head.startswith((b"RIFF", b"RIFX", b"RF64", b"FORM", b".snd")):
        return {}
    order: _Order = "little" if head.startswith((b"RIFF", b"RF64")) else "big"
    size = file.seek(0, os.SEEK_END)
    try:
        if head.startswith(b".snd"):
            is_stale = int.from_bytes(head[4:8]) + int.from_bytes(head[8:12]) < size
            return {8: b"\xff" * 4} if is_stale else {}
        data = next((one for one in _chunks(file, order) if one.name in (b"data", b"SSND")), None)
        if data is None:
            return {}
        is_wide = head.startswith(b"RF64")  # its lengths are in a chunk of their own
        stated = int.from_bytes(head[28:36], order) if is_wide else data.size
        if not _samples_follow(file, data.start + stated, size, order):
            return {}
        places, width = ((20, 28), 8) if is_wide else ((4, data.start - 4), 4)
        lengths = (min(length, 256**width - 1) for length in (size - 8, size - data.start))
        return {at: one.to_bytes(width, order) for at, one in zip(places, lengths, strict=True)}
    finally:
        file.seek(0)


def start_of_mp3(file: IO[bytes], head: bytes) -> int | None:
    """Where the MP3 frames start, in a WAV file that holds them."""
    if not head.startswith(b"RIFF"):
        return None
    is_mp3, start = False, None
    for chunk in _chunks(file, "little"):
        if chunk.name == b"fmt " and not (is_mp3 := file.read(2) in MPEG_TAGS):
            break
        if chunk.name == b"data" and is_mp3:
            start = chunk.start
            break
    file.seek(0)
    return start


def _chunks(file: IO[bytes], order: _Order) -> Iterator[_Chunk]:
    at = 12
    for _ in range(MAX_CHUNKS):
        file.seek(at)
        if len(heading := file.read(8)) < 8:
            return
        size = int.from_bytes(heading[4:], order)
        yield _Chunk(heading[:4], at + 8, size)
        at += 8 + size + size % 2


def _samples_follow(file: IO[bytes], end: int, size: int, order: _Order) -> bool:
    if size - end < 10:
        return False
    file.seek(end)
    rest = file.read(10)
    for heading in (rest[:8], rest[1:9]):  # not every writer pads an odd chunk
        fits = end + 8 + int.from_bytes(heading[4:], order) <= size
        is_chunk = _NAME.match(heading) and fits and not heading.startswith(b"RIFF")
        # Three letters could be samples, so a tag without a length must be short too.
        if is_chunk or (heading.startswith(_TAGS) and size - end < 1 << 20):
            return False
    return True
