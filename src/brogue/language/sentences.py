"""Random sentences of a grammar, to see what it allows."""

import math
import random
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from brogue.language.transducer import END, START, Transducer

MAX_STEPS = 2_000_000  # in all
MAX_WORDS = 200  # in a sentence
MAX_ODDS_OF_A_WORD = 3.0  # against a free arc, so that a loop over many words soon ends


def random_sentences(transducer: Transducer, seed: int) -> Iterator[tuple[str, ...]]:
    """Without fillers, and likelier where the grammar's weights say so. They may come again."""

    @cache
    def moves(state: int) -> tuple[list[tuple[str | None, int]], list[float]]:
        by_word = transducer.arcs[state].items()
        arcs = [(word, arc) for word, arcs in by_word for arc in arcs if not arc.is_filler]
        least = min((arc.cost for _, arc in arcs), default=0.0)
        weights = [(word, math.exp(least - arc.cost)) for word, arc in arcs]
        spoken = sum(weight for word, weight in weights if word)
        share = MAX_ODDS_OF_A_WORD / max(spoken, MAX_ODDS_OF_A_WORD)
        totals = accumulate(weight * share if word else weight for word, weight in weights)
        return [(word, arc.target) for word, arc in arcs], list(totals)

    chance = random.Random(seed)
    state, words = START, list[str]()
    for _ in range(MAX_STEPS):
        options, weights = moves(state)
        if options and len(words) <= MAX_WORDS:
            [(word, state)] = chance.choices(options, cum_weights=weights)
            words += [word] if word else []
            continue
        if state == END:
            yield tuple(words)
        state, words = START, []
