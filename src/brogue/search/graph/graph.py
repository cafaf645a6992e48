"""The flat arrays that the search walks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brogue.language.automaton import GARBAGE_WORDS
from brogue.util.ragged import are_offsets, members
from brogue.util.storage import are_indices, require, storable

NO_WORD = -1
# An arc repeats its target's state, so the search can drop it without a look at the target.
ARC = np.dtype([("target", "i4"), ("state", "i4"), ("word", "i4"), ("cost", "f4")], align=True)


@storable("Graph")
@dataclass(frozen=True, eq=False)
class Graph:
    """A node either emits in a tied state, with a self-loop implied, or takes no time.

    Those that take none have the state -level, and arcs among them lead to higher levels only.
    The first `junctions` nodes lie between words, and the next one is where every path ends.
    """

    vocabulary: tuple[str, ...]
    first_arc: np.ndarray  # the arcs of node n are first_arc[n] up to first_arc[n + 1]
    arcs: np.ndarray
    starts: np.ndarray
    lookahead: np.ndarray  # for each junction: what is paid before it of the grammar's next cost
    levels: int

    def check(self) -> None:
        arcs, nodes = self.arcs, self.node_count
        require(
            arcs.dtype == ARC
            and are_offsets(self.first_arc, len(arcs))
            and are_indices(np.append(arcs["target"], self.starts), nodes)
            and are_indices(arcs["word"] + 1, len(self.vocabulary) + 1)
            and self.junctions < nodes,
            "an arc leads outside the graph",
        )

    @property
    def junctions(self) -> int:
        return len(self.lookahead)

    @cached_property
    def garbage(self) -> int:
        """The number of the word that may stand for anything around an answer, if there is one."""
        held = (self.vocabulary.index(word) for word in GARBAGE_WORDS if word in self.vocabulary)
        return next(held, NO_WORD)

    @property
    def node_count(self) -> int:
        return len(self.first_arc) - 1

    def start_of_each_arc(self) -> np.ndarray:
        """Which start leads to each arc, or -1, in a graph whose starts share no arcs."""
        start_of = np.full(len(self.arcs), -1)
        seen = np.zeros(self.node_count, bool)
        nodes, origins = self.starts, np.arange(len(self.starts))
        while len(nodes):
            seen[nodes] = True
            owner, arcs = members(self.first_arc, nodes)
            start_of[arcs] = origins[owner]
            nodes, first = np.unique(self.arcs["target"][arcs], return_index=True)
            nodes, origins = nodes[~seen[nodes]], origins[owner[first[~seen[nodes]]]]
        return start_of
