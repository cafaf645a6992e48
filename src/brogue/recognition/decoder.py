"""The searches through one recording, one for each grammar. It is handed the scores."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from brogue.model import Model
from brogue.recognition.compiling import CompiledGrammar
from brogue.search import Path, Search
from brogue.search.graph import Graph

Grammars = Mapping[str | None, CompiledGrammar]  # a lone grammar has no name

N_BEST = 8
WIDENING = 30
LIVE_BEAM, LIVE_ACTIVE = 16.0, 150
# Where any string of words fits, no path is a dead end, and the beam need be little wider than the
# lattice's.
LOOP_MARGIN, NEAR_MISS_MARGIN = 7.0, 3.0
MAX_KEPT_SCORES = 1 << 22  # for later searches. A longer recording does without them.
GARBAGE_COST = 0.6  # for each 10 ms frame of features, beyond the cost of the best state


class Decoder:
    def __init__(self, model: Model, grammars: Grammars, *, is_live: bool = False) -> None:
        self.model, self.grammars = model, grammars
        self._options = model.decoder_options
        if is_live:  # it needs one rough guess, and no alternatives
            beam = min(self._options.beam, LIVE_BEAM)
            self._options = replace(
                self._options, beam=beam, max_active=LIVE_ACTIVE, lattice_beam=0
            )
        self._graphs = {name: one.graph for name, one in grammars.items() if one.graph}
        self._started: list[Search] = []
        self._searches = {
            name: self._start(graph, self._beam(LOOP_MARGIN if grammars[name].is_loop else np.inf))
            for name, graph in self._graphs.items()
        }
        self._kept: list[tuple[np.ndarray, np.ndarray]] | None = None if is_live else []
        self.frames = 0

    def advance(self, scores: np.ndarray, over_silence: np.ndarray) -> None:
        """Take scores, and how far the best state of each frame leads silence."""
        # Garbage follows the best state at a fixed cost, and goes on through the gaps in speech.
        garbage_costs = np.minimum(over_silence, GARBAGE_COST * self.model.stride)
        for search in self._searches.values():
            search.advance(scores, garbage_costs)
        self.frames += len(scores)
        if self._kept is not None and self.frames * scores.shape[1] < MAX_KEPT_SCORES:
            self._kept.append((scores, garbage_costs))
        else:
            self._kept = None

    @cached_property
    def paths(self) -> dict[str | None, list[Path]]:
        """Each grammar's best distinct strings, once the last scores are in."""
        return {name: search.finish(N_BEST) for name, search in self._searches.items()}

    def force_ending(self) -> None:
        """Search again with a wide beam, if every path that could have ended fell out of it."""
        if self._kept and not any(self.paths.values()):
            for name, graph in self._graphs.items():
                self.paths[name] = self._search_again(self._start(graph, WIDENING * self._beam()))

    def near_misses(self, graph: Graph, fillers: list[tuple[int, int, float]]) -> list[Path]:
        """The best strings of a word loop, whose garbage may only stand in for these fillers.

        Each is a first frame, an end and a cost. Replacing a part with a word saves that part.
        """
        if not self._kept:
            return []
        usual = np.concatenate([costs for _, costs in self._kept]) + 1e-3
        garbage_costs = np.full(self.frames, np.inf, np.float32)
        for start, end, cost in fillers:
            garbage_costs[start:end] = usual[start:end] * cost / usual[start:end].sum()
        return self._search_again(self._start(graph, self._beam(NEAR_MISS_MARGIN)), garbage_costs)

    def best_so_far(self) -> tuple[str, ...]:
        """The likeliest words, whether or not a grammar could end there."""
        paths = filter(None, (search.best_so_far() for search in self._searches.values()))
        best = min(paths, key=lambda path: path.cost, default=None)
        return best.words if best else ()

    def endings(self) -> list[tuple[str, ...]]:
        """For each grammar that could end here, the likeliest words that end it."""
        return [path.words for search in self._searches.values() for path in search.finish()]

    @property
    def score(self) -> float:
        """Of the best path, comparable between models that share a front end."""
        self.force_ending()
        costs = [paths[0].cost for paths in self.paths.values() if paths]
        return self._started[0].ceiling - min(costs) if costs else -np.inf

    @property
    def arcs(self) -> int:
        return sum(search.arcs_visited for search in self._started)

    def _beam(self, margin: float = np.inf) -> float:
        return min(self._options.beam, self.model.decoder_options.lattice_beam + margin)

    def _start(self, graph: Graph, beam: float) -> Search:
        options = replace(self._options, beam=beam)
        self._started.append(Search(graph, self.model.durations, options))
        return self._started[-1]

    def _search_again(self, search: Search, garbage_costs: np.ndarray | None = None) -> list[Path]:
        scores, usual = map(np.concatenate, zip(*self._kept or (), strict=True))
        search.advance(scores, usual if garbage_costs is None else garbage_costs)
        return search.finish(N_BEST)
