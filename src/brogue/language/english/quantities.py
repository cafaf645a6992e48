"""How written numerals are said: amounts, codes, prices, times, ordinals and fractions."""

import re
from functools import lru_cache
from itertools import groupby

from brogue.language.english.digits import REPEATS
from brogue.language.english.money import CURRENCIES, Currency
from brogue.language.english.numerals import (
    MAX_DIGITS,
    ZEROS,
    cardinals,
    in_pairs,
    ordinals,
    two_digits,
)
from brogue.language.english.times import PERIODS
from brogue.language.expansion import (
    NULL,
    Counted,
    Expansion,
    Symbols,
    choice,
    one_of,
    optional,
    series,
)
from brogue.lexicon.numbers import DIGIT_WORDS

MAX_COUNTED_DIGITS = 5  # a longer numeral is a code, unless it has commas or is round
MONEY = {one.sign: one for one in [*CURRENCIES.values(), Currency("¥", "yen, yuan", "fen")]}
SCALES = {"k": "thousand, k, grand", "m": "million", "b": "billion", "bn": "billion"}
UNITS = {
    "kg": "kilo, kilogram", "km": "kilometer", "cm": "centimeter", "mm": "millimeter",
    "ml": "milliliter", "mg": "milligram", "oz": "ounce", "lb": "pound", "lbs": "pound",
    "mb": "meg, megabyte", "gb": "gig, gigabyte", "tb": "terabyte",
}  # fmt: skip
FRACTIONS = {2: "half, halves", 4: "quarter, quarters, fourth, fourths"}


def _digits(digits: str) -> Expansion:
    return series(*(_run(digit, len([*run])) for digit, run in groupby(map(int, digits))))


@lru_cache(maxsize=100)
def _run(digit: int, count: int) -> Expansion:
    """One at a time, or as "double five" and "triple oh"."""
    single = _any([DIGIT_WORDS[digit]] if digit else [*ZEROS, "nought"])
    if count == 1:
        return single
    repeats = (
        Symbols(series(one_of(words), single), n) for n, words in REPEATS.items() if n <= count
    )
    return Counted((Symbols(single, 1), *repeats), count, count)


def _amount(numeral: str) -> Expansion:
    digits = numeral.replace(",", "")
    return _any(cardinals(int(digits))) if len(digits) <= MAX_DIGITS else _digits(digits)


def integer(numeral: str) -> Expansion:
    """A numeral alone may be an amount, a year, a room or a code."""
    if "," in numeral:
        return _amount(numeral)
    ways = [_digits(numeral)]
    if int(numeral[0]) and (1 < len(numeral) <= MAX_COUNTED_DIGITS or numeral.endswith("000")):
        ways.append(_amount(numeral))
    if len(numeral) in (3, 4):
        ways.append(_any(in_pairs(numeral)))
    return choice(ways) if ways[1:] else ways[0]


def decimal(whole: str, decimals: str) -> Expansion:
    head = integer(whole) if whole.strip("0") else one_of("zero, oh, nought,")
    point = one_of("point, dot")
    return series(head, *(series(point, integer(part)) for part in decimals.split(".")[1:]))


def money(sign: str, whole: str, decimals: str, scale: str) -> Expansion:
    """The fullest ways come first, which is how typed text is read."""
    units, cents = map(one_of, MONEY.get(sign, MONEY["₹"])[1:])
    amount = choice([_amount(whole), one_of("a")]) if whole == "1" else _amount(whole)
    scaled = one_of(SCALES.get(scale.lower(), scale.lower()))
    exact = series(decimal(whole, decimals) if decimals else amount, scaled, choice([units, NULL]))
    if scale or len(decimals) != len(".00"):
        return exact
    if not (change := int(decimals[1:])):
        return series(amount, choice([units, NULL]))
    small = _amount(str(change))
    ways = [
        series(amount, units, optional(one_of("and")), small, optional(cents)),
        series(amount, _any(two_digits(change))),
        exact,
    ]
    return choice(ways if whole.strip("0") else [*ways, series(small, cents)])


def clock(hours: str, minutes: str, half: str) -> Expansion:
    hour, minute = int(hours), int(minutes or 0)
    twelve, following = (_amount(str((hour + step - 1) % 12 + 1)) for step in (0, 1))
    heads = [twelve, _any(two_digits(hour))]
    head = choice(heads if 1 <= hour <= 12 else reversed(heads))
    if not minute:
        ways = [series(head, one_of("o'clock, hundred, hundred hours,"))]
        if (hour % 12, half.lower()) == (0, "p") or (hour, half) == (12, ""):
            return choice([series(ways[0], _half_of_day(half)), one_of("noon, midday")])
    else:
        ways = [series(head, _any(two_digits(minute)))]
        near = min(minute, 60 - minute)
        span = {15: ["quarter", "a quarter"], 30: ["half"]}.get(near, [])
        count = choice([series(_amount(str(near)), one_of("minutes,")), *map(one_of, span)])
        if minute <= 30:
            ways.append(series(count, one_of("past, after"), twelve))
        else:
            ways.append(series(count, one_of("to"), following))
    return series(choice(ways), _half_of_day(half))


def _half_of_day(half: str) -> Expansion:
    periods = ["a"] if half.lower() == "a" else [name for name in PERIODS if name != "a"]
    return _any([PERIODS[name] for name in periods]) if half else NULL


def ordinal(numeral: str) -> Expansion:
    return _any(ordinals(int(numeral)))


def decade(numeral: str) -> Expansion:
    ways = in_pairs(numeral) if len(numeral) == 4 else []
    return _any([re.sub("y$", "ie", way) + "s" for way in ways + cardinals(int(numeral))])


def fraction(whole: str, above: str, below: str) -> Expansion:
    plain = series(integer(above), one_of("slash, over, by, out of,"), integer(below))
    if 0 < int(above) < int(below):
        name = ordinals(int(below))[0]
        count = one_of("one, a,") if int(above) == 1 else _amount(above)
        parts = one_of(FRACTIONS.get(int(below), f"{name}, {name}s"))
        plain = choice([plain, series(count, parts)])
    return series(integer(whole), one_of("and,"), plain) if whole else plain


def unit(letters: str) -> Expansion:
    names = UNITS[letters.lower()].split(",")
    return _any([*names, *(f"{name}s" for name in names), " ".join(letters.lower())])


def _any(ways: list[str]) -> Expansion:
    listed = one_of(",".join(dict.fromkeys(ways)))
    return listed.options[0] if len(listed.options) == 1 else listed
