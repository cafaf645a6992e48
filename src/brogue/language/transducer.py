"""A grammar as states and arcs, which reads a string of words and finds its tags."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brogue.language.automaton import GARBAGE

START, END = 0, 1
_ORDER = itertools.count(1)


class Arc(NamedTuple):
    target: int
    cost: float
    tag: str | None = None
    is_filler: bool = False
    enters: str = ""  # a rule
    resets: str = ""  # a rule, whose tags so far are dropped


class Parse(NamedTuple):
    """One way to a state. Of two that cost the same, the one with fewer tags is better: it reads
    "twenty three" as 23, not as 20 and 3. After that, the one that was found first is."""

    unknown: int = 0  # words that only GARBAGE took
    cost: float = 0.0
    tag_count: int = 0
    order: int = 0
    before: Parse | None = None
    arc: Arc = Arc(START, 0.0)
    place: int | None = None  # of the arc's word, if it has one

    def along(self, arc: Arc, place: int | None = None, unknown: bool = False) -> Parse:
        cost = round(self.cost + arc.cost, 4)
        tag_count = self.tag_count + bool(arc.tag)
        return Parse(self.unknown + unknown, cost, tag_count, next(_ORDER), self, arc, place)

    def tags(self) -> list[str]:
        tags: list[str] = []
        first_tag: dict[str, int] = {}  # of each rule, since it was last entered
        for step in self._steps():
            first_tag[step.arc.enters] = len(tags)
            if step.arc.resets:
                del tags[first_tag[step.arc.resets] :]
            if step.arc.tag:
                tags.append(step.arc.tag)
        return tags

    def answer(self) -> tuple[int, ...]:
        """The places of the words that are not fillers."""
        places = (step.place for step in self._steps() if not step.arc.is_filler)
        return tuple(place for place in places if place is not None)

    def word_costs(self) -> tuple[float, ...]:
        """Each word's cost, with that of the free arcs before it."""
        paid = [step.cost for step in self._steps() if step.place is not None]
        return tuple(after - before for before, after in itertools.pairwise([0.0, *paid]))

    def _steps(self) -> list[Parse]:
        steps = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]


class Transducer:
    def __init__(self) -> None:
        self.arcs: list[dict[str | None, list[Arc]]] = [{}, {}]  # by state and word; None is free

    def add_state(self) -> int:
        self.arcs.append({})
        return len(self.arcs) - 1

    def add(self, source: int, word: str | None, arc: Arc) -> None:
        self.arcs[source].setdefault(word, []).append(arc)

    def read(self, words: Sequence[str]) -> dict[int, Parse]:
        """The best way to each state that these words can lead to."""
        reached = self.closure([(Parse(), START)])
        for place, word in enumerate(words):
            reached = self.closure(
                [
                    (parse.along(arc, place, label != word), arc.target)
                    for state, parse in reached.items()
                    for label in (word, GARBAGE)
                    for arc in self.arcs[state].get(label, ())
                ]
            )
        return reached

    def closure(self, pending: list[tuple[Parse, int]]) -> dict[int, Parse]:
        """These states and those that follow with no word, by Dijkstra's algorithm."""
        reached: dict[int, Parse] = {}
        heapq.heapify(pending)
        while pending:
            parse, state = heapq.heappop(pending)
            if state not in reached:
                reached[state] = parse
                for arc in self.arcs[state].get(None, ()):
                    heapq.heappush(pending, (parse.along(arc), arc.target))
        return reached

    def spoken_arcs(self, state: int) -> Iterator[tuple[str, Arc]]:
        for word, arcs in self.arcs[state].items():
            if word is not None:
                for arc in arcs:
                    yield word, arc

    def trim(self) -> None:
        """Drop the arcs from which the end cannot be reached."""
        sources: list[list[int]] = [[] for _ in self.arcs]
        for state, by_word in enumerate(self.arcs):
            for arcs in by_word.values():
                for arc in arcs:
                    sources[arc.target].append(state)
        useful, pending = {END}, [END]
        while pending:
            found = set(sources[pending.pop()]) - useful
            useful |= found
            pending += found
        if len(useful) < len(self.arcs):
            for by_word in self.arcs:
                for arcs in by_word.values():
                    arcs[:] = [arc for arc in arcs if arc.target in useful]
