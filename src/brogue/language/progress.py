"""How far some words have come in a grammar, by a subset construction that is made on demand."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Self

from brogue.language.automaton import GARBAGE
from brogue.language.transducer import END, START, Transducer

MAX_MOVES = 4096  # that are remembered. Each is of one word, so no answer is kept.

type Progress = Literal["impossible", "incomplete", "complete", "final"]
type _States = frozenset[tuple[int, bool]]  # each with whether a word of an answer led there


class Tracker:
    def __init__(self, transducer: Transducer) -> None:
        self._transducer = transducer
        self._start = self._closure({(START, False)})
        self._move = lru_cache(MAX_MOVES)(self._uncached_move)
        self._progress = lru_cache(MAX_MOVES)(self._uncached_progress)

    def __reduce__(self) -> tuple[type[Self], tuple[Transducer]]:
        return type(self), (self._transducer,)

    def progress(self, words: Sequence[str]) -> Progress:
        states = self._start
        for word in words:
            states = self._move(states, word)
        return self._progress(states)

    def _uncached_move(self, states: _States, word: str) -> _States:
        return self._closure(
            {
                (arc.target, has_answer or not arc.is_filler)
                for state, has_answer in states
                for label in (word, GARBAGE)
                for arc in self._transducer.arcs[state].get(label, ())
            }
        )

    def _uncached_progress(self, states: _States) -> Progress:
        if (END, True) not in states:
            return "incomplete" if states else "impossible"
        following = (arc for state, _ in states for _, arc in self._transducer.spoken_arcs(state))
        return "final" if all(arc.is_filler for arc in following) else "complete"

    def _closure(self, reached: set[tuple[int, bool]]) -> _States:
        pending = list(reached)
        for state, has_answer in pending:
            for arc in self._transducer.arcs[state].get(None, ()):
                if (found := (arc.target, has_answer)) not in reached:
                    reached.add(found)
                    pending.append(found)
        return frozenset(reached)
