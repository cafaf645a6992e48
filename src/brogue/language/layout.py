"""Lay a grammar's rules out as a transducer."""

from collections import defaultdict
from collections.abc import Callable

from brogue.language.expansion import (
    NULL,
    Choice,
    Counted,
    Expansion,
    Marked,
    Network,
    Phrase,
    Reference,
    Repeat,
    Rules,
    Series,
    check_depth,
)
from brogue.language.transducer import END, START, Arc, Transducer
from brogue.language.tree import Enter, Leave, Mark

LEAVE = Leave()


def lay_out(rules: Rules, is_known: Callable[[str], bool]) -> Transducer:
    """No rule may be recursive. A phrase with a word that is not known is left out."""
    layout = _Layout(rules, is_known)
    layout.lay(rules.root, START, END, 0.0)
    layout.transducer.trim()
    return layout.transducer


class _Layout:
    def __init__(self, rules: Rules, is_known: Callable[[str], bool]) -> None:
        self.transducer = Transducer()
        self._rules, self._is_known = rules, is_known
        self._depth = 0
        self._prefixes: set[int] = set()  # the states that one word and nothing else leads to
        self._ends: dict[tuple[int, int, float], int] = {}  # by source, item's identity and cost

    def lay(self, expansion: Expansion, source: int, target: int, cost: float) -> None:
        """Add paths from source to target. None enters the source or leaves the target."""
        self._depth += 1
        match expansion:
            case Phrase():
                self._phrase(expansion, source, target, cost, expansion.tag)
            case Marked(Phrase(tag=None) as phrase, mark):
                self._phrase(phrase, source, target, cost, mark)
            case Marked(item, mark):
                self.lay(item, source, middle := self.transducer.add_state(), cost)
                self._skip(middle, target, mark=mark)
            case Series(items):
                for item in items[:-1]:
                    source, cost = self._after(item, source, cost), 0.0
                self.lay(items[-1] if items else NULL, source, target, cost)
            case Choice(options, costs):
                for option, extra in zip(options, costs or [0.0] * len(options), strict=True):
                    self.lay(option, source, target, cost + extra)
            case Repeat():
                self._repeat(expansion, source, target, cost)
            case Counted():
                self._counted(expansion, source, target, cost)
            case Network():
                self._network(expansion, source, target, cost)
            case Reference(rule, line):
                check_depth(self._depth, line)
                entry, end = self.transducer.add_state(), self.transducer.add_state()
                self._skip(source, entry, cost, Enter(rule))
                self.lay(self._rules.named[rule], entry, end, 0.0)
                self._skip(end, target, mark=LEAVE)
        self._depth -= 1

    def _after(self, item: Expansion, source: int, cost: float) -> int:
        """The state after the first item of a series, which others may start with too."""
        match item:
            case Choice([only], ()):
                return self._after(only, source, cost)
            case Phrase([word], None) if self._is_known(word):
                return self._after_word(word, source, cost + item.cost, item.is_filler)
        if (key := (source, id(item), cost)) not in self._ends:
            self._ends[key] = self.transducer.add_state()
            self.lay(item, source, self._ends[key], cost)
        return self._ends[key]

    def _after_word(self, word: str, source: int, cost: float, is_filler: bool) -> int:
        """Phrases share their first words, or to read "room" would be to follow every room.

        Only the latest arc is shared, so the earlier of two equal parses still wins.
        """
        for arc in self.transducer.arcs[source].get(word, ())[-1:]:
            if arc.target in self._prefixes and (arc.cost, arc.is_filler) == (cost, is_filler):
                return arc.target
        self._prefixes.add(after := self.transducer.add_state())
        self.transducer.add(source, word, Arc(after, cost, None, is_filler))
        return after

    def _phrase(
        self, phrase: Phrase, source: int, target: int, cost: float, mark: Mark | None
    ) -> None:
        if not all(map(self._is_known, phrase.words)):
            return
        *first, last = phrase.words or (None,)
        cost += phrase.cost
        for word in first:
            source, cost = self._after_word(word, source, cost, phrase.is_filler), 0.0
        self.transducer.add(source, last, Arc(target, cost, mark or None, phrase.is_filler))

    def _repeat(self, repeat: Repeat, source: int, target: int, cost: float) -> None:
        stop, go_on = repeat.costs
        times = repeat.least if repeat.most is None else repeat.most
        for done in range(times):
            if done >= repeat.least:
                self._skip(source, target, cost + stop)
                cost += go_on
            after = target if done + 1 == repeat.most else self.transducer.add_state()
            self.lay(repeat.item, source, after, cost)
            source, cost = after, 0.0
        if repeat.most is None:
            loop, again = self.transducer.add_state(), self.transducer.add_state()
            self._skip(source, loop, cost)
            self.lay(repeat.item, loop, again, go_on)
            self._skip(again, loop)
            self._skip(loop, target, stop)
        elif repeat.most == 0:
            self._skip(source, target, cost)

    def _counted(self, counted: Counted, source: int, target: int, cost: float) -> None:
        """A state for each count. With no upper limit, counting stops at the lower one."""
        top = counted.most or counted.least
        states = [self.transducer.add_state() for _ in range(top + 1)]
        self._skip(source, states[0], cost)
        for count, state in enumerate(states):
            if count >= counted.least:
                self._skip(state, target)
            for said, symbols in counted.ways:
                if counted.most is None or count + symbols <= top:
                    self.lay(said, state, states[min(count + symbols, top)], 0.0)

    def _network(self, network: Network, source: int, target: int, cost: float) -> None:
        states: dict[int, int] = defaultdict(self.transducer.add_state)
        self._skip(source, states[network.start], cost)
        for before, after, said in network.arcs:
            self.lay(said, states[before], states[after], 0.0)
        for state, ending in network.finals.items():
            self._skip(states[state], target, ending)

    def _skip(self, source: int, target: int, cost: float = 0.0, mark: Mark | None = None) -> None:
        self.transducer.add(source, None, Arc(target, cost, mark))
