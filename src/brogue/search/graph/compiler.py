"""Compile a word automaton to a graph of tied states, with context across words.

    junction --front of a word--> middle --back of the word--> junction
                                    '--back off--> middle

A junction is a state of the automaton together with the units on its two sides. A middle is a
state together with the back of the word that led there. Backing off at the middle, before the
back fans out, spares each n-gram history the right contexts of words that never follow it.
"""

from dataclasses import dataclass, replace

import numpy as np

from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.tree import ContextTree
from brogue.errors import BrogueError, some
from brogue.language.automaton import GARBAGE, GARBAGE_WORDS, NO_BACKOFF, WordAutomaton
from brogue.lexicon import Lexicon, Pronunciation
from brogue.search.graph.builder import GraphBuilder
from brogue.search.graph.graph import NO_WORD, Graph
from brogue.search.graph.pieces import cut_words
from brogue.util.ragged import Ragged, members, offsets_of


@dataclass(frozen=True)
class _Steps:
    """The automaton's arcs, once for each pronunciation, and a loop of silence at each state."""

    pronunciations: Ragged  # the units of each pronunciation
    pronunciation: np.ndarray
    source: np.ndarray
    target: np.ndarray
    word: np.ndarray
    cost: np.ndarray

    @property
    def first_unit(self) -> np.ndarray:
        return self.pronunciations.values[self.pronunciations.offsets[self.pronunciation]]

    @property
    def last_unit(self) -> np.ndarray:
        return self.pronunciations.values[self.pronunciations.offsets[self.pronunciation + 1] - 1]


class _Pairs:
    """A set of pairs of integers, numbered in sorted order."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self._keys = np.unique(_key(first, second), return_counts=True)[0]  # the sorting kind
        self.first, self.second = self._keys >> 32, self._keys & 0xFFFFFFFF

    def __len__(self) -> int:
        return len(self._keys)

    def number(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._keys, _key(first, second))

    def with_first(self, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every pair that starts with one of these: which one, and the pair's number."""
        counts = np.bincount(self.first, minlength=first.max(initial=0) + 1)
        return members(offsets_of(counts), first)


def compile_graph(
    automaton: WordAutomaton,
    lexicon: Lexicon,
    tree: ContextTree,
    word_cost: float = 0.0,
    silence_cost: float = 0.0,
) -> Graph:
    if any(word in automaton.vocabulary for word in GARBAGE_WORDS):
        lexicon, tree = _with_garbage(lexicon, tree)
    nothing = len(tree.units)
    steps = _steps(automaton, lexicon, tree, word_cost, silence_cost)
    starts, finals = automaton.starts, np.flatnonzero(np.isfinite(automaton.final_cost))

    # The units that can lie on each side of each state.
    lefts = _reached(automaton, steps.target, steps.last_unit, nothing)
    rights = _Pairs(np.append(steps.source, finals), _padded(steps.first_unit, finals, nothing))
    right_units, right_index = np.unique(rights.second, return_inverse=True)

    step, step_left = lefts.with_first(steps.source)
    words = _Pairs(steps.pronunciation[step], lefts.second[step_left])
    word = words.number(steps.pronunciation[step], lefts.second[step_left])
    pieces = cut_words(tree, steps.pronunciations, words.first, words.second, right_units)
    no_back = len(pieces.last_unit) - 1
    middles = _reached(automaton, steps.target[step], pieces.back[word], no_back)
    middle, middle_right = rights.with_first(middles.first)
    back = middles.second[middle]
    middle_left = lefts.number(middles.first[middle], pieces.last_unit[back])
    junctions = _Pairs(middle_left, middle_right)

    builder = GraphBuilder()
    builder.add_empty_nodes(len(junctions))
    end = builder.add_empty_nodes(1)
    middle_nodes = builder.add_empty_nodes(len(middles))

    # The least cost of going on from a junction is paid before it, where the beam can act on it.
    least = np.where(rights.second == nothing, automaton.final_cost[rights.first], np.inf)
    step_right = rights.number(steps.source, steps.first_unit)
    np.minimum.at(least, step_right, steps.cost)
    builder.add_paths(
        source=junctions.number(step_left, step_right[step]),
        target=middle_nodes[middles.number(steps.target[step], pieces.back[word])],
        sequences=pieces.fronts,
        sequence=word,
        cost=(steps.cost - least[step_right])[step],
        word=steps.word[step],
    )
    builder.add_paths(
        source=middle_nodes[middle],
        target=junctions.number(middle_left, middle_right),
        sequences=pieces.back_states,
        sequence=back * len(right_units) + right_index[middle_right],
        cost=least[middle_right],
    )
    builder.add_arcs(np.flatnonzero(rights.second[junctions.second] == nothing), end)
    _add_backoffs(builder, automaton, middles, middle_nodes)
    if tree.skippable:
        builder.allow_skipping(tree.skippable)
    start_nodes = middle_nodes[middles.number(starts, np.full(len(starts), no_back))]
    models_own = np.select(
        [rights.second == nothing, rights.second == 0], [0, silence_cost], word_cost
    )
    lookahead = (least - models_own)[junctions.second].astype(np.float32)
    return builder.finish(automaton.vocabulary, start_nodes, lookahead)


