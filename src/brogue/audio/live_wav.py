"""Taking the WAV header off live audio, for clients that send a file as it is."""

import struct
from typing import NamedTuple

import numpy as np

from brogue.audio.convert import Converter
from brogue.audio.encodings import ENCODINGS, SAMPLE_BYTES, Unpacker
from brogue.audio.samples import MAX_ARRAY_CHANNELS, checked_rate
from brogue.errors import BrogueError

MAX_HEADER_BYTES = 1 << 20
_EXTENSIBLE = 0xFFFE
_FORMAT_TAGS = {1: "pcm{bits}", 3: "float{bits}", 6: "alaw", 7: "ulaw"}
_STARTS = (b"RIFF", b"RF64")
_TRAILERS = (b"LIST", b"id3 ", b"ID3 ", b"cue ", b"JUNK", b"bext", b"iXML", b"smpl", b"fact")


class WavFormat(NamedTuple):
    rate: int
    encoding: str
    channels: int


class LiveWav:
    """Gives the audio of a stream that may start with a WAV header, however it is cut up.

    Once `feed` has returned any bytes, `rate` and `encoding` say what the header said, or are None
    if there was none. The bytes are always mono, in one of `ENCODINGS`. `channel` counts from 1.
    """

    def __init__(self, channel: int | None = None) -> None:
        self.rate: int | None = None
        self.encoding: str | None = None
        self._channel = channel
        self._format: WavFormat | None = None
        self._decoding: tuple[Unpacker, Converter] | None = None
        self._waiting = b""
        self._audio_bytes: float = 0  # until the next place where a chunk could start

    def feed(self, data: bytes) -> bytes:
        if self._audio_bytes >= len(data) and not (self._waiting or self._decoding):
            self._audio_bytes -= len(data)
            return data
        self._waiting += data
        audio = []
        while self._waiting and (self._audio_bytes or self._read_chunks()):
            count = int(min(self._audio_bytes, len(self._waiting)))
            audio.append(self._waiting[:count])
            self._waiting = self._waiting[count:]
            self._audio_bytes -= count
        if self._decoding is None:
            return b"".join(audio)
        unpacker, converter = self._decoding
        return _pcm16(converter.feed(unpacker.feed(b"".join(audio))))

    def finish(self) -> bytes:
        """The audio that was held back."""
        return b"" if self._decoding is None else _pcm16(self._decoding[1].finish())

    def _read_chunks(self) -> bool:
        """Take what is not audio off the front. False if more bytes must come first."""
        names = _STARTS if self._format is None else _STARTS + _TRAILERS
        # A chunk of odd length is followed by a byte of padding.
        head = self._waiting if self._format is None else self._waiting.removeprefix(b"\0")
        size = int.from_bytes(head[4:8], "little")
        if not any(name.startswith(head[:4]) for name in names):
            self._audio_bytes = np.inf  # there is no header, or it gave the length too early
        elif head.startswith(_STARTS) and (header := _header(head)):
            stated, start, self._audio_bytes = header
            self._waiting = head[start:]
            self._adopt(stated)
        elif head.startswith(_TRAILERS) and len(head) >= 8 + size:
            self._waiting = head[8 + size :]
        elif len(head) > MAX_HEADER_BYTES:
            raise BrogueError("the WAV header has no end: send the samples without it")
        else:
            return False
        return True

    def _adopt(self, stated: WavFormat) -> None:
        if self._format is not None:  # some clients wrap each piece in a header of its own
            if stated != self._format:
                raise BrogueError("the WAV's rate or encoding changes part-way: keep to one")
            return
        self._format, self.rate, self.encoding = stated, stated.rate, stated.encoding
        if stated.channels > 1 or stated.encoding not in ENCODINGS or self._channel:
            self.encoding = "pcm16"
            converter = Converter(stated.rate, stated.rate, self._channel)
            self._decoding = Unpacker(stated.encoding, stated.channels), converter


def _header(head: bytes) -> tuple[WavFormat, int, int] | None:
    """The format, where the samples start and their stated length; None if it is not all here."""
    layout, at = b"", 12
    while at + 8 <= len(head):
        name, size = struct.unpack_from("<4sI", head, at)
        at += 8
        if name == b"data":
            return _format(layout), at, size
        if name == b"fmt ":
            layout = head[at : at + size]
        at += size + size % 2
    return None


def _format(layout: bytes) -> WavFormat:
    tag, channels, rate, bits = struct.unpack_from("<HHI6xH", layout.ljust(16, b"\0"))
    if tag == _EXTENSIBLE:
        tag = int.from_bytes(layout[24:26], "little")
    encoding = _FORMAT_TAGS.get(tag, "").format(bits=bits)
    if encoding not in SAMPLE_BYTES or not 1 <= channels <= MAX_ARRAY_CHANNELS:
        raise BrogueError("the WAV header is damaged or names a codec: send PCM, µ-law or A-law")
    return WavFormat(checked_rate(rate), encoding, channels)


def _pcm16(samples: np.ndarray) -> bytes:
    return (samples * 32768).round().clip(-32768, 32767).astype("<i2").tobytes()
