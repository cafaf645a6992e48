"""The parameters of a builtin, written after its name as in VoiceXML: `digits?length=4`."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

from brogue.language.expansion import Counted, GrammarError, Symbols

MAX_LENGTH = 100
LENGTHS = ("length", "minlength", "maxlength")

type Parameters = Mapping[str, str]


def read_parameters(kind: str, query: str, known: Collection[str]) -> Parameters:
    given: dict[str, str] = {}
    for setting in filter(str.strip, re.split("[;&]", query)):
        name, _, value = map(str.strip, setting.partition("="))
        if not known:
            raise GrammarError(f"{kind} takes no parameters: leave out ?{query}")
        if name not in known or name in given or not value:
            raise GrammarError(f"cannot use {setting}: give {_either(known)} a value, once")
        given[name] = value
    return given


def chosen(given: Parameters, name: str, choices: Collection[str]) -> str | None:
    if name in given and given[name].lower() not in choices:
        raise GrammarError(f"{name} must be {_either(choices)}, not {given[name]}")
    return given[name].lower() if name in given else None


def _either(names: Collection[str]) -> str:
    return " or ".join(", ".join(names).rsplit(", ", 1))


class Lengths(NamedTuple):
    least: int | None = None
    most: int | None = None

    @classmethod
    def of(cls, given: Parameters) -> Self:
        lengths = {name: _length(name, given[name]) for name in LENGTHS if name in given}
        least, most = lengths.get("minlength", 1), lengths.get("maxlength", MAX_LENGTH)
        if not least <= lengths.get("length", least) <= most:
            raise GrammarError("no string has all those lengths: make them agree")
        return cls(*(lengths.get("length", lengths.get(name)) for name in LENGTHS[1:]))

    def counted(self, ways: list[Symbols], least: int = 1, most: int | None = None) -> Counted:
        """`least` and `most` hold where the user set no limit against them."""
        if self.least:
            least, most = self.least, most if most and most >= self.least else None
        if self.most:
            least, most = min(least, self.most), self.most
        return Counted(tuple(ways), least, most)


def _length(name: str, number: str) -> int:
    if not (re.fullmatch("[0-9]{1,3}", number) and 1 <= int(number) <= MAX_LENGTH):
        raise GrammarError(f"{name} must be a whole number from 1 to {MAX_LENGTH}")
    return int(number)
