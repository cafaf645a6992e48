"""How letters are said, and codes of letters and digits."""

from collections.abc import Iterator
from functools import cache
from string import ascii_uppercase

from brogue.language.automaton import GARBAGE
from brogue.language.english.digits import RARE_COST, REPEATS, RESPELLED_COST
from brogue.language.english.examples import EXAMPLES
from brogue.language.english.fillers import FILLER_COST, fillers, hesitations
from brogue.language.english.numerals import under_hundred
from brogue.language.expansion import (
    VOID,
    Expansion,
    Phrase,
    Symbols,
    choice,
    one_of,
    optional,
    series,
)
from brogue.language.patterns import Pattern
from brogue.lexicon import Pronunciation
from brogue.lexicon.numbers import DIGIT_NAMES, DIGIT_WORDS

EXAMPLES_IN_CODES = 3  # each is laid out again at every place in a code
OTHER_NAMES = {
    "H": {"haitch": 2 * RARE_COST},
    "O": {"oh": RESPELLED_COST},
    "W": {"double u": RESPELLED_COST},
    "Z": {"zed": 0.0, "zee": RESPELLED_COST},
}
MARKS = "dash, hyphen, slash, space, capital"
# In a dictionary "a" is mostly the article.
PRONUNCIATIONS = {"a": (Pronunciation(("EY",)),)}
ANY_WORD = Phrase((GARBAGE,), cost=FILLER_COST, is_filler=True)


def unsaid(phrases: str, cost: float = 0.0) -> Expansion:
    """Words that add nothing to the answer."""
    return choice(fillers(phrases, cost=cost))


@cache
def named(symbol: str, times: int = 1, cost: float = 0.0) -> Expansion:
    """By its name, as in "t" and "double t". But "double u" is W."""
    names = {DIGIT_NAMES.get(symbol, symbol.lower()): 0.0, **OTHER_NAMES.get(symbol, {})}
    if symbol == "U" and times == 2:
        return VOID
    name = choice(Phrase(tuple(n.split()), symbol * times, cost + own) for n, own in names.items())
    return series(one_of(REPEATS[times], cost=RARE_COST), name) if times > 1 else name


def nato(letter: str, cost: float = 0.0) -> Expansion:
    return one_of(EXAMPLES[letter][0], letter, cost)


@cache
def _in_a_code(symbol: str) -> Expansion:
    """Any word may follow "as in", but after "for" it could be the rest of a code with a 4."""
    if symbol.isdigit():
        return named(symbol)
    listed = one_of(",".join(EXAMPLES[symbol][:EXAMPLES_IN_CODES]))
    example = choice(
        [series(one_of("as in"), choice([listed, ANY_WORD])), series(one_of("for"), listed)]
    )
    return choice([series(named(symbol), optional(example)), nato(symbol)])


def _ways(symbols: str) -> Iterator[tuple[str, Expansion]]:
    yield "", choice([hesitations()[0].said, unsaid(MARKS, FILLER_COST)])
    for symbol in symbols:
        yield symbol, _in_a_code(symbol)
        for times in REPEATS:
            yield symbol * times, named(symbol, times)


def letters_and_digits() -> list[Symbols]:
    """Here "oh" is the letter, which sounds the same."""
    ways = _ways(ascii_uppercase + "0123456789")
    return [Symbols(said, len(symbols)) for symbols, said in ways]


def code(pattern: Pattern) -> Expansion:
    """Where the pattern has no place for the letter O, "oh" is zero."""
    ways = [*_ways(pattern.symbols), *_groups()]
    zero = choice([one_of("oh, nought", "0"), one_of("o", "0", RESPELLED_COST)])
    zeros: list[tuple[str, Expansion]] = [("0", zero)]
    zeros += [
        ("0" * times, series(one_of(words, cost=RARE_COST), one_of("oh", "0" * times)))
        for times, words in REPEATS.items()
    ]
    return pattern.network(lambda at: ways + zeros * (pattern.after(at, "O") is None))


def _groups() -> Iterator[tuple[str, Expansion]]:
    """As in "S W nineteen" and Sydney's "two thousand"."""
    said = {str(number): under_hundred(number) for number in range(10, 100)}
    for unit in range(1, 10):
        said[f"{unit}00"] = f"{DIGIT_WORDS[unit]} hundred"
        said[f"{unit}000"] = f"{DIGIT_WORDS[unit]} thousand"
    return ((digits, one_of(words, digits, 2 * RARE_COST)) for digits, words in said.items())
