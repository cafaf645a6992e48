"""How people say strings of digits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from brogue.language.expansion import (
    Phrase,
    Repeat,
    Rules,
    Symbols,
    choice,
    one_of,
    parts,
    series,
)
from brogue.language.layout import lay_out
from brogue.language.transducer import END, Transducer
from brogue.lexicon.numbers import DIGIT_WORDS, TEENS, TENS

VALUES = {
    **{word: number for number, word in enumerate([*DIGIT_WORDS, *TEENS])},
    **{word: 10 * number for number, word in enumerate(TENS, start=2)},
    "oh": 0,
    "nought": 0,
}
REPEATS = {2: "double", 3: "triple, treble"}
OTHER_SPELLINGS = {"o": "oh", "naught": "nought"}

# Costs keep rare words from taking the place of plain digits that sound like them.
RARE_COST = 1.5
RESPELLED_COST = 50.0  # beyond any beam: the word is for typed text, and sounds just like another
SKIP_COST = 100.0


def tagged(numbers: Sequence[str], cost: float = 0.0) -> list[Phrase]:
    return [Phrase((word,), str(VALUES[word]), cost) for word in numbers]


SINGLES = [*tagged(DIGIT_WORDS), Phrase(("oh",), "0"), Phrase(("nought",), "0", RARE_COST)]
UNIT = choice(tagged(DIGIT_WORDS[1:]))


def digits() -> list[Symbols]:
    return [Symbols(choice(SINGLES), 1), *_repeated()]


def digit_groups() -> list[Symbols]:
    """The other pieces of a phone number: "twenty three", "eight hundred", "five thousand"."""
    tens = choice(Phrase((word,), str(VALUES[word] // 10), RARE_COST) for word in TENS)
    pair = choice([*tagged(TEENS, RARE_COST), series(tens, choice([UNIT, Phrase(tag="0")]))])
    hundred = one_of("hundred", "00", RARE_COST)
    rest = choice([pair, series(Phrase(tag="0"), UNIT)])
    return [
        Symbols(pair, 2),
        Symbols(series(UNIT, hundred), 3),
        Symbols(series(UNIT, one_of("hundred and", cost=RARE_COST), rest), 3),
        Symbols(series(pair, hundred), 4),
        Symbols(series(UNIT, one_of("thousand", "000", RARE_COST)), 4),
    ]


def digits_of(words: Iterable[str]) -> str:
    reader, vocabulary = _digit_reader()
    spelled = (OTHER_SPELLINGS.get(word, word) for word in words)
    return "".join(
        reader.read([word if word in vocabulary else "" for word in spelled])[END].tags()
    )


@cache
def _digit_reader() -> tuple[Transducer, set[str]]:
    """The pieces of a phone number, among words that are skipped where nothing else reads them."""
    pieces = [way.said for way in digits() + digit_groups()]
    vocabulary = {
        word for part in parts(*pieces) if isinstance(part, Phrase) for word in part.words
    }
    skipped = (Phrase((word,), cost=SKIP_COST) for word in ["", *vocabulary])
    return lay_out(Rules(Repeat(choice([*pieces, *skipped]), 0, None)), lambda _: True), vocabulary


def _repeated() -> Iterator[Symbols]:
    for times, words in REPEATS.items():
        symbol = choice(replace(single, tag=f"{single.tag}" * times) for single in SINGLES)
        yield Symbols(series(one_of(words, cost=RARE_COST), symbol), times)
