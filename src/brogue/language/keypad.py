"""The builtins as they are keyed, which VoiceXML fixes for every language."""

import re
from dataclasses import replace
from decimal import Decimal
from string import digits

from brogue.language.base import Builtin
from brogue.language.expansion import (
    Expansion,
    GrammarError,
    Phrase,
    Repeat,
    Symbols,
    choice,
    one_of,
    optional,
    series,
)
from brogue.language.parameters import Lengths, Parameters
from brogue.language.patterns import Pattern

DIGIT = choice(Phrase((key,), key) for key in digits)
DIGITS = Repeat(DIGIT, 1, None)
POINT = one_of("*", ".")


def keyed(spoken: Builtin, keys: Expansion) -> Builtin:
    """A builtin whose keys have the same value and checks as its words."""
    return replace(spoken, keypad=replace(spoken, answer=keys, utterance=None))


def string(lengths: Lengths, least: int = 1, most: int | None = None) -> Expansion:
    return lengths.counted([Symbols(DIGIT, 1)], least, most)


def code(pattern: Pattern) -> Expansion:
    return pattern.network(lambda _: ((key, Phrase((key,), key)) for key in digits))


def boolean(given: Parameters) -> Builtin:
    keys = {"y": "1", "n": "2", **given}
    for name, key in keys.items():
        if not re.fullmatch("[0-9*]{1,10}", key):
            raise GrammarError(f"{name} must be a key from 0 to 9 or *, not {key}")
    if keys["y"] == keys["n"]:
        raise GrammarError(f"y and n are both the key {keys['y']}: give each its own")
    return Builtin(choice([Phrase(tuple(keys["y"]), "true"), Phrase(tuple(keys["n"]), "false")]))


def phone(lengths: Lengths) -> Builtin:
    number = string(lengths, least=3)
    return Builtin(
        number if lengths.most else series(number, optional(series(one_of("*", "x"), DIGITS)))
    )


def number() -> Builtin:
    return Builtin(_decimal(DIGITS), value=_number_value)


def currency() -> Builtin:
    return Builtin(_decimal(Repeat(DIGIT, 1, 2)), value=_currency_value)


def time() -> Builtin:
    return Builtin(Repeat(DIGIT, 3, 4), value=_time_value)


def _decimal(decimals: Expansion) -> Expansion:
    fraction = series(POINT, decimals)
    return choice([series(DIGITS, optional(fraction)), fraction])


def _number_value(keys: list[str]) -> str:
    return f"{Decimal(''.join(keys)):f}"


def _currency_value(keys: list[str]) -> str:
    return f"{Decimal(''.join(keys)):.2f}"


def _time_value(keys: list[str]) -> str | None:
    """Keys cannot say a.m. or p.m., so an hour from 1 to 12 may be either."""
    hour, minute = divmod(int("".join(keys)), 100)
    if hour > 23 or minute > 59:
        return None
    return f"{hour:02}{minute:02}{'?' if 1 <= hour <= 12 else 'h'}"
