"""Audio in any common form, as mono samples at the rate a model wants."""

from brogue.audio.convert import Resampler
from brogue.audio.encodings import ENCODINGS
from brogue.audio.live_wav import LiveWav
from brogue.audio.reading import MAX_SECONDS, Header, blocks, header, load
from brogue.audio.sources import SUFFIXES, Source

__all__ = [
    "ENCODINGS",
    "MAX_SECONDS",
    "SUFFIXES",
    "Header",
    "LiveWav",
    "Resampler",
    "Source",
    "blocks",
    "header",
    "load",
]
