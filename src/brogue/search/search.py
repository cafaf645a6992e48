"""The search through one recording, fed a block of scores at a time."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

from brogue.acoustic.hmm.durations import Durations
from brogue.search.graph import Graph
from brogue.search.lattice import LINK, NO_LINK, UNMARKED, best_strings, prune
from brogue.search.path import Path
from brogue.search.viterbi import TOKEN, advance, frame_costs
from brogue.util.storage import require, storable

MAX_TOKENS = 400_000
FIRST_LINKS = 1 << 15
MAX_KEPT_LINKS = 1 << 18  # past this, a long recording keeps only closer alternatives


@storable("Tuning")
@dataclass(frozen=True)
class DecoderOptions:
    """Costs and beams are in the units of a grammar's weights: negative natural logs."""

    acoustic_scale: float = 1 / 12
    duration_scale: float = 0.1
    word_cost: float = 0.0
    silence_cost: float = 0.5
    beam: float = 13.0
    max_active: int = 7000
    lattice_beam: float = 6.0  # alternatives further than this from the best are dropped
    margins: tuple[float, float] = (0.0, 0.0)  # seconds by which a word outlasts its states

    def check(self) -> None:
        costs = [self.acoustic_scale, self.duration_scale, self.word_cost, self.silence_cost]
        are_finite = len(self.margins) == 2 and np.isfinite([*costs, *self.margins]).all()
        has_room = isinstance(self.max_active, int) and self.max_active > 0 and self.beam > 0
        require(
            are_finite and has_room and self.acoustic_scale > 0, "a decoder option is impossible"
        )


class Search:
    def __init__(
        self,
        graph: Graph,
        durations: Durations,
        options: DecoderOptions,
        *,
        start: int = 0,
        states: np.ndarray | None = None,
        traces_states: bool = False,
    ) -> None:
        """Search from the graph's start number `start`, on scores for `states` or for all."""
        self.frames = 0
        self.arcs_visited = 0
        self.ceiling = 0.0  # the scaled score of the best state in each frame, summed
        self._graph, self._options, self._traces_states = graph, options, traces_states
        self._durations = _scaled(durations, options.duration_scale)
        self._columns = np.arange(len(durations.stay) + 1, dtype=np.int32)
        if states is not None:
            self._columns[:] = len(states)  # with garbage, in the column that follows the scores
            self._columns[states] = np.arange(len(states))
        self._width = len(durations.stay if states is None else states) + 1
        self._lattice_beam = float(options.lattice_beam)
        self._slots = np.empty(graph.node_count, np.int32)  # checked when read, so never cleared
        self._tokens = np.empty(min(2 * graph.node_count, MAX_TOKENS), TOKEN)
        self._tokens[0], self._active = (0.0, graph.starts[start], -1, 0, 0), 1
        self._links = np.empty(FIRST_LINKS, LINK)
        self._links[0], self._linked = (NO_LINK, NO_LINK, -1, UNMARKED, 0, 0.0), 1

    def advance(self, scores: np.ndarray, garbage_costs: np.ndarray | float = np.inf) -> None:
        """Search on through a block of scores, a row for each frame."""
        costs = np.empty((len(scores), self._width), np.float32)
        scores = np.ascontiguousarray(scores, np.float32)
        self.ceiling += frame_costs(scores, scores.max(axis=1), self._options.acoustic_scale, costs)
        costs[:, -1] = garbage_costs
        while len(costs) and self._active:
            done, self._active, self._linked, visited = self._step(costs, self._tokens)
            self.frames += done
            self.arcs_visited += visited
            if len(costs := costs[done:]):
                self._make_room()

    def best_so_far(self) -> Path | None:
        """The best path, whether or not the graph could end there."""
        if not self._active:
            return None
        best = self._tokens[self._tokens["cost"][: self._active].argmin()]
        events = prune(self._links[: self._linked], np.array([best["link"]]), 0.0)
        return Path(self._graph.vocabulary, events, self.frames, float(best["cost"]))

    def finish(self, most: int = 1) -> list[Path]:
        """The best paths to the graph's end with distinct words. The search can go on after."""
        if not self._active:
            return []
        no_frame = np.full((1, self._width), np.inf, np.float32)
        while True:
            tokens = np.empty_like(self._tokens)
            tokens[: self._active] = self._tokens[: self._active]
            done, reached, linked, _ = self._step(no_frame, tokens, beam=np.inf)
            if done:
                break
            self._make_room()
        if not reached:
            return []
        beam = self._lattice_beam if most > 1 else 0.0
        events, lengths, extras = best_strings(
            prune(self._links[:linked], tokens["link"][:1].copy(), beam), most, self._graph.garbage
        )
        ends, cost = accumulate(lengths.tolist()), float(tokens["cost"][0])
        return [
            Path(
                self._graph.vocabulary, events[end - length : end][::-1], self.frames, cost + extra
            )
            for end, length, extra in zip(ends, lengths.tolist(), extras.tolist(), strict=True)
            if extra <= beam
        ]

    def _step(
        self, costs: np.ndarray, tokens: np.ndarray, beam: float | None = None
    ) -> tuple[int, int, int, int]:
        graph, options = self._graph, self._options
        most = MAX_TOKENS if beam else options.max_active
        return advance(
            (graph.first_arc, graph.arcs, graph.lookahead, graph.levels),
            self._durations,
            (float(beam or options.beam), most, self._lattice_beam),
            costs,
            self._columns,
            self.frames,
            self._traces_states,
            tokens,
            self._active,
            self._slots,
            self._links,
            self._linked,
        )

    def _make_room(self) -> None:
        """Drop the links that no token leads back to, and grow if that frees too few."""
        ends = self._tokens["link"][: self._active].copy()
        kept = prune(self._links[: self._linked], ends, self._lattice_beam)
        self._tokens["link"][: self._active] = ends
        if len(kept) > MAX_KEPT_LINKS:
            self._lattice_beam /= 2
        if 4 * len(kept) > self._linked:
            self._links = np.empty(2 * len(self._links), LINK)
        self._links[: len(kept)], self._linked = kept, len(kept)


@lru_cache(maxsize=8)
def _scaled(durations: Durations, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The costs of staying and of leaving, with a last row for the garbage state."""
    timeless = np.zeros((1, durations.stay.shape[1]), np.float32)
    return (
        np.concatenate([np.float32(scale) * durations.stay, timeless]),
        np.concatenate([np.float32(scale) * durations.leave, timeless]),
    )
