"""A grammar as states and arcs, which reads a string of words and finds its tags."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

START, END = 0, 1


class Arc(NamedTuple):
    target: int
    cost: float
    tag: str | None = None
    is_filler: bool = False
    enters: str = ""  # a rule
    resets: str = ""  # a rule, whose tags so far are dropped


class Parse(NamedTuple):
    """One way to a state. Of two that cost the same, the one with fewer tags is better: it reads
    "twenty three" as 23, not as 20 and 3."""

    cost: float = 0.0
    tag_count: int = 0
    tags: tuple[str, ...] = ()
    answer: tuple[int, ...] = ()  # the places of the words that are not fillers
    rules: tuple[tuple[str, int], ...] = ()  # those entered, each with the count of tags before it

    def along(self, arc: Arc, place: int | None = None) -> "Parse":
        tags = self.tags[: dict(self.rules).get(arc.resets, 0)] if arc.resets else self.tags
        tags = (*tags, arc.tag) if arc.tag else tags
        rules = (*self.rules, (arc.enters, len(tags))) if arc.enters else self.rules
        answer = self.answer if place is None or arc.is_filler else (*self.answer, place)
        return Parse(round(self.cost + arc.cost, 4), len(tags), tags, answer, rules)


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
                    (parse.along(arc, place), arc.target)
                    for state, parse in reached.items()
                    for arc in self.arcs[state].get(word, ())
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
