"""Large compiled graphs, kept between runs in the user's cache folder."""

from contextlib import suppress
from pathlib import Path

from brogue.errors import BrogueError
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search.graph import Graph
from brogue.util import storage

MIN_ARCS = 20_000  # anything smaller compiles about as fast as it loads
MAX_GRAPHS = 8


def cached_graph(model: Model, automaton: WordAutomaton) -> Graph:
    """The cache only saves time: if it cannot be read or written, the graph is compiled."""
    if len(automaton.word) < MIN_ARCS:
        return model.compile(automaton)
    path = _place(model, automaton)
    with suppress(BrogueError):
        graph: Graph = storage.load(path)
        with suppress(OSError):
            path.touch()  # the graphs that were used longest ago go first
        if graph.arcs["state"].max() <= model.tree.state_count:  # the last is garbage's
            return graph
    graph = model.compile(automaton)
    with suppress(BrogueError, OSError):
        path.unlink(missing_ok=True)
        storage.save(graph, path, private=True)  # it holds the user's phrases
        path.parent.chmod(0o700)
        by_age = sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime_ns)
        for old in by_age[:-MAX_GRAPHS]:
            old.unlink()
    return graph


def _place(model: Model, automaton: WordAutomaton) -> Path:
    from importlib.metadata import version

    from platformdirs import user_cache_path

    costs = (model.decoder_options.word_cost, model.decoder_options.silence_cost)
    inputs = (version("brogue"), automaton, model.lexicon, model.tree, costs)
    return user_cache_path("brogue") / "graphs" / storage.fingerprint(inputs)
