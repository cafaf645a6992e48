"""The grammars that clients ask for: each compiled once, and only while somebody waits for it."""

import asyncio
import logging
from collections import Counter, OrderedDict
from collections.abc import Iterable, Mapping, Sized
from contextlib import suppress
from contextvars import ContextVar
from weakref import WeakValueDictionary

from brogue import Recognizer, compile_grammar
from brogue.errors import BrogueError, some
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.language.grammar import load_grammar
from brogue.server.compiler import Compiler, System
from brogue.server.folder import GrammarFolder
from brogue.server.limits import MAX_GRAMMARS, MAX_PHRASE_CHARACTERS
from brogue.server.question import Entry, Question
from brogue.server.refusal import BUSY, Refusal, blaming
from brogue.server.settings import Settings, Source

MAX_KEPT = 64
# A graph grows with its phrases. The second limit counts those in calls and in the queue too.
MAX_KEPT_CHARACTERS = 2 * MAX_PHRASE_CHARACTERS
MAX_HELD_CHARACTERS = 8 * MAX_PHRASE_CHARACTERS
QUICK_CHARACTERS = 2000
MAX_GUESSED = 50
EXAMPLES = {"postcode": "postcode?country=gb"}  # of builtins that need a parameter

_is_clients = ContextVar("is_clients", default=False)


class Catalog:
    def __init__(self, default: Question, folder: GrammarFolder | None) -> None:
        self.default, self._folder = default, folder
        self.compiler = Compiler(default.recognizer.model)
        self._builtins: asyncio.Task[list[str]] | None = None
        self._compiling: dict[Source, asyncio.Task[Entry]] = {}
        self._waiting: Counter[Source] = Counter()
        self._held: WeakValueDictionary[Source, Entry] = WeakValueDictionary()
        self._kept: OrderedDict[object, Question] = OrderedDict()

    @property
    def files(self) -> Mapping[str, Entry]:
        return self._folder.entries if self._folder else {}

    def knows(self, name: str) -> bool:
        return name in self.files or ENGLISH.is_builtin(name)

    async def builtins(self) -> list[str]:
        """Those that this model has the words for."""
        if self._builtins is None:
            self._builtins = asyncio.create_task(self.compiler.run(_usable, ENGLISH.builtins))
        try:
            with blaming("grammar"):
                return await asyncio.shield(self._builtins)
        except Refusal:
            self._builtins = None
            raise

    async def question(self, settings: Settings) -> Question:
        entries = {name: self._latest(entry) for name, entry in self.default.entries.items()}
        with blaming("grammar"):
            if (choice := settings.choice) is not None:
                sources = self._checked(
                    choice if isinstance(choice, Mapping) else self._named(choice)
                )
                entries = {name: await self._entry(source) for name, source in sources.items()}
            usual = self.default.recognizer
            threshold = usual.threshold if settings.threshold is None else settings.threshold
            if entries == self.default.entries and threshold == usual.threshold:
                return self.default
            kept = self._kept.get((threshold, *entries.items()))
            return kept or Question(_recognizer(usual.model, entries, threshold), entries)

    def keep(self, question: Question) -> None:
        """Only an answered question is kept between calls, so no abandoned one pushes it out."""
        key = (question.recognizer.threshold, *question.entries.items())
        self._kept[key] = question
        self._kept.move_to_end(key)
        while len(self._kept) > MAX_KEPT or self._kept_characters() > MAX_KEPT_CHARACTERS:
            self._kept.popitem(last=False)

    async def follow_folder(self, compiles: bool) -> None:
        if self._folder:
            async for outdated in self._folder.changes(self.compiler if compiles else None):
                for key, question in list(self._kept.items()):
                    if outdated.intersection(question.entries.values()):
                        del self._kept[key]

    def _latest(self, entry: Entry) -> Entry:
        """The server's own grammar is reloaded too, if it is in the folder."""
        reloaded = self.files.get(entry.label)
        return reloaded if reloaded and reloaded.source == entry.source else entry

    def _kept_characters(self) -> int:
        entries = {entry for one in self._kept.values() for entry in one.entries.values()}
        return sum(entry.characters for entry in entries)

    def _named(self, choice: str | tuple[str, ...]) -> Mapping[str | None, Source]:
        """Several grammars go by their files' stems and their builtins' names."""
        if isinstance(choice, str):
            if choice in self.files or " " not in choice:
                return {None: choice}
            choice = tuple(choice.split(" "))
        _check_count(choice)
        kinds = Counter(map(kind_of, set(choice)))
        return {kind_of(name) if kinds[kind_of(name)] == 1 else name: name for name in choice}

    def _checked(self, sources: Mapping[str | None, Source]) -> Mapping[str | None, Source]:
        _check_count(sources)
        if sum(map(_characters, sources.values())) > MAX_PHRASE_CHARACTERS:
            raise BrogueError(
                f"a phrase list may hold {MAX_PHRASE_CHARACTERS} characters: "
                "put a longer one in the server's --grammars folder"
            )
        # `compile_grammar` would take any other string for the path of a file.
        if not all(self.knows(name) for name in sources.values() if isinstance(name, str)):
            files = f"; or one of the server's files: {some(self.files)}" if self.files else ""
            raise BrogueError(
                f"the grammar must be a builtin: {', '.join(ENGLISH.builtins)}{files}"
            )
        return sources

    async def _entry(self, source: Source) -> Entry:
        if entry := (isinstance(source, str) and self.files.get(source)) or self._held.get(source):
            return entry
        if source not in self._compiling:
            self._compiling[source] = self._start(source)
        task = self._compiling[source]
        self._waiting[source] += 1
        try:
            self._held[source] = entry = await asyncio.shield(task)
            return entry
        finally:
            self._waiting[source] -= 1
            if not self._waiting[source]:
                del self._waiting[source], self._compiling[source]
                task.cancel()

    def _start(self, source: Source) -> asyncio.Task[Entry]:
        is_slow = _characters(source) > QUICK_CHARACTERS
        if is_slow:
            held = sum(entry.characters for entry in self._held.values())
            if held + sum(map(_characters, [source, *self._compiling])) > MAX_HELD_CHARACTERS:
                raise Refusal(BUSY, "too many long phrase lists are in use: try again")
        return asyncio.create_task(self.compiler.run(_compile, source, is_slow))


