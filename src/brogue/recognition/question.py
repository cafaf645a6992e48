"""What a voice agent listens for at one point of a call."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from brogue.errors import BrogueError, some
from brogue.language.english import ENGLISH
from brogue.model import BUNDLED, Model
from brogue.recognition.compiling import Check, GrammarSource, compile_grammar
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.recognizer import Recognizer
from brogue.util.files import FilePath

# Every call of an agent asks the same few questions.
_compiled_once = lru_cache(maxsize=64)(compile_grammar)


@dataclass(frozen=True)
class Question:
    """The arguments of a `Recognizer`, and the timeouts. Making one compiles nothing."""

    model: FilePath | Model = "default"
    grammar: GrammarSource | None = None
    lm: FilePath | None = None
    threshold: float = 0.5
    grammars: Mapping[str, GrammarSource] | None = None
    check: Check | Mapping[str, Check] | None = None
    timeouts: Timeouts | None = None

    @cached_property
    def recognizer(self) -> Recognizer:
        """Built on first use, which should not be on an event loop."""
        grammar, grammars = self.grammar and self._shared(self.grammar), self.grammars
        if isinstance(grammars, Mapping):
            grammars = {name: self._shared(source) for name, source in grammars.items()}
        return Recognizer(
            self.model, grammar, self.lm, self.threshold, grammars=grammars, check=self.check
        )

    def changed(self, **changes: Any) -> Self:
        """A new grammar of any form takes the place of the old one, and of its check."""
        known = [field.name for field in fields(self)]
        if unknown := [name for name in changes if name not in known]:
            raise BrogueError(f"there is no setting {some(unknown)}: choose from {some(known)}")
        if changes.keys() & {"grammar", "grammars", "lm"}:
            changes = dict.fromkeys(["grammar", "grammars", "lm", "check"]) | changes
        if "model" not in changes and self.model not in BUNDLED and "recognizer" in vars(self):
            changes["model"] = self.recognizer.model  # so that its file is read only once
        return replace(self, **changes)

    def _shared(self, source: GrammarSource) -> GrammarSource:
        """Files and lists can change, and a user's model would be kept for ever."""
        if isinstance(source, str) and ENGLISH.is_builtin(source) and self.model in BUNDLED:
            return _compiled_once(source, str(self.model))
        return source
