"""A grammar as states and arcs, which reads a string of words and finds its marks."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from brogue.language.automaton import GARBAGE
from brogue.language.tree import Assignment, Leave, Mark, Tree, tree_of

START, END = 0, 1
_ORDER = itertools.count(1)


class Arc(NamedTuple):
    target: int
    cost: float
    mark: Mark | None = None
    is_filler: bool = False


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

    def along(self, arc: Arc, place: int | None = None, is_unknown: bool = False) -> Parse:
        unknown, cost, tag_count, order, _, _, _ = self
        _, arc_cost, mark, _ = arc
        if arc_cost:
            cost = round(cost + arc_cost, 4)
        if mark is None or not isinstance(mark, Leave):  # to leave a rule is no choice
            order = next(_ORDER)
            tag_count += mark is not None and isinstance(mark, (str, Assignment))
        fields = (unknown + is_unknown, cost, tag_count, order, self, arc, place)
        return tuple.__new__(Parse, fields)  # twice as quick as the constructor

    def tags(self) -> list[str]:
        return [step.arc.mark for step in self.steps() if isinstance(step.arc.mark, str)]

    def reading(self, words: Sequence[str]) -> tuple[tuple[int, ...], Tree]:
        """The places of the words that are not fillers, and the parse tree."""
        places, path = [], list[tuple[str | None, Mark | None]]()
        for _, _, _, _, _, arc, place in self.steps():
            if place is not None and not arc.is_filler:
                places.append(place)
                path.append((words[place], arc.mark))
            elif arc.mark:
                path.append((None, arc.mark))
        return tuple(places), tree_of(path)

    def steps(self) -> list[Parse]:
        steps = [step := self]
        while step.before:
            steps.append(step := step.before)
        return steps[::-1]


type _Competitors = dict[tuple[int, int], list[Parse]]  # by a state, and the order of its best


class Transducer:
    def __init__(self) -> None:
        self.arcs: list[dict[str | None, list[Arc]]] = [{}, {}]  # by state and word; None is free

    def add_state(self) -> int:
        self.arcs.append({})
        return len(self.arcs) - 1

    def add(self, source: int, word: str | None, arc: Arc) -> None:
        self.arcs[source].setdefault(word, []).append(arc)

    def read(
        self, words: Sequence[str], competitors: _Competitors | None = None
    ) -> dict[int, Parse]:
        """The best way to each state that these words can lead to."""
        reached, at_start = self._start
        if competitors is not None:
            competitors |= at_start
        for place, word in enumerate(words):
            labels = (word,) if word == GARBAGE else (word, GARBAGE)
            pending = [
                (parse.along(arc, place, label != word), arc.target)
                for state, parse in reached.items()
                for label in labels
                for arc in self.arcs[state].get(label, ())
            ]
            reached = self.closure(pending, competitors)
        return reached

    def parses(self, words: Sequence[str], most: int) -> list[Parse]:
        """The best parse of these words, and then some that leave it for one stretch."""
        competitors: _Competitors | None = {} if most > 1 else None
        if (best := self.read(words, competitors).get(END)) is None:
            return []
        others = self._deviations(best, competitors) if competitors else ()
        return [best, *itertools.islice(others, most - 1)]

    @cached_property
    def _start(self) -> tuple[dict[int, Parse], _Competitors]:
        competitors: _Competitors = {}
        return self.closure([(Parse(), START)], competitors), competitors

    def __getstate__(self) -> dict[str, object]:
        return {"arcs": self.arcs}  # the order of a parse means nothing in another process

    @staticmethod
    def _deviations(best: Parse, competitors: _Competitors) -> Iterator[Parse]:
        steps = best.steps()
        for at, step in enumerate(steps):
            for other in competitors.get((step.arc.target, step.order), ()):
                is_loop = any(passed is step for passed in other.steps())
                if other.unknown == step.unknown and not is_loop:
                    for later in steps[at + 1 :]:
                        other = other.along(later.arc, later.place)
                    yield other

    def closure(
        self, pending: list[tuple[Parse, int]], competitors: _Competitors | None = None
    ) -> dict[int, Parse]:
        """These states and those that follow with no word, by Dijkstra's algorithm."""
        reached: dict[int, Parse] = {}
        heapq.heapify(pending)
        while pending:
            parse, state = heapq.heappop(pending)
            if state not in reached:
                reached[state] = parse
                for arc in self.arcs[state].get(None, ()):
                    heapq.heappush(pending, (parse.along(arc), arc.target))
            elif competitors is not None:
                competitors.setdefault((state, reached[state].order), []).append(parse)
        return reached

    def spoken_arcs(self, state: int) -> Iterator[tuple[str, Arc]]:
        for word, arcs in self.arcs[state].items():
            if word is not None:
                for arc in arcs:
                    yield word, arc

    def trim(self) -> None:
        """Drop the arcs that lie on no path from the start to the end."""
        targets = [[arc.target for arcs in out.values() for arc in arcs] for out in self.arcs]
        sources: list[list[int]] = [[] for _ in self.arcs]
        for state, following in enumerate(targets):
            for target in following:
                sources[target].append(state)
        useful = _reachable(START, targets) & _reachable(END, sources)
        if len(useful) < len(self.arcs):
            for state, by_word in enumerate(self.arcs):
                for arcs in by_word.values():
                    arcs[:] = [arc for arc in arcs if state in useful and arc.target in useful]


def _reachable(first: int, neighbours: list[list[int]]) -> set[int]:
    reached, pending = {first}, [first]
    while pending:
        found = set(neighbours[pending.pop()]) - reached
        reached |= found
        pending += found
    return reached
