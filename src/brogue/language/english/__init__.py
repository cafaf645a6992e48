"""All that is English in a grammar: builtins, numerals, symbols, fillers and pronunciations."""

import re

from brogue.language.base import PREFIX, Language, kind_of
from brogue.language.english import builtins, digits, fillers, written
from brogue.language.english.builtins import spelled
from brogue.lexicon import Lexicon

__all__ = ["ENGLISH", "English", "spelled"]


class English(Language):
    name = "English"
    lexicon = Lexicon(english=True)
    builtin = staticmethod(builtins.builtin)
    builtins = tuple(builtins.BUILTINS)
    spelled = staticmethod(spelled)
    corrections = fillers.CORRECTIONS
    said = staticmethod(written.said)
    digits_of = staticmethod(digits.digits_of)

    def has_tag(self, tag: str) -> bool:
        return re.split("[-_]", tag.strip().lower())[0] in ("en", "eng")

    def is_builtin(self, name: str) -> bool:
        return bool(PREFIX.match(name)) or kind_of(name) in self.builtins


ENGLISH: Language = English()
