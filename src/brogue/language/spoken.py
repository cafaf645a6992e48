"""How people say digits, letters and numbers in English, and what they say around them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase

from brogue.language.expansion import (
    Expansion,
    Phrase,
    Repeat,
    Symbols,
    choice,
    one_of,
    optional,
    series,
)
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

# Costs keep rare words from taking the place of plain digits that sound like them.
RARE_COST = 1.5
FILLER_COST = 5.0
HESITATIONS = "um, uh, erm"
OPENERS = "it's, it is, that's, that is, my number is, the number is, okay, sure, yes, so"
CLOSERS = "please, thanks, thank you, i think, that's it"


def fillers(*phrases: str) -> list[Phrase]:
    listed = ",".join(phrases).split(",")
    return [Phrase(tuple(phrase.split()), None, FILLER_COST, is_filler=True) for phrase in listed]


def with_fillers(answer: Expansion, openers: str = OPENERS) -> Expansion:
    before = Repeat(choice(fillers(HESITATIONS, openers)), 0, None)
    return series(before, answer, optional(choice(fillers(CLOSERS))))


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


def hesitations() -> list[Symbols]:
    return [Symbols(choice(fillers(HESITATIONS)), 0)]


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
