"""Bare samples as they come down a line, cut at any byte."""

import io
from functools import cache

import numpy as np
import soundfile

from brogue.errors import BrogueError

ENCODINGS = ("pcm16", "ulaw", "alaw")  # what a caller can name; a WAV header can name the rest
SAMPLE_BYTES = {
    **{"ulaw": 1, "alaw": 1, "pcm8": 1, "pcm16": 2, "pcm24": 3, "pcm32": 4},
    **{"float32": 4, "float64": 8},
}
_TYPES = {"pcm8": "u1", "pcm16": "<i2", "pcm32": "<i4", "float32": "<f4", "float64": "<f8"}


def checked_encoding(encoding: str, known: tuple[str, ...] = ENCODINGS) -> str:
    if encoding not in known:
        raise BrogueError(f"there is no encoding {encoding!r}: choose {', '.join(known)}")
    return encoding


class Unpacker:
    """Turns bytes into (frames, channels), keeping a part of a frame for the next call."""

    def __init__(self, encoding: str, channels: int = 1) -> None:
        self._encoding, self._channels = encoding, channels
        self._rest = b""

    def feed(self, data: bytes | bytearray | memoryview) -> np.ndarray:
        data = self._rest + bytes(data)
        whole = len(data) - len(data) % (SAMPLE_BYTES[self._encoding] * self._channels)
        self._rest = data[whole:]
        return _samples(data[:whole], self._encoding).reshape(-1, self._channels)


def _samples(data: bytes, encoding: str) -> np.ndarray:
    if encoding in _TYPES:
        return np.frombuffer(data, _TYPES[encoding])
    codes = np.frombuffer(data, np.uint8)
    if encoding == "pcm24":
        return np.pad(codes.reshape(-1, 3), ((0, 0), (1, 0))).view("<i4")
    return _g711(encoding)[codes]


@cache
def _g711(law: str) -> np.ndarray:
    """The sample that each of the 256 codes stands for."""
    codes = io.BytesIO(bytes(range(256)))
    layout = {"format": "RAW", "subtype": law.upper(), "samplerate": 8000, "channels": 1}
    return np.asarray(soundfile.read(codes, dtype="int16", **layout)[0])
