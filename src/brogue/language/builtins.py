"""The builtin grammars, named and given lengths as in VoiceXML."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from brogue.language import cards, spoken
from brogue.language.expansion import (
    Counted,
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
from brogue.lexicon import Lexicon

LONGEST = 100
WITH_LENGTHS = ("digits", "phone", "alphanumeric", "card", "words")
PREFIX = re.compile("^builtin:(grammar/|speech/)?")
YES = "yes, yeah, yep, yup, sure, okay, correct, true, that's right, that's correct, it is, i do"
NO = "no, nope, nah, incorrect, wrong, false, that's wrong, that's not right, it's not, i don't"


@dataclass(frozen=True)
class Builtin:
    answer: Expansion
    openers: str | None = spoken.OPENERS  # None if nothing may be said around the answer
    has_near_misses: bool = True  # whether its own words can make a string that it refuses
    value: Callable[[list[str]], str] | None = None  # from the words, where tags will not do
    checks: Callable[[str], bool] | None = None
    is_whole: Callable[[str], bool] | None = None  # a value that ends the turn, if more could fit


class Lengths(NamedTuple):
    least: int | None = None
    most: int | None = None

    def counted(self, ways: list[Symbols], least: int = 1, most: int | None = None) -> Counted:
        """`least` and `most` hold where the user set no limit against them."""
        if self.least:
            least, most = self.least, most if most and most >= self.least else None
        if self.most:
            least, most = min(least, self.most), self.most
        return Counted(tuple(ways), least, most)


def kind_of(name: str) -> str:
    """The name of a builtin without its prefix and parameters."""
    return PREFIX.sub("", name).partition("?")[0]


def is_builtin(name: str) -> bool:
    return bool(PREFIX.match(name)) or kind_of(name) in BUILTINS


def builtin(name: str, lexicon: Lexicon) -> Builtin:
    kind, query = kind_of(name), name.partition("?")[2]
    if kind not in BUILTINS:
        raise GrammarError(f"there is no builtin {kind}: choose from {', '.join(BUILTINS)}")
    if query and kind not in WITH_LENGTHS:
        raise GrammarError(f"{kind} takes no parameters: leave out ?{query}")
    return BUILTINS[kind](_lengths(query), lexicon)


def _lengths(query: str) -> Lengths:
    given: dict[str, int] = {}
    for setting in filter(None, re.split("[;&]", query.replace(" ", ""))):
        name, _, number = setting.partition("=")
        if name not in ("length", "minlength", "maxlength") or name in given:
            raise GrammarError(f"cannot use {setting}: give length, minlength or maxlength, once")
        if not (re.fullmatch("[0-9]{1,3}", number) and 1 <= int(number) <= LONGEST):
            raise GrammarError(f"{name} must be a whole number from 1 to {LONGEST}")
        given[name] = int(number)
    least, most = given.get("minlength", 1), given.get("maxlength", LONGEST)
    if not least <= given.get("length", least) <= most:
        raise GrammarError("no string has all those lengths: make them agree")
    return Lengths(*(given.get("length", given.get(name)) for name in ("minlength", "maxlength")))


def _digits(lengths: Lengths, _: Lexicon) -> Builtin:
    answer = lengths.counted(spoken.digits() + spoken.hesitations())
    return Builtin(answer, has_near_misses=any(lengths))


def _boolean(_: Lengths, __: Lexicon) -> Builtin:
    answers = [
        series(Repeat(one_of(said), 1, 3), Phrase(tag=value))
        for said, value in ((YES, "true"), (NO, "false"))
    ]
    return Builtin(choice(answers), openers="well, oh")


def _phone(lengths: Lengths, _: Lexicon) -> Builtin:
    ways = spoken.digits() + spoken.digit_groups() + spoken.hesitations()
    plus = optional(one_of("plus", "+", spoken.RARE_COST))
    answer: list[Expansion] = [plus, lengths.counted(ways, least=3)]
    if not lengths.most:
        answer.append(optional(series(one_of("extension", "x"), Lengths().counted(ways))))
    return Builtin(series(*answer))


def _number(_: Lengths, __: Lexicon) -> Builtin:
    return Builtin(spoken.number(), value=spoken.number_value)


def _alphanumeric(lengths: Lengths, _: Lexicon) -> Builtin:
    answer = lengths.counted(spoken.letters_and_digits())
    # "Okay", "yes" and "so" would swallow O K, S and O.
    return Builtin(answer, openers="it's, it is, the code is", has_near_misses=any(lengths))


def _card(lengths: Lengths, _: Lexicon) -> Builtin:
    ways = spoken.digits() + spoken.hesitations()
    answer = lengths.counted(ways, cards.SHORTEST, cards.LONGEST)
    if any(lengths):
        return Builtin(answer, checks=cards.passes_luhn)
    return Builtin(answer, checks=cards.is_card, is_whole=cards.is_whole_card)


def _words(lengths: Lengths, lexicon: Lexicon) -> Builtin:
    answer = lengths.counted([Symbols(choice(Phrase((word,)) for word in lexicon.entries), 1)])
    return Builtin(answer, openers=None, has_near_misses=any(lengths))


BUILTINS = {
    "digits": _digits,
    "boolean": _boolean,
    "phone": _phone,
    "number": _number,
    "alphanumeric": _alphanumeric,
    "card": _card,
    "words": _words,
}
