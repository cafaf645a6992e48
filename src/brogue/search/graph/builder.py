"""Lay sequences of tied states between nodes, sharing all that can be shared."""

import numpy as np

from brogue.search.graph.graph import ARC, NO_WORD, Graph
from brogue.util.ragged import Ragged, distinct, members, offsets_of

NO_STATE = -1


class GraphBuilder:
    """Works on all paths at once, one position at a time: no step loops over nodes or arcs."""

    def __init__(self) -> None:
        self._node_count = self._places_used = 0
        self._states: list[np.ndarray] = []
        self._places: list[np.ndarray] = []
        self._sources: list[np.ndarray] = []
        self._arcs: list[np.ndarray] = []

    def add_nodes(self, states: np.ndarray, places: np.ndarray | int = 0) -> np.ndarray:
        """The finished graph holds its nodes in order of `places`, and then as they were added."""
        self._states.append(states.astype(np.int32))
        self._places.append(np.broadcast_to(places, len(states)))
        self._node_count += len(states)
        return np.arange(self._node_count - len(states), self._node_count)

    def add_empty_nodes(self, count: int) -> np.ndarray:
        return self.add_nodes(np.full(count, NO_STATE))

    def add_arcs(
        self,
        source: np.ndarray,
        target: np.ndarray,
        cost: np.ndarray | float = 0.0,
        word: np.ndarray | int = NO_WORD,
    ) -> None:
        arcs = np.empty(len(source), ARC)
        arcs["target"], arcs["cost"], arcs["word"] = target, cost, word
        self._sources.append(source.astype(np.int32))
        self._arcs.append(arcs)

    def add_paths(
        self,
        source: np.ndarray,
        target: np.ndarray,
        sequences: Ragged,
        sequence: np.ndarray,
        cost: np.ndarray,
        word: np.ndarray | int = NO_WORD,
    ) -> None:
        """Join each source to its target through the states of `sequences[sequence]`.

        Paths from one node share their beginnings, which determinizes them; paths to one node
        share their ends, which minimizes them. The word goes on the arc between.
        """
        begin, end = sequences.offsets[sequence], sequences.offsets[sequence + 1]
        source, target, paid = source.copy(), target.copy(), np.zeros_like(cost)
        # A path's nodes lie side by side in memory, which spares the search most cache misses.
        places = self._places_used + offsets_of(end - begin)[:-1] - begin
        self._places_used += int((end - begin).sum())
        live = np.flatnonzero(begin < end)
        while len(live):
            example, group = distinct(source[live], sequences.values[begin[live]])
            shared = np.bincount(group) > 1
            # Pay the cheapest path's cost at once, so that the beam can act on it early.
            least = np.full(len(example), np.inf, cost.dtype)
            np.minimum.at(least, group, cost[live])
            leaders = live[example[shared]]
            nodes = self.add_nodes(
                sequences.values[begin[leaders]], places[leaders] + begin[leaders]
            )
            self.add_arcs(source[leaders], nodes, least[shared] - paid[leaders])
            live, group = live[shared[group]], group[shared[group]]
            source[live], paid[live] = nodes[np.cumsum(shared)[group] - 1], least[group]
            begin[live] += 1
            live = live[begin[live] < end[live]]
        live = np.flatnonzero(begin < end)
        while len(live):
            end[live] -= 1
            example, group = distinct(target[live], sequences.values[end[live]])
            leaders = live[example]
            nodes = self.add_nodes(sequences.values[end[leaders]], places[leaders] + end[leaders])
            self.add_arcs(nodes, target[leaders])
            target[live] = nodes[group]
            live = live[begin[live] < end[live]]
        self.add_arcs(source, target, cost - paid, word)

    def allow_skipping(self, skippable: tuple[int, ...]) -> None:
        """Turn each node in these states into a choice: go through the state, or straight on."""
        states, first_arc, arcs = self._tables()
        choices = np.flatnonzero(np.isin(states, skippable))
        owner, onward = members(first_arc, choices)
        detours = self.add_nodes(states[choices], self._places_used)
        states[choices] = NO_STATE
        self.add_arcs(choices, detours)
        self.add_arcs(detours[owner], *(arcs[name][onward] for name in ("target", "cost", "word")))

    def finish(
        self, vocabulary: tuple[str, ...], starts: np.ndarray, lookahead: np.ndarray
    ) -> Graph:
        self._put_in_place()
        states, first_arc, arcs = self._tables()
        instant = (states[self._sources[0]] < 0) & (states[arcs["target"]] < 0)
        source, target = self._sources[0][instant], arcs["target"][instant]
        while (late := states[target] >= states[source]).any():
            np.minimum.at(states, target[late], states[source[late]] - 1)
        arcs["state"] = states[arcs["target"]]
        first_arc, starts = first_arc.astype(np.int32), starts.astype(np.int32)
        return Graph(vocabulary, first_arc, arcs, starts, lookahead, levels=-int(states.min()))

    def _put_in_place(self) -> None:
        """Renumber the nodes. Empty ones, if they were added first, keep their numbers."""
        order = np.argsort(np.concatenate(self._places), kind="stable")
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order), dtype=np.int32)
        self._states, self._places = [np.concatenate(self._states)[order]], []
        for sources, arcs in zip(self._sources, self._arcs, strict=True):
            sources[:], arcs["target"] = numbers[sources], numbers[arcs["target"]]

    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Gather what has been added, with the arcs in order of their sources."""
        sources = np.concatenate(self._sources)
        order = np.argsort(sources, kind="stable")
        self._states = [np.concatenate(self._states)]
        self._sources, self._arcs = [sources[order]], [np.concatenate(self._arcs).take(order)]
        first_arc = offsets_of(np.bincount(sources, minlength=self._node_count))
        return self._states[0], first_arc, self._arcs[0]
