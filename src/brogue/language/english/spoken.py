"""How people say digits, letters and numbers in English."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from string import ascii_lowercase

from brogue.language.expansion import (
    Expansion,
    Phrase,
    Repeat,
    Rules,
    Symbols,
    choice,
    one_of,
    optional,
    parts,
    series,
)
from brogue.language.layout import lay_out
from brogue.language.transducer import END, Transducer
from brogue.lexicon.numbers import DIGIT_WORDS, TEENS, TENS

NATO = """alpha, bravo, charlie, delta, echo, foxtrot, golf, hotel, india, juliet, kilo, lima, mike,
    november, oscar, papa, quebec, romeo, sierra, tango, uniform, victor, whiskey, x ray, yankee,
    zulu""".split(",")
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 10**3}
VALUES = {
    **{word: number for number, word in enumerate([*DIGIT_WORDS, *TEENS])},
    **{word: 10 * number for number, word in enumerate(TENS, start=2)},
    "oh": 0,
    "nought": 0,
}
OTHER_SPELLINGS = {"o": "oh", "naught": "nought"}

# Costs keep rare words from taking the place of plain digits that sound like them.
RARE_COST = 1.5
SKIP_COST = 100.0


def digits() -> list[Symbols]:
    singles = [*_tagged(DIGIT_WORDS), Phrase(("oh",), "0"), Phrase(("nought",), "0", RARE_COST)]
    return [Symbols(choice(singles), 1), *_repeated(singles)]


def digit_groups() -> list[Symbols]:
    """The other pieces of a phone number: "twenty three", "eight hundred", "five thousand"."""
    unit = choice(_tagged(DIGIT_WORDS[1:]))
    tens = choice(Phrase((word,), str(VALUES[word] // 10), RARE_COST) for word in TENS)
    pair = choice([*_tagged(TEENS, RARE_COST), series(tens, choice([unit, Phrase(tag="0")]))])
    hundred = one_of("hundred", "00", RARE_COST)
    rest = choice([pair, series(Phrase(tag="0"), unit)])
    return [
        Symbols(pair, 2),
        Symbols(series(unit, hundred), 3),
        Symbols(series(unit, one_of("hundred and", cost=RARE_COST), rest), 3),
        Symbols(series(pair, hundred), 4),
        Symbols(series(unit, one_of("thousand", "000", RARE_COST)), 4),
    ]


def letters_and_digits() -> list[Symbols]:
    """Here "oh" is the letter, which sounds the same, and "double u" is W."""
    plain = [*_tagged(DIGIT_WORDS), Phrase(("zed",), "Z")]
    plain += [Phrase((letter,), letter.upper()) for letter in ascii_lowercase]
    spelled = [
        one_of(f"{name}, {letter} as in {name}", letter.upper())
        for letter, name in zip(ascii_lowercase, NATO, strict=True)
    ]
    repeated = _repeated([symbol for symbol in plain if symbol.tag != "U"])
    return [Symbols(choice([*plain, *spelled]), 1), *repeated]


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


def number() -> Expansion:
    """A cardinal under a trillion or a string of digits, with a sign and decimals if need be."""
    unit, digit = (
        one_of(",".join(DIGIT_WORDS[1:])),
        one_of(",".join([*DIGIT_WORDS, "oh", "nought"])),
    )
    pair = choice([one_of(",".join(TEENS)), series(one_of(",".join(TENS)), optional(unit))])
    small, conjunction = choice([unit, pair]), optional(one_of("and"))
    hundreds = series(one_of("hundred"), optional(series(conjunction, small)))
    group = choice([small, series(unit, hundreds)])
    whole: Expansion = group
    led_by_a: list[Expansion] = [series(one_of("a"), hundreds)]
    for scale in reversed(SCALES):
        scaled = series(one_of(scale), optional(series(conjunction, whole)))
        led_by_a.append(series(one_of("a"), optional(hundreds), scaled))
        whole = choice([whole, series(group, scaled)])
    whole = choice([whole, *led_by_a, series(pair, hundreds), Repeat(digit, 1, None)])
    decimals = series(one_of("point"), Repeat(digit, 1, None))
    sign = optional(one_of("minus, negative", cost=RARE_COST))
    return series(sign, choice([series(whole, optional(decimals)), decimals]))


def number_value(words: list[str]) -> str:
    sign = "-" if words[0] in ("minus", "negative") else ""
    whole, point, decimals = " ".join(words[len(sign) :]).partition("point")
    fraction = "".join(str(VALUES[word]) for word in decimals.split())
    return f"{sign}{_whole_number(whole.split())}{'.' if point else ''}{fraction}"


def _whole_number(words: list[str]) -> str:
    if all(VALUES.get(word, 10) < 10 for word in words):
        return "".join(str(VALUES[word]) for word in words).lstrip("0") or "0"
    total = group = 0
    for word in words:
        if word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif word == "hundred":
            group *= 100
        else:
            group += 1 if word == "a" else VALUES.get(word, 0)
    return str(total + group)


def _tagged(numbers: Sequence[str], cost: float = 0.0) -> list[Phrase]:
    return [Phrase((word,), str(VALUES[word]), cost) for word in numbers]


def _repeated(singles: list[Phrase]) -> Iterator[Symbols]:
    for words, times in (("double", 2), ("triple, treble", 3)):
        symbol = choice(replace(single, tag=f"{single.tag}" * times) for single in singles)
        yield Symbols(series(one_of(words, cost=RARE_COST), symbol), times)
