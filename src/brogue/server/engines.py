"""The server's model, compiled for the grammars that clients ask for."""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from anyio import CapacityLimiter, to_process, to_thread

from brogue.errors import BrogueError
from brogue.language.builtins import BUILTINS, is_builtin
from brogue.language.grammar import load_grammar
from brogue.model import Ensemble, Model
from brogue.recognition.engine import Engine
from brogue.recognition.recognizer import Recognizer
from brogue.server.limits import MAX_PHRASE_CHARACTERS

Choice = str | tuple[str, ...]  # a builtin, or phrases

MAX_KEPT = 32
MAX_KEPT_CHARACTERS = 2 * MAX_PHRASE_CHARACTERS  # a graph grows with its phrases
# Compiling is mostly Python, which would keep the interpreter from every live call.
# Phrase lists longer than this compile in another process.
SMALL_CHARACTERS = 1000


class Engines:
    """Compiles each choice once, however many clients wait for it, and keeps the latest few."""

    def __init__(self, recognizer: Recognizer) -> None:
        self.default, self._system = recognizer.engine, recognizer.model
        self._kept: OrderedDict[Choice, asyncio.Task[Engine]] = OrderedDict()
        self._thread, self._process = CapacityLimiter(1), CapacityLimiter(1)

    async def builtins(self) -> list[str]:
        """Those that this model has the words for."""
        return await to_thread.run_sync(lambda: self._builtins, limiter=self._thread)

    @cached_property
    def _builtins(self) -> list[str]:
        names = []
        for name in BUILTINS:
            with suppress(BrogueError):
                load_grammar(name, self._system.lexicon)
                names.append(name)
        return names

    async def get(self, choice: Choice | None) -> Engine:
        if choice is None:
            return self.default
        if choice not in self._kept:
            _check(choice)
            self._kept[choice] = asyncio.create_task(self._compile(choice))
            self._kept[choice].add_done_callback(partial(self._forget_failure, choice))
            self._evict()
        self._kept.move_to_end(choice)
        # Shielded, so that a client that hangs up does not cancel what others wait for.
        return await asyncio.shield(self._kept[choice])

    def _evict(self) -> None:
        while len(self._kept) > MAX_KEPT or sum(map(_size, self._kept)) > MAX_KEPT_CHARACTERS:
            self._kept.popitem(last=False)

    def _forget_failure(self, choice: Choice, task: asyncio.Task[Engine]) -> None:
        # Asking for the error also keeps asyncio from logging it, with the client's words in it.
        if task.cancelled() or task.exception():
            self._kept.pop(choice, None)

    async def _compile(self, choice: Choice) -> Engine:
        job = (self._system, choice, self.default.threshold)
        if _size(choice) <= SMALL_CHARACTERS:
            return await to_thread.run_sync(_build, *job, limiter=self._thread)
        copy = await to_process.run_sync(_build, *job, cancellable=True, limiter=self._process)
        return self._with_shared_models(copy)

    def _with_shared_models(self, engine: Engine) -> Engine:
        pairs = zip(engine.decoders, self.default.decoders, strict=True)
        return replace(engine, decoders=tuple(replace(new, model=old.model) for new, old in pairs))


def _check(choice: Choice) -> None:
    # `Recognizer` would take any other string for the path of a file.
    if isinstance(choice, str) and not is_builtin(choice):
        raise BrogueError(f"the grammar must be a builtin: {', '.join(BUILTINS)}")
    if _size(choice) > MAX_PHRASE_CHARACTERS:
        raise BrogueError(
            f"a phrase list may hold {MAX_PHRASE_CHARACTERS} characters: "
            "start the server with a longer one as its --grammar"
        )


def _size(choice: Choice) -> int:
    return len(choice) if isinstance(choice, str) else sum(map(len, choice))


def _build(system: Model | Ensemble, choice: Choice, threshold: float) -> Engine:
    return Recognizer(system, choice, threshold=threshold).engine
