"""Viterbi beam search over a graph, with exact N-best lists."""

from brogue.search.path import Path
from brogue.search.search import DecoderOptions, Search

__all__ = ["DecoderOptions", "Path", "Search"]
