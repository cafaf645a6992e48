"""Names that are spelled out: any name, under a prior over its letters, or one from a list."""

import logging
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from string import ascii_uppercase

from brogue.errors import BrogueError, some
from brogue.language.automaton import GARBAGE
from brogue.language.english.digits import RARE_COST, REPEATS
from brogue.language.english.examples import EXAMPLES, other_examples
from brogue.language.english.fillers import FILLER_COST, hesitations
from brogue.language.english.letters import ANY_WORD, named, nato, unsaid
from brogue.language.expansion import (
    NULL,
    Expansion,
    Network,
    Phrase,
    Repeat,
    choice,
    one_of,
    optional,
    series,
)
from brogue.lexicon.text import unaccented

INSERTION_BONUS = 1.5  # taken off each cost of the prior, or it would favour dropping letters
LETTER_COST = 2.0  # of one that is said without regard to those before it
OTHER_EXAMPLE_COST = 3.0
AS_IN = unsaid("as in, for, like", RARE_COST)
MARKS = "space, hyphen, dash, apostrophe"
CASES = "capital, upper case, small, lower case"
PARTS = "first name, last name, surname"
# The name itself, said before or after its letters. It is cheaper than an aside, which casts doubt.
WHOLE_NAME = Phrase((GARBAGE,), "*", FILLER_COST - 1, is_filler=True)
MIN_LETTERS_BY_A_NAME = 3  # fewer can be found at the edge of any word
BREAK = "_"  # where a listed name has a new word or a capital
MAX_NAME = 100  # signs
MAX_ARCS_WITH_EXAMPLES = 20_000

log = logging.getLogger(__name__)


def any_name() -> Expansion:
    """A state for each context of the prior. Rarer ways to go on are shared, and lose context."""
    prior = _prior()
    states = {context: state for state, context in enumerate(prior)}
    start, shared = 0, len(states)
    examples = {letter: state for state, letter in enumerate(ascii_uppercase, start=shared + 1)}
    between = [one_of(MARKS, cost=RARE_COST), unsaid(CASES, RARE_COST), unsaid(PARTS, FILLER_COST)]
    arcs: list[tuple[int, int, Expansion]] = [
        (shared, start, choice([*between, hesitations()[0].said]))
    ]
    for letter, state in examples.items():
        others = [unsaid(word, OTHER_EXAMPLE_COST) for word in other_examples(letter)]
        usual = unsaid(",".join(EXAMPLES[letter]))
        example = choice([usual, *others, ANY_WORD])
        alone = [nato(letter, LETTER_COST), *(named(letter, n, LETTER_COST) for n in REPEATS)]
        arcs += [
            (state, states[letter], series(AS_IN, example)),
            (shared, states[letter], choice(alone)),
        ]
    for context, state in states.items():
        for letter, cost in zip(ascii_uppercase, prior[context], strict=False):
            target = states.get(context[-1] + letter, states[letter])
            arcs.append((state, target, named(letter, cost=cost)))
        arcs.append((state, shared, NULL))
        if state != start:
            arcs.append((state, examples[context[-1]], NULL))
    finals = {state: prior[context][-1] for context, state in states.items() if state != start}
    return Network(tuple(arcs), finals)


def with_whole_name(letters: Expansion) -> Expansion:
    return series(optional(WHOLE_NAME), letters, optional(WHOLE_NAME))


def spelling_value(tags: list[str]) -> str | None:
    letters = "".join(filter(str.isalnum, tags))
    return None if WHOLE_NAME.tag in tags and len(letters) < MIN_LETTERS_BY_A_NAME else letters


@cache
def _prior() -> dict[str, list[float]]:
    """After each context, the first of which is the start, the cost of each letter and the end."""
    rows = files("brogue").joinpath("data/letter-prior.txt").read_text().upper().splitlines()
    return {
        context: [max(float(cost) - INSERTION_BONUS, 0) for cost in costs]
        for context, *costs in map(str.split, rows)
    }


class NameList:
    def __init__(self, names: Iterable[str] | Mapping[str, str]) -> None:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise BrogueError(f"give a list of names to be spelled, not {names!r}")
        self._values: dict[str, str] = {}
        self._keys, clashes = set(), []
        for name, value in names.items() if isinstance(names, Mapping) else ((n, n) for n in names):
            self._keys.add(key := _key(name, value))
            if self._values.setdefault(key.replace(BREAK, ""), value) != value:
                clashes.append(name)
        if not self._values:
            raise BrogueError("there are no names to be spelled: give at least one")
        if clashes:
            log.warning("spelled like an earlier name, and so never heard: %s", some(clashes))

    def value(self, tags: list[str]) -> str | None:
        return self._values.get(spelling_value(tags) or "")

    def grammar(self) -> Expansion:
        moves, finals = _minimal_automaton(self._keys)
        is_short = sum(map(len, moves)) <= MAX_ARCS_WITH_EXAMPLES
        singles = {symbol: _single(symbol, is_short) for symbol in {s for m in moves for s in m}}
        arcs: list[tuple[int, int, Expansion]] = []
        for state, targets in enumerate(moves):
            for symbol, target in targets.items():
                arcs.append((state, target, singles[symbol]))
                if symbol in moves[target]:
                    arcs.append((state, moves[target][symbol], named(symbol, 2)))
        return Network(tuple(arcs), dict.fromkeys(finals, 0.0))


def _key(name: str, value: str) -> str:
    if not (isinstance(name, str) and isinstance(value, str)):
        raise BrogueError(f"{name!r} and its value must be text: put them in quotes")
    plain = unaccented(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    key = BREAK + BREAK.join(re.findall(r"[^\W_]+", plain.upper()))
    if not (key.isascii() and 1 < len(key) <= MAX_NAME):
        raise BrogueError(f"cannot spell {name!r}: write it in 1 to {MAX_NAME} English letters")
    return key


def _single(symbol: str, has_examples: bool) -> Expansion:
    if symbol == BREAK:
        return Repeat(unsaid("space, hyphen, apostrophe, capital", RARE_COST), 0, None)
    if symbol.isdigit() or not has_examples:
        return named(symbol)
    example = series(
        unsaid("as in, for", RARE_COST), choice([unsaid(EXAMPLES[symbol][0]), ANY_WORD])
    )
    return choice([series(named(symbol), choice([NULL, example])), nato(symbol, RARE_COST)])


def _minimal_automaton(keys: Iterable[str]) -> tuple[list[dict[str, int]], list[int]]:
    """Each state's moves, and the final states. Names share their starts and their endings."""
    trie: dict = {}
    for key in sorted(keys):
        node = trie
        for symbol in [*key, ""]:
            node = node.setdefault(symbol, {})
    numbers: dict[tuple[tuple[str, int], ...], int] = {}

    def number(node: dict) -> int:
        future = tuple((symbol, number(child) if symbol else 0) for symbol, child in node.items())
        return numbers.setdefault(future, len(numbers))

    last = number(trie)  # the start, which must be state 0
    futures = list(reversed(numbers))
    moves = [{symbol: last - target for symbol, target in future if symbol} for future in futures]
    return moves, [state for state, future in enumerate(futures) if ("", 0) in future]
