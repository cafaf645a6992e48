"""Codes that follow a pattern, written as a regular expression over letters and digits."""

import re
from collections.abc import Callable, Iterable
from string import ascii_uppercase, digits

from brogue.language.determinize import determinize
from brogue.language.expansion import (
    NULL,
    Choice,
    Expansion,
    GrammarError,
    Network,
    Phrase,
    Repeat,
    Rules,
    Series,
    choice,
)
from brogue.language.layout import lay_out

GAP = "-"  # the symbol for any separator. "Twenty one" is never said across it.
SYMBOLS = ascii_uppercase + digits
MAX_SIGNS, MAX_NESTING, MAX_PLACES = 500, 20, 200
SEPARATORS = (" ", "-", "/", r"\s", r"\-", r"\.", r"\/", "\\ ")  # written, but no part of a value
ATOM = re.compile(r"\[\^?[^\[\]]+\]|\\[dw]|[A-Za-z0-9.]|" + "|".join(map(re.escape, SEPARATORS)))
REPEAT = re.compile(r"[?*+]|\{([0-9]{1,3})(,([0-9]{1,3})?)?\}")
SHORTHANDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
POSTCODES = {
    "gb": "([A-PR-UWYZ]([1-9][0-9A-HJKPS-UW]?|[A-HK-Y][0-9][0-9ABEHMNPRV-Y]?)|GIR)"
    " [0-9][ABD-HJLNP-UW-Z]{2}",
    "us": "[0-9]{5}(-[0-9]{4})?",
    "ca": "[ABCEGHJ-NPRSTVXY][0-9]([ABCEGHJ-NPRSTV-Z][0-9]){2}",
    "in": "[1-9][0-9]{5}",
    "au": "[0-9]{4}",
}


class Pattern:
    """A deterministic automaton over symbols, which starts in state 0."""

    def __init__(self, text: str) -> None:
        expansion = _Parser(text).pattern()
        if _places(expansion) > MAX_PLACES:
            raise GrammarError(
                f"written out, the pattern has over {MAX_PLACES} places: simplify it"
            )
        automaton = determinize(lay_out(Rules(expansion), lambda _: True))
        self.symbols = "".join(automaton.vocabulary).replace(GAP, "")
        self.states = range(automaton.state_count)
        start = int(automaton.starts[0])
        number = {**{state: state for state in self.states}, start: 0, 0: start}
        self.finals = [number[state] for state in self.states if automaton.final_cost[state] == 0]
        arcs = zip(automaton.source, automaton.word, automaton.target, strict=True)
        symbols = automaton.vocabulary
        self._moves = {(number[at], symbols[word]): number[to] for at, word, to in arcs}
        if len(self.states) > MAX_PLACES or len(self._moves) < len(automaton.word):
            raise GrammarError("a code can fit the pattern in too many ways: simplify it")
        if not self.symbols:
            raise GrammarError("the pattern holds no letter or digit")

    def after(self, state: int, symbols: str) -> int | None:
        for symbol in symbols:
            if (state, symbol) not in self._moves:
                return None
            state = self._moves[state, symbol]
        return state

    def network(self, ways: Callable[[int], Iterable[tuple[str, Expansion]]]) -> Network:
        """`ways` gives strings of symbols, and how they are said, for each state."""
        arcs = (
            (state, target, said)
            for state in self.states
            for symbols, said in [*ways(state), (GAP, NULL)]
            if (target := self.after(state, symbols)) is not None
        )
        return Network(tuple(arcs), dict.fromkeys(self.finals, 0.0))


def _places(expansion: Expansion) -> int:
    match expansion:
        case Series(items):
            return max(1, sum(map(_places, items)))
        case Choice(options) if not isinstance(options[0], Phrase):
            return sum(map(_places, options))
        case Repeat(item, least, most):
            return _places(item) * (most or least + 1)
    return 1


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_SIGNS:
            raise GrammarError(f"a pattern can be at most {MAX_SIGNS} signs long")
        self._rest = text.removeprefix("^").removesuffix("$").replace("(?:", "(")

    def pattern(self) -> Expansion:
        options = self._options(0)
        if self._rest:
            raise self._fault()
        return options

    def _options(self, depth: int) -> Expansion:
        if depth > MAX_NESTING:
            raise GrammarError(f"a pattern's brackets can be nested at most {MAX_NESTING} deep")
        options = [self._series(depth)]
        while self._take(r"\|"):
            options.append(self._series(depth))
        return choice(options)

    def _series(self, depth: int) -> Expansion:
        items = []
        while self._rest[:1] not in "|)":
            item = self._item(depth)
            items.append(_repeated(item, found) if (found := self._take(REPEAT)) else item)
        return Series(tuple(items))

    def _item(self, depth: int) -> Expansion:
        if found := self._take(ATOM):
            return _symbols(found[0])
        if self._take(r"\("):
            inner = self._options(depth + 1)
            if self._take(r"\)"):
                return inner
        raise self._fault()

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if found := re.match(pattern, self._rest):
            self._rest = self._rest[found.end() :]
        return found

    def _fault(self) -> GrammarError:
        return GrammarError(
            f"cannot read the pattern at {self._rest[:20] or 'its end'}: use letters, digits, "
            r"classes such as [A-Z] and \d, brackets, |, ?, *, + and {2,4}"
        )


def _symbols(atom: str) -> Expansion:
    if atom in SEPARATORS:
        return Phrase((GAP,))
    try:
        fits = re.compile(atom, re.IGNORECASE).fullmatch
    except re.PatternError as error:
        raise GrammarError(f"cannot read {atom} in the pattern: {error.msg}") from error
    options = [Phrase((symbol,)) for symbol in SYMBOLS if fits(symbol)]
    if atom.startswith("[") and not atom.startswith("[^") and (fits(" ") or fits("-")):
        options.append(Phrase((GAP,)))
    if not options:
        raise GrammarError(f"{atom} in the pattern holds no letter or digit")
    return choice(options)


def _repeated(item: Expansion, times: re.Match[str]) -> Repeat:
    if times[0] in SHORTHANDS:
        return Repeat(item, *SHORTHANDS[times[0]])
    least = int(times[1])
    most = int(times[3]) if times[3] else None if times[2] else least
    if most is not None and most < least:
        raise GrammarError(f"the repeat {times[0]} in the pattern runs backwards")
    return Repeat(item, least, most)
