"""The compiler and the search together, against trying every string with a textbook Viterbi."""

import tracemalloc
from dataclasses import replace
from itertools import count, product

import numpy as np
import pytest

from brogue.acoustic.hmm.context import NOTHING, PLACE, PLACES, SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import Branch, ContextTree, Question
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Lexicon, Pronunciation
from brogue.search import DecoderOptions, Search
from brogue.search.graph import compile_graph

SPELLINGS = {"a": ["p"], "be": ["qr", "q"], "cat": ["pqr"], "door": ["rqpq"], "eagle": ["pqrrp"]}
LEXICON = Lexicon(
    {
        word: tuple(Pronunciation(tuple(way), 0.3 * rank) for rank, way in enumerate(ways))
        for word, ways in SPELLINGS.items()
    }
)
WORD_COST, SILENCE_COST = 0.2, 0.7
EXHAUSTIVE = DecoderOptions(1.0, 1.0, beam=1e4, max_active=100_000, lattice_beam=1e3)


def random_tree(rng):
    states = count(1)

    def grow(depth):
        if depth == 0:
            return next(states)
        slot = rng.choice([0, 1, 3, 4, PLACE])
        symbols = PLACES if slot == PLACE else (SILENCE, "p", "q", "r", NOTHING)
        members = tuple(rng.choice(symbols, 2, replace=False))
        return Branch(Question("?", slot, members), grow(depth - 1), grow(depth - 1))

    return ContextTree({SILENCE: (0,), "p": (grow(3),), "q": (grow(3),), "r": (grow(2), grow(2))})


def plain_states(tree, spoken):
    """The tied states of a list of pronunciations, straight from the definition of a polyphone."""
    for number, word in enumerate(spoken):
        before = spoken[number - 1][-1] if number else NOTHING
        after = spoken[number + 1][0] if number + 1 < len(spoken) else NOTHING
        padded = [NOTHING, before, *word, after, NOTHING]
        for at, unit in enumerate(word):
            context = [*padded[at : at + 5], PLACES[(at == 0) + 2 * (at == len(word) - 1)]]
            for node in tree.roots[unit]:
                while isinstance(node, Branch):
                    question = node.question
                    node = node.yes if context[question.slot] in question.members else node.no
                yield node


def plain_viterbi(states, costs, durations):
    stay, leave = durations.stay[states, 0], durations.leave[states, 0]
    best = np.full(len(states), np.inf)
    best[0] = costs[0, states[0]]
    for frame in costs[1:]:
        best = np.minimum(best + stay, np.append(np.inf, (best + leave)[:-1])) + frame[states]
    return best[-1] + leave[-1]


def plain_cost(words, tree, costs, durations):
    best = np.inf
    for ways in product(*map(LEXICON.pronunciations, words)):
        for pauses in product([0, 1], repeat=len(words) + 1):
            spoken = [(SILENCE,)] * pauses[0]
            for way, pause in zip(ways, pauses[1:], strict=True):
                spoken += [way.phones] + [(SILENCE,)] * pause
            cost = sum(way.cost + WORD_COST for way in ways) + SILENCE_COST * sum(pauses)
            best = min(best, cost + plain_viterbi([*plain_states(tree, spoken)], costs, durations))
    return best


def bigram_cost(automaton, words):
    """The cheapest way through, backing off wherever that is allowed."""

    def onward(state, rest):
        ways = [automaton.final_cost[state]] if not rest else []
        for arc in np.flatnonzero(automaton.source == state):
            if rest and automaton.vocabulary[automaton.word[arc]] == rest[0]:
                ways.append(automaton.cost[arc] + onward(automaton.target[arc], rest[1:]))
        if automaton.backoff[state] >= 0:
            ways.append(automaton.backoff_cost[state] + onward(automaton.backoff[state], rest))
        return min(ways, default=np.inf)

    return onward(automaton.starts[0], words)


def two_words_with_backoff(rng):
    """States 1 to 5 remember the first word, and back off to 6."""
    arcs = [(0, 1 + number, word, rng.random()) for number, word in enumerate(SPELLINGS)]
    arcs += [(state, 7, rng.choice(list(SPELLINGS)), rng.random()) for state in range(1, 6)]
    arcs += [(6, 7, word, rng.random()) for word in SPELLINGS]
    automaton = WordAutomaton.from_arcs(arcs, {7: 0.1, 2: 0.4, 4: 0.0})
    backoff = np.array([-1, 6, 6, 6, 6, 6, -1, -1], np.int32)
    return replace(automaton, backoff=backoff, backoff_cost=rng.random(8).astype(np.float32))


