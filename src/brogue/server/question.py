"""What a client is listening for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from brogue import CompiledGrammar, Recognizer, Result
from brogue.language.english import ENGLISH
from brogue.server.settings import Source

MAX_QUICK_ARCS = 1_000_000  # any builtin has fewer, and a list of thousands of names more


@dataclass(frozen=True, eq=False)
class Entry:
    """A grammar that is ready for use."""

    compiled: CompiledGrammar
    source: Source  # a builtin, a file's path or phrases
    label: str  # for metrics, so it is never a client's own text
    characters: int = 0  # that a client sent for it
    guessed: tuple[str, ...] = ()  # the words of a client's phrases that the dictionary lacks

    @property
    def title(self) -> str:
        """A builtin with its parameters, or a file's stem: never a path on the server."""
        is_builtin = isinstance(self.source, str) and ENGLISH.is_builtin(self.source)
        return str(self.source) if is_builtin else self.label


@dataclass(frozen=True)
class Question:
    recognizer: Recognizer
    entries: Mapping[str | None, Entry]  # by name, which a lone grammar lacks

    def entry_for(self, result: Result) -> Entry:
        """The grammar that matched. A refusal goes to the first."""
        return self.entries.get(result.grammar) or next(iter(self.entries.values()))

    @property
    def is_sensitive(self) -> bool:
        grammars = (entry.compiled.grammar for entry in self.entries.values())
        return any(grammar and grammar.is_sensitive for grammar in grammars)

    @cached_property
    def is_quick(self) -> bool:
        """Whether the search and the value of a turn are sure to cost little beside its scores."""
        compiled = [entry.compiled for entry in self.entries.values()]
        arcs = sum(len(one.graph.arcs) for one in compiled if one.graph)
        has_scripts = any(one.grammar and one.grammar.runs_scripts for one in compiled)
        return arcs <= MAX_QUICK_ARCS and not has_scripts

    @cached_property
    def guessed(self) -> list[str]:
        return sorted({word for entry in self.entries.values() for word in entry.guessed})

    def fields(self, result: Result, call_id: str | None) -> dict[str, object]:
        """What a result holds in every protocol."""
        names = ("status", "value", "confidence", "grammar", "slots", "mode", "reason", "heard")
        extras = {"call_id": call_id, "guessed": self.guessed}
        return {name: getattr(result, name) for name in names} | {
            name: extra for name, extra in extras.items() if extra
        }
