"""Lay a grammar's rules out as a transducer."""

from collections import defaultdict
from collections.abc import Callable

from brogue.language.expansion import (
    Choice,
    Counted,
    Expansion,
    GrammarError,
    Network,
    Phrase,
    Reference,
    Repeat,
    Rules,
    Series,
    parts,
)
from brogue.language.transducer import END, START, Arc, Transducer

MAX_REPEATS = 1000
# With every repeat and reference written out, a grammar may grow this much, or to this many words.
MAX_GROWTH, SPARE_WORDS = 10, 50_000
MAX_WORDS = 1_000_000
MAX_DEPTH = 200


def lay_out(rules: Rules, is_known: Callable[[str], bool]) -> Transducer:
    """A phrase with a word that is not known is left out."""
    layout = _Layout(rules, is_known)
    layout.lay(rules.root, START, END, 0.0)
    return layout.transducer


def check_size(rules: Rules) -> None:
    _Size(rules).of(rules.root)


class _Size:
    """Check the limits before any work is done."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._sizes: dict[str, int] = {}
        self._line = 0
        written = parts(rules.root, *rules.named.values())
        words = sum(len(part.words) for part in written if isinstance(part, Phrase))
        self._most = min(max(MAX_GROWTH * words, SPARE_WORDS), MAX_WORDS)

    def of(self, expansion: Expansion, depth: int = 0) -> int:
        if depth > MAX_DEPTH:
            raise _too_deep(self._line)
        match expansion:
            case Phrase(words):
                size, self._line = max(len(words), 1), expansion.line or self._line
            case Series(inner) | Choice(inner):
                size = sum(self.of(part, depth + 1) for part in inner)
            case Repeat(item, least, most, line):
                self._line = line or self._line
                if max(least, most or 0) > MAX_REPEATS:
                    raise GrammarError(f"a repeat can be at most {MAX_REPEATS}", line)
                size = (self.of(item, depth + 1) + 1) * (least + 1 if most is None else most)
            case Counted(ways, least, most):
                size = sum(self.of(way.said, depth + 1) for way in ways) * ((most or least) + 1)
            case Network(arcs):
                size = sum(self.of(said, depth + 1) for _, _, said in arcs)
            case Reference(rule, line):
                self._line = line or self._line
                size = self._of_rule(rule, depth) + 1
        if size > self._most:
            problem = f"written out in full, the grammar is over {self._most:,} words: simplify it"
            raise GrammarError(problem, self._line)
        return size

    def _of_rule(self, rule: str, depth: int) -> int:
        if rule not in self._rules.named:
            raise GrammarError(f"there is no rule {rule} in this grammar", self._line)
        if rule not in self._sizes:
            self._sizes[rule] = 0  # a rule inside itself becomes a loop
            self._sizes[rule] = self.of(self._rules.named[rule], depth + 1)
        return self._sizes[rule]


class _Layout:
    def __init__(self, rules: Rules, is_known: Callable[[str], bool]) -> None:
        self.transducer = Transducer()
        self._rules, self._is_known = rules, is_known
        self._open: dict[str, tuple[int, int]] = {}  # the rules being laid, with their two ends
        self._depth = 0

    def lay(self, expansion: Expansion, source: int, target: int, cost: float) -> None:
        """Add paths from source to target. None enters the source or leaves the target."""
        self._depth += 1
        match expansion:
            case Phrase():
                self._phrase(expansion, source, target, cost)
            case Series(items):
                for item in items[:-1]:
                    self.lay(item, source, source := self.transducer.add_state(), cost)
                    cost = 0.0
                self.lay(items[-1] if items else Phrase(), source, target, cost)
            case Choice(options, costs):
                for option, extra in zip(options, costs or [0.0] * len(options), strict=True):
                    self.lay(option, source, target, cost + extra)
            case Repeat():
                self._repeat(expansion, source, target, cost)
            case Counted():
                self._counted(expansion, source, target, cost)
            case Network():
                self._network(expansion, source, target, cost)
            case Reference():
                self._reference(expansion, source, target, cost)
        self._depth -= 1

    def _phrase(self, phrase: Phrase, source: int, target: int, cost: float) -> None:
        if not all(map(self._is_known, phrase.words)):
            return
        *first, last = phrase.words or (None,)
        cost += phrase.cost
        for word in first:
            middle = self.transducer.add_state()
            self.transducer.add(source, word, Arc(middle, cost, None, phrase.is_filler))
            source, cost = middle, 0.0
        resets = next(reversed(self._open)) if phrase.assigns else ""
        arc = Arc(target, cost, phrase.tag, phrase.is_filler, resets=resets)
        self.transducer.add(source, last, arc)

    def _repeat(self, repeat: Repeat, source: int, target: int, cost: float) -> None:
        times = repeat.least if repeat.most is None else repeat.most
        for done in range(times):
            if done >= repeat.least:
                self._skip(source, target, cost)
            after = target if done + 1 == repeat.most else self.transducer.add_state()
            self.lay(repeat.item, source, after, cost)
            source, cost = after, 0.0
        if repeat.most is None:
            loop, again = self.transducer.add_state(), self.transducer.add_state()
            self._skip(source, loop, cost)
            self.lay(repeat.item, loop, again, 0.0)
            self._skip(again, loop)
            self._skip(loop, target)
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
        self._skip(source, states[0], cost)
        for before, after, said in network.arcs:
            self.lay(said, states[before], states[after], 0.0)
        for state, ending in network.finals.items():
            self._skip(states[state], target, ending)

    def _reference(self, reference: Reference, source: int, target: int, cost: float) -> None:
        rule = reference.rule
        if self._depth > MAX_DEPTH:
            raise _too_deep(reference.line)
        if rule in self._open:
            entry, end = self._open[rule]
            if target != end:
                problem = f"the rule {rule} may refer to itself only at its end: use a repeat"
                raise GrammarError(problem, reference.line)
        else:
            self._open[rule] = (entry := self.transducer.add_state(), target)
            self.lay(self._rules.named[rule], entry, target, 0.0)
            del self._open[rule]
        self.transducer.add(source, None, Arc(entry, cost, enters=rule))

    def _skip(self, source: int, target: int, cost: float = 0.0) -> None:
        self.transducer.add(source, None, Arc(target, cost))


def _too_deep(line: int) -> GrammarError:
    return GrammarError(f"rules and brackets can be nested at most {MAX_DEPTH} deep", line)
