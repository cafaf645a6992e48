"""Transcribed speech, from the files that people keep it in."""

from brogue.corpus.reading import CorpusError, read_corpus, survey_corpus
from brogue.corpus.splits import hold_out, shards
from brogue.corpus.utterance import Utterance, vocabulary_of

__all__ = [
    "CorpusError",
    "Utterance",
    "hold_out",
    "read_corpus",
    "shards",
    "survey_corpus",
    "vocabulary_of",
]
