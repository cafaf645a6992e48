"""Word automata: what grammars, n-grams and transcripts all become before they meet a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

NO_BACKOFF = -1
GARBAGE = "<garbage>"  # the word that any speech fits
ASIDE = "<aside>"  # garbage around an answer, which casts doubt if there is much of it
GARBAGE_WORDS = (ASIDE, GARBAGE)


@dataclass(frozen=True, eq=False)
class WordAutomaton:
    """A weighted acceptor in which every arc holds a word. Costs are negative natural logs.

    The only empty move is an n-gram's back-off. Several starts put many automata in one.
    """

    vocabulary: tuple[str, ...]
    starts: np.ndarray  # int32 states
    source: np.ndarray  # int32, for each arc
    target: np.ndarray  # int32, for each arc
    word: np.ndarray  # int32 index into the vocabulary, for each arc
    cost: np.ndarray  # float32, for each arc
    final_cost: np.ndarray  # float32, for each state; infinite unless the words may end there
    backoff: np.ndarray  # int32, for each state: the state of its shorter history, or NO_BACKOFF
    backoff_cost: np.ndarray  # float32, for each state

    @property
    def state_count(self) -> int:
        return len(self.final_cost)

    def without(self, word: str) -> Self:
        if word not in self.vocabulary:
            return self
        kept = self.word != self.vocabulary.index(word)
        arcs = {name: getattr(self, name)[kept] for name in ("source", "target", "word", "cost")}
        return replace(self, **arcs)

    def trace(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each word on the cheapest path that holds them all: its cost, and what the state
        before it adds to that if its choices are made to sum to one. There is no backing off."""
        order, keys, numbers, normalizers = self._index
        reached: dict[int, tuple[float, tuple]] = {int(self.starts[0]): (0.0, ())}
        for word in words:
            before, reached = reached, {}
            for state, (cost, trail) in before.items():
                key = state * len(numbers) + numbers[word]
                for arc in order[slice(*keys.searchsorted((key, key + 1)))].tolist():
                    target, total = int(self.target[arc]), cost + float(self.cost[arc])
                    if target not in reached or total < reached[target][0]:
                        reached[target] = (total, (trail, arc))
        end = min(reached, key=lambda state: reached[state][0] + self.final_cost[state])
        arcs, trail = [], reached[end][1]
        while trail:
            trail, arc = trail
            arcs.append(arc)
        return self.cost[arcs[::-1]], normalizers[self.source[arcs[::-1]]]

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray, dict[str, int], np.ndarray]:
        keys = self.source.astype(np.int64) * len(self.vocabulary) + self.word
        order = np.argsort(keys)
        weights = np.bincount(self.source, np.exp(-self.cost.astype(float)), self.state_count)
        numbers = {word: number for number, word in enumerate(self.vocabulary)}
        return order, keys[order], numbers, np.log(weights + np.exp(-self.final_cost) + 1e-30)

    @classmethod
    def from_arcs(
        cls,
        arcs: Iterable[tuple[int, int, str, float]],
        finals: dict[int, float],
        starts: Sequence[int] = (0,),
    ) -> Self:
        """Build from (source, target, word, cost) rows and the cost of ending in each state."""
        sources, targets, words, costs = list(zip(*arcs, strict=True)) or [(), (), (), ()]
        index = {word: number for number, word in enumerate(sorted(set(words)))}
        state_count = 1 + max([*sources, *targets, *finals, *starts])
        final_cost = np.full(state_count, np.inf, np.float32)
        final_cost[list(finals)] = list(finals.values())
        return cls(
            vocabulary=tuple(index),
            starts=np.array(starts, np.int32),
            source=np.array(sources, np.int32),
            target=np.array(targets, np.int32),
            word=np.array([index[word] for word in words], np.int32),
            cost=np.array(costs, np.float32),
            final_cost=final_cost,
            backoff=np.full(state_count, NO_BACKOFF, np.int32),
            backoff_cost=np.zeros(state_count, np.float32),
        )

    @classmethod
    def from_transcripts(cls, transcripts: Iterable[Sequence[str]]) -> Self:
        """One chain of words, with its own start, for each transcript."""
        arcs, finals, starts = [], {}, [0]
        for words in transcripts:
            states = range(starts[-1], starts[-1] + len(words) + 1)
            arcs += [(*step, word, 0.0) for step, word in zip(pairwise(states), words, strict=True)]
            finals[states[-1]] = 0.0
            starts.append(states[-1] + 1)
        return cls.from_arcs(arcs, finals, starts[:-1])

    @classmethod
    def loop(cls, vocabulary: Sequence[str], length: int | None = None) -> Self:
        """Any string of these words: one or more, or exactly `length`."""
        steps = list(pairwise(range(length + 1))) if length else [(0, 1), (1, 1)]
        arcs = [(*step, word, 0.0) for step in steps for word in vocabulary]
        return cls.from_arcs(arcs, {length or 1: 0.0})
