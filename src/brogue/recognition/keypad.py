"""Answers given by key (DTMF). Keys are never misheard, so they need no search."""

from collections.abc import Sequence

from brogue.errors import BrogueError
from brogue.language.grammar import Grammar
from brogue.language.tokens import KEYS
from brogue.recognition.decoder import Grammars
from brogue.recognition.progress import is_final, why_refused
from brogue.recognition.result import Reason, Result, Word

END_KEY = "#"
MAX_KEYS = 1000  # in a turn


def checked_key(key: object) -> str:
    if not (isinstance(key, str) and key.upper() in KEYS):
        raise BrogueError(f"there is no key {key!r}: give one of {' '.join(sorted(KEYS))}")
    return key.upper()


class Keypad:
    """The keys of one turn."""

    def __init__(self, grammars: Grammars) -> None:
        self.keys: list[Word] = []
        self.is_ended = False  # by the end key
        self._grammars = grammars
        self._keypads: dict[str | None, Grammar] = {
            name: one.grammar.keypad
            for name, one in grammars.items()
            if one.grammar and one.grammar.keypad
        }

    @property
    def symbols(self) -> list[str]:
        return [key.text for key in self.keys]

    @property
    def is_listening(self) -> bool:
        return bool(self._keypads)

    @property
    def is_used(self) -> bool:
        return bool(self.keys) or self.is_ended

    @property
    def is_final(self) -> bool:
        if self.is_ended or len(self.keys) >= MAX_KEYS:
            return True
        return bool(self.keys) and is_final(self._keypads.values(), self.symbols)

    def press(self, key: Word) -> None:
        """The end key ends the answer, unless a grammar has a use for it there."""
        if self.keys and (self.is_ended or len(self.keys) >= MAX_KEYS):
            return
        if key.text == END_KEY and not self._could_be([*self.symbols, key.text]):
            self.is_ended = True
        else:
            self.keys.append(key)
            self.is_ended = False

    def result(self) -> Result:
        """Of the first grammar that takes the keys."""
        symbols, text = self.symbols, " ".join(self.symbols)
        reason: Reason | None = None
        for name, keypad in self._keypads.items():
            if (found := keypad.interpret(symbols)) is None:
                continue
            if not self._grammars[name].is_valid(found):
                reason = "failed_check"
                continue
            return Result(
                "match",
                found.value,
                text,
                1.0,
                tuple(self.keys),
                grammar=name,
                slots=dict(found.slots),
                mode="dtmf",
                heard=text,
            )
        reason = reason or why_refused(self._keypads.values(), symbols)
        return Result("nomatch", mode="dtmf", reason=reason, heard=text)

    def _could_be(self, symbols: Sequence[str]) -> bool:
        return any(one.progress(symbols) != "impossible" for one in self._keypads.values())
