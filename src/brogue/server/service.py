"""What every connection of a worker shares."""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from brogue import BrogueError, Recognizer, Result, compile_grammar
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.server.catalog import Catalog
from brogue.server.folder import GrammarFolder
from brogue.server.limits import Limits
from brogue.server.metrics import Metrics
from brogue.server.pool import WorkerPool
from brogue.server.question import Entry, Question
from brogue.server.refusal import Refusal
from brogue.server.roster import KINDS, Roster
from brogue.server.turn_log import TurnLog
from brogue.server.webhook import Webhook
from brogue.util.files import FilePath
from brogue.util.parallel import cores


class Service:
    """It starts no thread until it is used, so that workers can be forked from it.

    `sources` are the builtins and files from which the recognizer's grammars came, by name.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        sources: Mapping[str | None, str],
        limits: Limits,
        workers: int = 1,
        grammars: Path | None = None,
        keep_turns: Path | None = None,
        webhook: Webhook | None = None,
    ) -> None:
        self.limits, self.webhook = limits, webhook
        self.roster = Roster(workers)
        self.metrics = Metrics(self.roster)
        self.heard = {kind: self.metrics.audio_seconds.labels(kind) for kind in KINDS}
        entries = {name: _entry(recognizer, name, source) for name, source in sources.items()}
        folder = GrammarFolder(grammars, recognizer.model) if grammars else None
        self.catalog = Catalog(Question(recognizer, entries), folder)
        self.turn_log = TurnLog(keep_turns, recognizer.model) if keep_turns else None
        self._shared_folders: list[FilePath | None] = [self.metrics.folder]
        self._shared_folders.append(folder.store if folder else None)
        own_cores = max(cores() // workers, 1)
        self.has_one_core = own_cores == 1
        # The spare thread keeps other calls going while one has a long turn recognized.
        self.calls = WorkerPool("call", limits.calls, own_cores + 1, self.roster)
        self.uploads = WorkerPool("upload", limits.uploads, max(own_cores // 2, 1), self.roster)
        # Bodies take turns, a piece for each round of the event loop, so calls are heard between.
        self.intake = asyncio.Lock()
        recognizer.warm_up()
        with suppress(
            BrogueError
        ):  # or each grammar's process would load the letter-to-sound model
            compile_grammar(["zorblat"], recognizer.model)

    def count_result(self, kind: str, question: Question, result: Result, delay: float) -> None:
        self.metrics.count(kind, question.entry_for(result).label, result, delay)
        if result.status != "noinput":
            self.catalog.keep(question)

    def discard_files(self) -> None:
        """Those that the workers share, which otherwise go when the first process ends."""
        for folder in filter(None, self._shared_folders):
            shutil.rmtree(folder, ignore_errors=True)

    def count_refusal(self, refusal: Refusal) -> None:
        self.metrics.refusals.labels(refusal.reason.code).inc()


def _entry(recognizer: Recognizer, name: str | None, source: str) -> Entry:
    compiled = recognizer.grammars[name]
    if ENGLISH.is_builtin(source):
        return Entry(compiled, source, name or kind_of(source))
    return Entry(compiled, str(Path(source).absolute()), name or Path(source).stem)
