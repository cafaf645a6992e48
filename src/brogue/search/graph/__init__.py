"""Search graphs, and the one compiler that makes them from words, a lexicon and a tree."""

from brogue.search.graph.compiler import compile_graph
from brogue.search.graph.graph import Graph

__all__ = ["Graph", "compile_graph"]
