"""The operator's folder of grammars, reloaded as it changes.

One worker compiles, into a private store from which all of them load. So they agree, and a worker
that replaces another starts from the last good version of a file that is now broken.
"""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from brogue import compile_grammar
from brogue.errors import BrogueError
from brogue.server.compiler import Compiler, System
from brogue.server.question import Entry
from brogue.util.files import replacing

type Snapshot = dict[Path, tuple[int, ...]]

POLL_SECONDS = 0.25
NOT_GRAMMARS = (".pls", ".md", ".bak", ".orig", ".tmp", ".part", ".swp", "~", "#")

log = logging.getLogger(__name__)


class GrammarFolder:
    def __init__(self, path: Path, model: System) -> None:
        if not path.is_dir():
            raise BrogueError(f"{path} is not a folder: give --grammars a folder of grammar files")
        self.entries: dict[str, Entry] = {}
        self._path, self._scratch = path.absolute(), TemporaryDirectory(prefix="brogue-")
        self.store = Path(self._scratch.name)
        self._compiled: Snapshot = {}
        self._loaded: Snapshot = {}
        self._complaints: dict[Path, str] = {}
        for file, stored in self._outdated(_snapshot(self._path)):
            with self._reporting(file):
                _publish((file, stored), model)
        self._load()

    async def changes(self, compiler: Compiler | None) -> AsyncIterator[set[Entry]]:
        """Follow the folder for ever, and give the entries that each change puts out of date."""
        earlier = self._compiled
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if compiler and self._path.is_dir():
                now = await asyncio.to_thread(_snapshot, self._path)
                if now == earlier != self._compiled:  # so no file is still being written
                    for file, stored in self._outdated(now):
                        with self._reporting(file):
                            is_slow = now[file][0] > 1 << 14
                            await compiler.run(_publish, (file, stored), is_slow)
                            log.info("Loaded %s", file)
                earlier = now
            if _snapshot(self.store) != self._loaded:
                yield await asyncio.to_thread(self._load)

    def _outdated(self, now: Snapshot) -> list[tuple[Path, Path]]:
        """The files to compile, each with its place in the store."""
        files: dict[str, Path] = {}
        for file in _grammars_in(self._path, now):
            if (first := files.setdefault(_name(file), file)) != file:
                log.warning("%s is left out, since %s has its name", file, first.name)
        for stored in _snapshot(self.store):
            if stored.name not in files:
                stored.unlink()
        changed = {file.resolve() for file, _ in now.items() ^ self._compiled.items()}
        self._compiled = now
        return [
            (file, self.store / name)
            for name, file in files.items()
            if file in self._complaints or changed & {file.resolve(), *self._parts_of(name)}
        ]

    def _parts_of(self, name: str) -> list[Path]:
        grammar = self.entries[name].compiled.grammar if name in self.entries else None
        return [part.resolve() for part in grammar.files] if grammar else []

    @contextmanager
    def _reporting(self, file: Path) -> Iterator[None]:
        try:
            yield
            self._complaints.pop(file, None)
        except BrogueError as error:
            if self._complaints.get(file) != str(error):
                is_serving = _name(file) in self.entries
                fate = "its last good version still serves" if is_serving else "it is left out"
                log.warning("Cannot load %s, so %s. %s", file.name, fate, error)
            self._complaints[file] = str(error)

    def _load(self) -> set[Entry]:
        now, entries = _snapshot(self.store), {}
        for stored, version in now.items():
            if self._loaded.get(stored) == version and stored.name in self.entries:
                entries[stored.name] = self.entries[stored.name]
                continue
            with suppress(FileNotFoundError), stored.open("rb") as file:
                entries[stored.name] = pickle.load(file)
        outdated = set(self.entries.values()) - set(entries.values())
        self._loaded, self.entries = now, entries
        return outdated


def file_named(name: str, folder: Path | None) -> str | None:
    """The path of the grammar that goes by this name in the folder."""
    files = _grammars_in(folder, _snapshot(folder)) if folder else []
    return next((str(file.absolute()) for file in files if _name(file) == name), None)


def _grammars_in(folder: Path, files: Snapshot) -> list[Path]:
    """Files in folders below it are only for grammars to refer to."""
    own = (file for file in sorted(files) if file.parent == folder)
    return [file for file in own if not file.name.lower().endswith(NOT_GRAMMARS)]


def _name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def _snapshot(folder: Path) -> Snapshot:
    """Polled, since network disks and mounted volumes send no notice of a change."""
    files: Snapshot = {}
    for parent, folders, names in folder.walk():
        folders[:] = (name for name in folders if not name.startswith("."))
        for file in (parent / name for name in names if not name.startswith(".")):
            with suppress(OSError):
                if file.is_file():
                    status = file.stat()
                    files[file] = status.st_size, status.st_ctime_ns, status.st_ino
    return files


def _publish(job: tuple[Path, Path], model: System) -> None:
    file, stored = job
    entry = Entry(compile_grammar(file, model), str(file), stored.name)
    with replacing(stored) as unfinished:
        unfinished.write_bytes(pickle.dumps(entry))
