"""The builtin grammars, named and given lengths as in VoiceXML."""

import re
from typing import Any, NamedTuple

from brogue.language import cards
from brogue.language.base import Builtin, kind_of
from brogue.language.english import spoken
from brogue.language.english.fillers import OPENERS, hesitations, with_fillers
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
YES = "yes, yeah, yep, yup, sure, okay, correct, true, that's right, that's correct, it is, i do"
NO = "no, nope, nah, incorrect, wrong, false, that's wrong, that's not right, it's not, i don't"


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


def _amid_fillers(answer: Expansion, openers: str = OPENERS, **traits: Any) -> Builtin:
    return Builtin(answer, with_fillers(answer, openers), openers=openers, **traits)


def _digits(lengths: Lengths, _: Lexicon) -> Builtin:
    answer = lengths.counted(spoken.digits() + hesitations())
    return _amid_fillers(answer, has_near_misses=any(lengths))


def _boolean(_: Lengths, __: Lexicon) -> Builtin:
    answers = [
        series(Repeat(one_of(said), 1, 3), Phrase(tag=value))
        for said, value in ((YES, "true"), (NO, "false"))
    ]
    return _amid_fillers(choice(answers), openers="well, oh")


def _phone(lengths: Lengths, _: Lexicon) -> Builtin:
    ways = spoken.digits() + spoken.digit_groups() + hesitations()
    plus = optional(one_of("plus", "+", spoken.RARE_COST))
    answer: list[Expansion] = [plus, lengths.counted(ways, least=3)]
    if not lengths.most:
        answer.append(optional(series(one_of("extension", "x"), Lengths().counted(ways))))
    return _amid_fillers(series(*answer))


def _number(_: Lengths, __: Lexicon) -> Builtin:
    return _amid_fillers(spoken.number(), value=spoken.number_value)


def _alphanumeric(lengths: Lengths, _: Lexicon) -> Builtin:
    answer = lengths.counted(spoken.letters_and_digits())
    # "Okay", "yes" and "so" would swallow O K, S and O.
    return _amid_fillers(answer, openers="it's, it is, the code is", has_near_misses=any(lengths))


def _card(lengths: Lengths, _: Lexicon) -> Builtin:
    ways = spoken.digits() + hesitations()
    answer = lengths.counted(ways, cards.SHORTEST, cards.LONGEST)
    if any(lengths):
        return _amid_fillers(answer, checks=cards.passes_luhn, is_sensitive=True)
    return _amid_fillers(
        answer, checks=cards.is_card, is_whole=cards.is_whole_card, is_sensitive=True
    )


def _words(lengths: Lengths, lexicon: Lexicon) -> Builtin:
    answer = lengths.counted([Symbols(choice(Phrase((word,)) for word in lexicon.entries), 1)])
    return Builtin(answer, has_near_misses=any(lengths))


BUILTINS = {
    "digits": _digits,
    "boolean": _boolean,
    "phone": _phone,
    "number": _number,
    "alphanumeric": _alphanumeric,
    "card": _card,
    "words": _words,
}
