"""Large compiled graphs, kept between runs in the user's cache folder."""

from contextlib import suppress

from platformdirs import user_cache_path

from brogue import storage
from brogue.errors import BrogueError
from brogue.graph import Graph
from brogue.language.automaton import WordAutomaton
from brogue.model import Model

LEAST_ARCS = 20_000  # anything smaller compiles about as fast as it loads
MOST_GRAPHS = 8


def cached_graph(model: Model, automaton: WordAutomaton) -> Graph:
    """The cache only saves time: if it cannot be read or written, the graph is compiled."""
    if len(automaton.word) < LEAST_ARCS:
        return model.compile(automaton)
    costs = (model.tuning.word_cost, model.tuning.silence_cost)
    folder = user_cache_path("brogue") / f"graphs-{storage.FORMAT_VERSION}"
    path = folder / storage.fingerprint((automaton, model.lexicon, model.tree, costs))
    with suppress(BrogueError):
        graph: Graph = storage.load(path)
        return graph
    graph = model.compile(automaton)
    with suppress(BrogueError, OSError):
        storage.save(graph, path)
        for old in sorted(folder.iterdir(), key=lambda file: file.stat().st_mtime)[:-MOST_GRAPHS]:
            old.unlink()
    return graph