def random_problem(seed, frames):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng)
    durations = Durations.from_chances(rng.uniform(0.4, 0.6, (tree.state_count, 1)))
    scores = rng.normal(0, 1.5, (frames, tree.state_count)).astype(np.float32)
    return rng, tree, durations, scores


@pytest.mark.parametrize("seed", range(12))
def test_n_best_strings_and_costs_are_exact(seed):
    rng, tree, durations, scores = random_problem(seed, frames=14)
    automaton = two_words_with_backoff(rng)
    costs = scores.max(axis=1, keepdims=True) - scores
    strings = [words for length in (1, 2) for words in product(SPELLINGS, repeat=length)]
    expected = sorted(
        (bigram_cost(automaton, words) + plain_cost(words, tree, costs, durations), words)
        for words in strings
    )[:10]

    graph = compile_graph(automaton, LEXICON, tree, WORD_COST, SILENCE_COST)
    search = Search(graph, durations, EXHAUSTIVE)
    search.advance(scores)
    paths = search.finish(10)

    assert [path.words for path in paths] == [words for _, words in expected]
    assert [path.cost for path in paths] == pytest.approx([cost for cost, _ in expected], abs=1e-3)


def test_traced_states_add_up_to_each_paths_cost():
    _, tree, durations, scores = random_problem(0, frames=40)
    graph = compile_graph(WordAutomaton.loop(["a", "cat", "door"]), LEXICON, tree)
    search = Search(graph, durations, EXHAUSTIVE, traces_states=True)
    search.advance(scores)
    for path in search.finish(5):
        states, frames = path.visits
        moves = durations.leave[states, 0].sum() + durations.stay[states, 0] @ (frames - 1)
        misfit = (scores.max(axis=1) - scores[np.arange(40), path.states]).sum()
        assert path.cost == pytest.approx(moves + misfit, abs=1e-3)
        assert path.segments.cost.sum() == pytest.approx(path.cost, abs=1e-3)


def test_neither_block_size_nor_collecting_garbage_changes_the_result(monkeypatch):
    _, tree, durations, scores = random_problem(1, frames=600)
    graph = compile_graph(WordAutomaton.loop(list(SPELLINGS)), LEXICON, tree)
    decoder_options = DecoderOptions(1.0, 1.0, beam=20, lattice_beam=3)

    def best(blocks):
        search = Search(graph, durations, decoder_options)
        for block in np.array_split(scores, blocks):
            search.advance(block)
            search.best_so_far()
        return [(path.words, round(path.cost, 2)) for path in search.finish(5)]

    monkeypatch.setattr("brogue.search.search.FIRST_LINKS", 1 << 20)
    whole = best(1)
    monkeypatch.setattr("brogue.search.search.FIRST_LINKS", 8)
    assert len(whole) == 5
    assert best(37) == whole


def test_a_shaped_duration_overrules_a_slightly_better_score():
    tree = ContextTree.without_context({SILENCE: 1, "p": 1, "q": 1})
    lexicon = Lexicon({"short": (Pronunciation(("p",)),), "long": (Pronunciation(("q",)),)})
    graph = compile_graph(WordAutomaton.loop(["short", "long"], length=1), lexicon, tree)
    leaving = np.array([[0.5, 0.5, 0.5], [0.5, 0.5, 0.5], [0.01, 0.01, 0.9]])
    search = Search(graph, Durations.from_chances(leaving), EXHAUSTIVE)
    search.advance(np.tile(np.float32([-50, 0, -0.1]), (3, 1)))
    assert search.finish()[0].words == ("long",)


def test_too_few_frames_reach_no_end():
    _, tree, durations, scores = random_problem(2, frames=3)
    graph = compile_graph(WordAutomaton.from_transcripts([["eagle"]]), LEXICON, tree)
    search = Search(graph, durations, EXHAUSTIVE)
    search.advance(scores)
    assert search.finish() == []


def test_a_long_search_keeps_its_best_path_and_gives_up_alternatives(monkeypatch):
    _, tree, durations, scores = random_problem(1, frames=20_000)
    graph = compile_graph(WordAutomaton.loop(list(SPELLINGS)), LEXICON, tree)

    def best_and_peak_bytes():
        tracemalloc.start()
        search = Search(graph, durations, DecoderOptions(1.0, 1.0, beam=20, lattice_beam=10))
        for block in np.array_split(scores, 100):
            search.advance(block)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return search.finish()[0].words, peak

    words, unlimited = best_and_peak_bytes()
    monkeypatch.setattr("brogue.search.search.MAX_KEPT_LINKS", 1000)
    same_words, limited = best_and_peak_bytes()
    assert same_words == words
    assert limited < unlimited / 3
