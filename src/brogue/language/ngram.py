"""Back-off n-grams of any order."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from brogue.errors import BrogueError, some
from brogue.language import arpa
from brogue.language.arpa import Grams
from brogue.language.automaton import NO_BACKOFF, WordAutomaton
from brogue.lexicon import Lexicon
from brogue.lexicon.tags import without_tags
from brogue.util.ragged import Ragged, offsets_of

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
ROOT, ABSENT = 0, -1

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class NGram:
    """A trie with a node for each n-gram, shortest first. The root is the empty history."""

    vocabulary: tuple[str, ...]
    keys: np.ndarray  # sorted: each node's parent times the vocabulary's size, plus its last word
    cost: np.ndarray  # negative natural logs
    backoff_cost: np.ndarray
    offsets: np.ndarray  # the n-grams of n words are the nodes from offsets[n] up to offsets[n + 1]

    @classmethod
    def of(cls, vocabulary: Sequence[str], orders: Iterable[Grams]) -> Self:
        """Of n-grams listed twice, as they are when case is ignored, the likelier stays."""
        nothing = np.zeros(1, np.float32)
        trie = cls(tuple(vocabulary), np.array([-1]), nothing, nothing, np.array([0, 1]))
        for grams in orders:
            history = np.full(len(grams.cost), ROOT)
            for words in grams.words.T[:-1]:
                history = trie.child(history, words)
            if orphans := np.count_nonzero(history == ABSENT):
                log.warning("%d n-grams are left out: their histories are not listed", orphans)
            rows = np.flatnonzero(history != ABSENT)
            rows = rows[np.argsort(grams.cost[rows], kind="stable")]
            keys = history[rows] * len(vocabulary) + grams.words[rows, -1]
            keys, first = np.unique(keys, return_index=True)
            trie = cls(
                trie.vocabulary,
                np.append(trie.keys, keys),
                np.append(trie.cost, grams.cost[rows[first]]),
                np.append(trie.backoff_cost, grams.backoff_cost[rows[first]]),
                np.append(trie.offsets, len(trie.keys) + len(keys)),
            )
        return trie

    @property
    def order(self) -> int:
        return len(self.offsets) - 2

    def child(self, history: np.ndarray, word: np.ndarray) -> np.ndarray:
        """The node for each history with one more word. Either of them may be ABSENT."""
        keys = history * len(self.vocabulary) + word
        found = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where((self.keys[found] == keys) & (history >= 0) & (word >= 0), found, ABSENT)

    def perplexity(self, sentences: Iterable[Sequence[str]]) -> tuple[float, float]:
        """Over known words and sentence ends, as SRILM has it; and the percent of unknown words."""
        rows = [[self._number(word) for word in (START, *words, END)] for words in sentences]
        text = Ragged.from_rows([np.array(row) for row in rows])
        spoken = np.ones(len(text.values), bool)
        spoken[text.offsets[:-1]] = False
        costs = self._costs(text)[spoken & (text.values != ABSENT)]
        spoken[text.offsets[1:] - 1] = False
        unknown = np.count_nonzero(text.values[spoken] == ABSENT)
        mean_cost = costs.sum() / max(len(costs), 1)
        return float(np.exp(mean_cost)), float(100 * unknown / max(spoken.sum(), 1))

    def automaton(self, lexicon: Lexicon) -> WordAutomaton:
        """Without the words that the lexicon lacks, which a warning counts and names."""
        history, word = np.divmod(self.keys, len(self.vocabulary))
        sayable = self._sayable(lexicon)
        start = max(int(self.child(np.array(ROOT), np.array(self._number(START)))), ROOT)
        reachable = np.isin(np.arange(len(self.keys)), [ROOT, start])
        for nodes in self._nodes_by_order():
            reachable[nodes] |= reachable[history[nodes]] & sayable[word[nodes]]
        arcs = np.flatnonzero(reachable & sayable[word] & (history != ABSENT))
        ends = np.flatnonzero(
            (word == self._number(END)) & reachable[history] & (history != ABSENT)
        )

        states = np.union1d([ROOT], history[np.append(arcs, ends)])
        state, toll = self._nearest_states(states)
        final_cost = np.full(len(states), np.inf, np.float32)
        final_cost[state[history[ends]]] = self.cost[ends]
        if not len(ends):
            final_cost[ROOT] = 0
        shorter = self._shorter[states]
        return WordAutomaton(
            vocabulary=tuple(self.vocabulary[number] for number in np.flatnonzero(sayable)),
            starts=state[[start]],
            source=state[history[arcs]],
            target=state[arcs],
            word=offsets_of(sayable)[word[arcs]].astype(np.int32),
            cost=self.cost[arcs] + toll[arcs],
            final_cost=final_cost,
            backoff=np.where(states == ROOT, NO_BACKOFF, state[shorter]).astype(np.int32),
            backoff_cost=self.backoff_cost[states] + toll[shorter],
        )

    def write(self, path: Path) -> None:
        """As an ARPA file, gzipped if its name ends in .gz."""
        history, word = np.divmod(self.keys, len(self.vocabulary))
        orders, words = [], np.empty((1, 0), np.int32)
        for first, nodes in zip(self.offsets, self._nodes_by_order(), strict=False):
            words = np.column_stack([words[history[nodes] - first], word[nodes]])
            orders.append(Grams(words, self.cost[nodes], self.backoff_cost[nodes]))
        arpa.write(path, self.vocabulary, orders)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    def _number(self, word: str) -> int:
        return self._numbers.get(word, ABSENT)

    def _nodes_by_order(self) -> list[np.ndarray]:
        return [np.arange(*self.offsets[n : n + 2]) for n in range(1, self.order + 1)]

    @cached_property
    def _shorter(self) -> np.ndarray:
        """For each n-gram, its longest ending that is listed too."""
        history, word = np.divmod(self.keys, len(self.vocabulary))
        shorter = np.full(len(self.keys), ROOT)
        for nodes in self._nodes_by_order()[1:]:
            ending = history[nodes]
            while len(nodes):
                ending = shorter[ending]
                shorter[nodes] = found = self.child(ending, word[nodes])
                nodes, ending = nodes[found == ABSENT], ending[found == ABSENT]
        return shorter

    def _nearest_states(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each node, the first of these nodes that it backs off to, and the cost of that."""
        state, toll = np.full(len(self.keys), ABSENT, np.int32), np.zeros_like(self.cost)
        state[states] = np.arange(len(states))
        for nodes in self._nodes_by_order():
            nodes = nodes[state[nodes] == ABSENT]
            state[nodes] = state[self._shorter[nodes]]
            toll[nodes] = self.backoff_cost[nodes] + toll[self._shorter[nodes]]
        return state, toll

    def _sayable(self, lexicon: Lexicon) -> np.ndarray:
        words = [word for word in self.vocabulary if without_tags(word).strip()]
        known = {word for word in words if word in lexicon}
        if not known:
            raise BrogueError(
                f"the model can say none of the n-gram's words ({some(words)}): "
                "use a model of the same language"
            )
        if lacking := [word for word in words if word not in known]:
            message = "%d of the n-gram's words have no pronunciation and cannot be heard: %s"
            log.warning(message, len(lacking), some(lacking))
        return np.array([word in known for word in self.vocabulary])

    def _costs(self, text: Ragged) -> np.ndarray:
        """Of each word after those before it in its row, by ever longer histories."""
        history, costs = np.full(len(text.values), ROOT), np.zeros(len(text.values))
        for _ in range(self.order):
            found = self.child(history, text.values)
            backed_off = costs + np.where(history == ABSENT, 0, self.backoff_cost[history])
            costs = np.where(found == ABSENT, backed_off, self.cost[found])
            history = np.roll(found, 1)
            history[text.offsets[:-1]] = ABSENT
        return costs


def read_arpa(path: Path) -> NGram:
    """Read an ARPA file of any order, gzipped or not. The case of its words is ignored."""
    return NGram.of(*arpa.read(path))
