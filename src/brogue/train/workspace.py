"""A folder of finished steps, so that long work carries on after it is stopped."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np

from brogue.corpus import Utterance
from brogue.errors import BrogueError
from brogue.util import storage
from brogue.util.files import replacing_from_memory, writing
from brogue.util.ragged import Ragged


@dataclass(frozen=True)
class Workspace:
    """Every file appears whole or not at all. A cluster's workers must all see the folder."""

    folder: Path

    def inside(self, *inputs: object) -> Workspace:
        """A part that belongs to these inputs, so that other inputs never find its steps."""
        return Workspace(self.folder / storage.fingerprint(inputs))

    def step[Step](self, name: str, compute: Callable[[], Step]) -> Step:
        """Compute a storable result, unless an earlier run did."""
        path = self.folder / name
        if not path.exists():
            storage.save(compute(), path)
        result: Step = storage.load(path)
        return result

    def rows(self, name: str, compute: Callable[[], Ragged]) -> Ragged:
        """Like `step`, for bulk data: the values stay on disk and are paged in as they are read."""
        if not self._paths(name)[-1].exists():
            rows = compute()
            for path, array in zip(self._paths(name), (rows.values, rows.offsets), strict=True):
                with replacing_from_memory(path) as file:
                    np.save(file, array)
        return self.stored_rows(name)

    def stored_rows(self, name: str) -> Ragged:
        values, offsets = self._paths(name)
        return Ragged(np.asarray(np.load(values, mmap_mode="r")), np.load(offsets))

    def _paths(self, name: str) -> list[Path]:
        return [self.folder / f"{name}.{part}.npy" for part in ("values", "offsets")]


@contextmanager
def workspace_for(output: Path | None) -> Iterator[Workspace]:
    """A workspace beside `output` that stays until the block ends well, or a temporary one."""
    if output is None:
        with TemporaryDirectory(prefix="brogue-", ignore_cleanup_errors=True) as temporary:
            yield Workspace(Path(temporary))
        return
    if output.is_dir():
        raise BrogueError(f"cannot write {output}: it is a folder: name a file")
    folder = output.absolute().with_name(f".{output.name}.unfinished")
    with writing(output):  # found out now, not when the work is done
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / "lock").open("a")
    with lock:
        _lock(lock, alone=False)
        finished = False
        try:
            yield Workspace(folder)
            finished = True
        finally:
            # Two runs with one output share their steps, and the last to leave tidies up.
            if (finished or len(list(folder.glob("*"))) <= 1) and _lock(lock, alone=True):
                shutil.rmtree(folder, ignore_errors=True)


def identity(utterances: Iterable[Utterance]) -> list[str]:
    """For `Workspace.inside`: changes when a row or its audio file does."""
    return [f"{utterance} {utterance.audio.stat().st_mtime_ns}" for utterance in utterances]


def _lock(file: IO[str], alone: bool) -> bool:
    """Hold a lock until the file closes or the process dies. False if another stands in the way."""
    try:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
    except (ImportError, OSError) as error:  # Windows and some network disks have no such locks
        return not isinstance(error, BlockingIOError)
    return True
