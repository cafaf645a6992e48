"""Work on this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice

from brogue.util.parallel.blas import one_blas_thread

# Enough that a slow item at the head of the queue seldom leaves a thread idle.
IN_FLIGHT_PER_THREAD = 3

# Set while a thread works on an item. The event says that nobody wants its result any more.
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def cores() -> int:
    """How many cores this process may use."""
    return os.process_cpu_count() or 1


def locally[T, R](pooled: Callable, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Map with `pooled` if that can help. Work that is already on a worker stays there."""
    with one_blas_thread:
        if (abandoned := _abandoned.get()) is not None:
            yield from _nested(function, items, abandoned)
            return
        rest = iter(items)
        first_two = list(islice(rest, 2))
        mapper = pooled if len(first_two) == 2 and cores() > 1 else map
        yield from mapper(function, chain(first_two, rest))


def run_item[T, R](function: Callable[[T], R], abandoned: threading.Event, item: T) -> R:
    """Work on one item as a worker: on this thread alone, whatever `function` goes on to call."""
    token = _abandoned.set(abandoned)
    try:
        return function(item)
    finally:
        _abandoned.reset(token)


def on_threads[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    threads = cores()
    abandoned = threading.Event()
    pool = _pool(os.getpid(), threads)
    work = partial(run_item, function, abandoned)
    try:
        yield from pool.map(work, items, buffersize=IN_FLIGHT_PER_THREAD * threads)
    finally:
        abandoned.set()


def _nested[T, R](
    function: Callable[[T], R], items: Iterable[T], abandoned: threading.Event
) -> Iterator[R]:
    for item in items:
        if abandoned.is_set():
            raise CancelledError
        yield function(item)


@cache
def _pool(process_id: int, threads: int) -> ThreadPoolExecutor:
    """One pool for all calls. A forked child inherits no threads, so it gets its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="brogue")
