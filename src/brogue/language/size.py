"""Check how large a grammar would grow, before any of it is laid out."""

from brogue.language.expansion import (
    Choice,
    Counted,
    Expansion,
    GrammarError,
    Marked,
    Network,
    Phrase,
    Reference,
    Repeat,
    Rules,
    Series,
    check_depth,
    parts,
)

# With every repeat and reference written out, a grammar may grow this much, or to this many words.
MAX_GROWTH, SPARE_WORDS = 10, 100_000
MAX_WORDS = 2_000_000


def check_size(rules: Rules) -> None:
    _Size(rules).of(rules.root)


class _Size:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._sizes: dict[str, int] = {}
        self._line = 0
        # The rules of one recursion share their arcs, which count once.
        bodies = {id(getattr(body, "arcs", body)): body for body in rules.named.values()}
        written = parts(rules.root, *bodies.values())
        words = sum(len(part.words) for part in written if isinstance(part, Phrase))
        self._most = min(max(MAX_GROWTH * words, SPARE_WORDS), MAX_WORDS)

    def of(self, expansion: Expansion, depth: int = 0) -> int:
        check_depth(depth, self._line)
        match expansion:
            case Phrase(words):
                size = max(len(words), 1)
            case Marked(item):
                size = self.of(item, depth)
            case Series(inner) | Choice(inner):
                size = max(sum(self.of(part, depth + 1) for part in inner), 1)
            case Repeat(item, least, most, line):
                self._line = line or self._line
                size = (self.of(item, depth + 1) + 1) * (least + 1 if most is None else most or 1)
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
        if rule not in self._sizes:
            self._sizes[rule] = self.of(self._rules.named[rule], depth + 1)
        return self._sizes[rule]
