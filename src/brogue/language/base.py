"""What grammars ask of a language. Another language is its data and one class like this."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from brogue.language.expansion import Expansion
from brogue.lexicon import Lexicon, Pronunciation

PREFIX = re.compile("^builtin:(grammar/|speech/|dtmf/)?")


@dataclass(frozen=True)
class Builtin:
    """A grammar that comes with a language."""

    answer: Expansion  # all that it is as a rule of another grammar
    utterance: Expansion | None = None  # the answer amid its fillers, if it takes any
    has_near_misses: bool = True  # whether its own words can make a string that it refuses
    value: Callable[[list[str]], str | None] | None = None  # from its tags, or else its words
    checks: Callable[[str], bool] | None = None
    is_whole: Callable[[str], bool] | None = None  # a value that ends the turn, if more could fit
    keypad: Builtin | None = None  # the same answer in keys
    is_sensitive: bool = False  # never to be logged or kept
    pronunciations: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)


class Language(Protocol):
    name: str
    lexicon: Lexicon  # its dictionary, with letter-to-sound rules behind it
    builtins: Collection[str]
    corrections: Mapping[str, float]  # words such as "sorry" that undo an answer, with their costs

    def has_tag(self, tag: str) -> bool:
        """Whether a BCP 47 tag, such as `en-GB`, names this language."""

    def is_builtin(self, name: str) -> bool:
        """Whether a grammar's name is meant as a builtin's, not as a file's."""

    def builtin(self, name: str, lexicon: Lexicon) -> Builtin:
        """The builtin of a name such as `digits?length=4`."""

    def spelled(self, names: Iterable[str] | Mapping[str, str]) -> Builtin:
        """A grammar for these names, each said letter by letter."""

    def said(self, text: str) -> Expansion:
        """Every usual way to say written text, with its numerals and symbols."""

    def digits_of(self, words: Iterable[str]) -> str:
        """The digits that words spell, as in a phone number. Other words are dropped."""


def kind_of(name: str) -> str:
    """The name of a builtin without its prefix and parameters."""
    return PREFIX.sub("", name).partition("?")[0]
