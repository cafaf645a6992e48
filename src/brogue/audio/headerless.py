"""Audio without a header, as a PBX writes it: its suffix says how it is encoded."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import IO

import numpy as np

from brogue.audio.samples import given_rate
from brogue.audio.sndfile import open_raw
from brogue.audio.track import BLOCK_SAMPLES, Track
from brogue.errors import BrogueError

_SUBTYPES = {"pcm16": "PCM_16", "ulaw": "ULAW", "alaw": "ALAW", "gsm": "GSM610"}  # libsndfile's
ENCODINGS = (*_SUBTYPES, "g722")
G722_RATE = 16000  # though RTP calls it 8000
G722_RUN_UP_BYTES = 4000  # its adaptive filters settle in less

_LINEAR_RATES = {"": 8000, "44": 44100} | {
    str(k): 1000 * k for k in (8, 12, 16, 24, 32, 48, 96, 192)
}
# Each suffix's encoding and rate, if it has only one.
SUFFIXES: dict[str, tuple[str | None, int | None]] = {
    **dict.fromkeys(".ulaw .ul .ulw .mu .mulaw .pcmu".split(), ("ulaw", 8000)),
    **dict.fromkeys(".alaw .al .alw .pcma".split(), ("alaw", 8000)),
    **{name + k: ("pcm16", hz) for name in (".sln", ".slin") for k, hz in _LINEAR_RATES.items()},
    ".gsm": ("gsm", 8000),
    ".g722": ("g722", G722_RATE),
    ".pcm": (None, None),
    ".raw": (None, None),
}
_MEANINGS = {
    ".pcm": "a .pcm file is 8 kHz µ-law from Asterisk, and 16-bit PCM from most other programs: "
    "give the encoding ulaw, or pcm16 and the sample_rate",
    ".raw": "a .raw file is 8 kHz 16-bit PCM from Asterisk, and may be anything from elsewhere: "
    "give the sample_rate, and the encoding (pcm16, ulaw or alaw)",
}


def open_headerless(
    file: IO[bytes], suffix: str, sample_rate: int | None, encoding: str | None
) -> AbstractContextManager[Track]:
    """What the user says overrules the suffix. A rate alone means 16-bit PCM."""
    usual_encoding, usual_rate = SUFFIXES.get(suffix, (None, None))
    if suffix in _MEANINGS and not encoding and (sample_rate is None or _looks_companded(file)):
        raise BrogueError(_MEANINGS[suffix])
    encoding = encoding or usual_encoding or "pcm16"
    if encoding == "g722":
        frames = 2 * file.seek(0, os.SEEK_END)
        return nullcontext(Track(G722_RATE, 1, frames, partial(_g722_blocks, file)))
    if sample_rate is None:
        sample_rate = usual_rate if encoding == "pcm16" else 8000
    return open_raw(file, _SUBTYPES[encoding], given_rate(sample_rate))


def _looks_companded(file: IO[bytes]) -> bool:
    """Read as 16-bit samples, half of all G.711 is louder than half of full scale. No speech is."""
    levels = np.abs(np.frombuffer(file.read(1 << 20), np.int8)[1::2].astype(np.int16))
    file.seek(0)
    return bool(np.count_nonzero(levels > 64) > 0.35 * np.count_nonzero(levels > 1))


def _g722_blocks(file: IO[bytes], first: int) -> Iterator[np.ndarray]:
    from G722 import G722

    decoder = G722(G722_RATE, 64000)
    unwanted = first - 2 * file.seek(max(0, first // 2 - G722_RUN_UP_BYTES))
    while data := file.read(BLOCK_SAMPLES // 2):
        yield np.asarray(decoder.decode(data), np.int16)[unwanted:, None]
        unwanted = 0
