"""Search graphs, and the one compiler that makes them from words, a lexicon and a tree."""

from brogue.graph.compiler import compile_graph
from brogue.graph.graph import Graph

__all__ = ["Graph", "compile_graph"]
