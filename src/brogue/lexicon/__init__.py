"""How words are pronounced, and how text becomes words."""

from brogue.lexicon.lexicon import Lexicon, Pronunciation
from brogue.lexicon.reading import read_lexicon

__all__ = ["Lexicon", "Pronunciation", "read_lexicon"]