def is_for_the_log(record: logging.LogRecord) -> bool:
    """A warning about a client's grammar would quote its phrases."""
    return not _is_clients.get()


def _recognizer(model: System, entries: Mapping[str | None, Entry], threshold: float) -> Recognizer:
    if None in entries:
        return Recognizer(model, entries[None].compiled, threshold=threshold)
    grammars = {str(name): entry.compiled for name, entry in entries.items()}
    return Recognizer(model, threshold=threshold, grammars=grammars)


def _check_count(grammars: Sized) -> None:
    if len(grammars) > MAX_GRAMMARS:
        raise BrogueError(f"at most {MAX_GRAMMARS} grammars can be active at once")


def _characters(source: Source) -> int:
    return len(source) if isinstance(source, str) else sum(map(len, source)) + len(source)


def _compile(source: Source, model: System) -> Entry:
    with _is_clients.set(True):
        compiled = compile_grammar(source, model)
    if isinstance(source, str):
        return Entry(compiled, source, kind_of(source), len(source))
    assert compiled.grammar is not None
    guessed = compiled.grammar.lexicon.guessed(compiled.grammar.word_costs)[:MAX_GUESSED]
    return Entry(compiled, source, "phrase_list", _characters(source), tuple(guessed))


def _usable(builtins: Iterable[str], model: System) -> list[str]:
    names = []
    for name in builtins:
        with suppress(BrogueError):
            load_grammar(EXAMPLES.get(name, name), model.lexicon)
            names.append(name)
    return names
