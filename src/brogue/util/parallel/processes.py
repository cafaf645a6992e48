"""Work in forked copies of this process. This needs Linux.

A short clip spends much of its time in Python, where threads would queue for the interpreter.
"""

import gc
import mmap
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextvars import Context
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from brogue.errors import BrogueError
from brogue.util.parallel.threads import IN_FLIGHT_PER_THREAD, cores, on_threads, run_item

STAMP_BYTES = 16
ALIGNMENT = 64  # bytes. An unaligned array changes how NumPy rounds.

# The workers are forked for the first function, so that one they inherit. That spares
# `recognize` and `evaluate` from pickling a large grammar, and each worker from copying it.
_inherited: list[Callable] = []


class _Parcel(NamedTuple):
    """A pickled function in a nameless file. The workers all map its arrays, and none copies."""

    path: str
    stamp: bytes  # the file starts with it. Once the parent has closed one, its path names another
    spans: tuple[tuple[int, int], ...]  # of the pickle, and then of each array


def on_processes[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map on the shared processes, sending `function` once."""
    if (pool := _pool()) is None:
        yield from on_threads(function, items)
        return
    with TemporaryFile() as file:
        work = partial(_work, _sent(function, file))
        try:
            yield from pool.map(work, items, buffersize=IN_FLIGHT_PER_THREAD * cores())
        except BrokenProcessPool as error:
            raise BrogueError(
                "a worker process was killed, most likely for lack of memory: "
                "free some, or use fewer cores with `taskset`"
            ) from error


def _sent(function: Callable, file: IO[bytes]) -> _Parcel | None:
    if not _inherited:
        _inherited.append(function)
        gc.freeze()  # or a worker's collections would touch, and so copy, every page
        return None
    arrays: list[pickle.PickleBuffer] = []
    file.write(stamp := os.urandom(STAMP_BYTES))
    pickled, spans = pickle.dumps(function, 5, buffer_callback=arrays.append), []
    for part in (memoryview(pickled), *(array.raw() for array in arrays)):
        file.write(bytes(-file.tell() % ALIGNMENT))
        spans.append((file.tell(), file.tell() + file.write(part)))
    file.flush()
    path = f"/proc/{os.getpid()}/fd/{file.fileno()}"
    return _Parcel(path, stamp, tuple(spans))


@lru_cache(maxsize=1)
def _unpacked(parcel: _Parcel) -> Callable:
    with Path(parcel.path).open("rb") as file:
        if file.read(STAMP_BYTES) != parcel.stamp:
            raise CancelledError
        memory = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    pickled, *arrays = (memory[start:end] for start, end in parcel.spans)
    function: Callable = pickle.loads(pickled, buffers=arrays)
    return function


def _work(parcel: _Parcel | None, item: object) -> Any:
    function = _unpacked(parcel) if parcel else _inherited[0]
    # In a new context, whatever the function spreads in its turn stays in this worker.
    return Context().run(run_item, function, threading.Event(), item)


@cache
def _pool() -> ProcessPoolExecutor | None:
    try:
        return ProcessPoolExecutor(cores(), multiprocessing.get_context("fork"), _start_worker)
    except OSError:  # a sandbox with no shared semaphores
        return None


def _start_worker() -> None:
    """Ctrl-C is the parent's to handle, and a worker ends with it, however it ends."""

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
