"""Every usual way to say one given number."""

import re
from itertools import product

from brogue.lexicon.numbers import DIGIT_WORDS, TEENS, TENS

WESTERN = {"billion": 10**9, "million": 10**6, "thousand": 10**3, "hundred": 100}
INDIAN = {"crore": 10**7, "lakh": 10**5, "thousand": 10**3, "hundred": 100}
MAX_DIGITS = 12
ZEROS = ("oh", "zero")
IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def joined(*parts: list[str]) -> list[str]:
    """Each way to say one part after another. An empty way leaves its part out."""
    return [" ".join(filter(None, ways)) for ways in product(*parts)]


def under_hundred(number: int) -> str:
    if number < 20:
        return [*DIGIT_WORDS, *TEENS][number]
    tens, unit = divmod(number, 10)
    return f"{TENS[tens - 2]} {DIGIT_WORDS[unit]}" if unit else TENS[tens - 2]


def cardinals(number: int) -> list[str]:
    """With "and" and without, in millions and in lakhs, and as in "fifteen hundred"."""
    if number < 100:
        return [under_hundred(number)]
    systems = [WESTERN, INDIAN]
    if 1000 < number < 10_000 and number % 1000 >= 100:
        systems.append({"hundred": 100})
    ways = [_cardinal(number, scales, link) for scales in systems for link in ("", "and ")]
    ways += [f"a {way[4:]}" for way in ways if way.startswith("one ")]
    return list(dict.fromkeys(ways))


def _cardinal(number: int, scales: dict[str, int], link: str) -> str:
    for name, size in scales.items():
        count, rest = divmod(number, size)
        if count:
            tail = f" {link if rest < 100 else ''}{_cardinal(rest, scales, link)}" if rest else ""
            return f"{_cardinal(count, scales, link)} {name}{tail}"
    return under_hundred(number)


def ordinals(number: int) -> list[str]:
    return [
        head + space + IRREGULAR_ORDINALS.get(last, last.replace("ty", "tie") + "th")
        for head, space, last in (way.rpartition(" ") for way in cardinals(number))
    ]


def digit_by_digit(digits: str) -> list[str]:
    """For a few digits only, as each zero doubles the ways."""
    ways = joined(*([DIGIT_WORDS[int(digit)]] if int(digit) else [*ZEROS] for digit in digits))
    return list(
        dict.fromkeys([*ways, *(re.sub(r"\b(\w+) \1\b", r"double \1", way) for way in ways)])
    )


def two_digits(number: int) -> list[str]:
    """As a year or a time ends: "oh five", "eighty four"."""
    return digit_by_digit(f"{number:02}") if number < 10 else [under_hundred(number)]


def in_pairs(digits: str) -> list[str]:
    """Three or four digits: "three oh five", "nineteen eighty four", "twenty hundred"."""
    head, tail = digits[:-2], int(digits[-2:])
    heads = two_digits(int(head)) if len(head) == 2 else digit_by_digit(head)
    return joined(heads, two_digits(tail) if tail else ["hundred"])