def _with_garbage(lexicon: Lexicon, tree: ContextTree) -> tuple[Lexicon, ContextTree]:
    """Garbage is a word of one state, after all the model's own. The search scores it."""
    entries = {**lexicon.entries, **dict.fromkeys(GARBAGE_WORDS, (Pronunciation((GARBAGE,)),))}
    roots = {**tree.roots, GARBAGE: (tree.state_count,)}
    return replace(lexicon, entries=entries), replace(tree, roots=roots)


def _steps(
    automaton: WordAutomaton,
    lexicon: Lexicon,
    tree: ContextTree,
    word_cost: float,
    silence_cost: float,
) -> _Steps:
    lexicon.require(automaton.vocabulary)
    choices = [lexicon.pronunciations(word) for word in automaton.vocabulary]
    spoken = [*(one for some_word in choices for one in some_word), Pronunciation((SILENCE,))]
    units = [unit for pronunciation in spoken for unit in pronunciation.phones]
    if unknown := sorted(set(units) - set(tree.units)):
        raise BrogueError(f"the model was not trained on the phones {some(unknown)}: avoid them")
    pronunciations = Ragged.from_lengths(
        np.array([tree.unit_numbers[unit] for unit in units], np.int16),
        [len(pronunciation.phones) for pronunciation in spoken],
    )
    arc, pronunciation = members(offsets_of([len(choice) for choice in choices]), automaton.word)
    cost = automaton.cost[arc] + np.array([one.cost for one in spoken])[pronunciation] + word_cost
    states = _reachable_states(automaton)
    return _Steps(
        pronunciations=pronunciations,
        pronunciation=_padded(pronunciation, states, len(spoken) - 1),
        source=np.append(automaton.source[arc], states),
        target=np.append(automaton.target[arc], states),
        word=_padded(automaton.word[arc], states, NO_WORD),
        cost=_padded(cost, states, silence_cost).astype(np.float32),
    )


def _reachable_states(automaton: WordAutomaton) -> np.ndarray:
    entered = np.zeros(automaton.state_count, bool)
    shorter = automaton.backoff[automaton.backoff != NO_BACKOFF]
    entered[np.concatenate([automaton.starts, automaton.target, shorter])] = True
    return np.flatnonzero(entered)


def _reached(automaton: WordAutomaton, state: np.ndarray, by: np.ndarray, at_start: int) -> _Pairs:
    """Each state with what it is entered by, directly, as a start or through backing off."""
    latest = _Pairs(np.append(state, automaton.starts), _padded(by, automaton.starts, at_start))
    found = [latest]
    while (backs_off := automaton.backoff[latest.first] != NO_BACKOFF).any():
        latest = _Pairs(automaton.backoff[latest.first[backs_off]], latest.second[backs_off])
        found.append(latest)
    first, second = zip(*((pairs.first, pairs.second) for pairs in found), strict=True)
    return _Pairs(np.concatenate(first), np.concatenate(second))


def _add_backoffs(
    builder: GraphBuilder, automaton: WordAutomaton, middles: _Pairs, nodes: np.ndarray
) -> None:
    backs_off = automaton.backoff[middles.first] != NO_BACKOFF
    state, back = middles.first[backs_off], middles.second[backs_off]
    shorter = middles.number(automaton.backoff[state], back)
    builder.add_arcs(nodes[backs_off], nodes[shorter], automaton.backoff_cost[state])


def _key(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


def _padded(values: np.ndarray, extra: np.ndarray, filler: float) -> np.ndarray:
    """The values, then the filler once for each of `extra`."""
    return np.pad(values, (0, len(extra)), constant_values=filler)
