"""Mapping and summing, wherever the work is set to run."""

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial, reduce

from brogue.errors import needs_extra
from brogue.util.parallel.progress import with_progress
from brogue.util.parallel.threads import locally, on_threads

_THREADS = partial(locally, on_threads)
_mapper: ContextVar[Callable] = ContextVar("mapper", default=_THREADS)


def each[T, R](
    function: Callable[[T], R], items: Iterable[T], *, label: str | None = None
) -> Iterator[R]:
    """Yield `function(item)` in the items' order. A `label` shows a progress bar."""
    count = len(items) if isinstance(items, Sized) else None
    with closing(_mapper.get()(function, items)) as results:
        yield from with_progress(results, label, count)


def total[T, R](function: Callable[[T], R], items: Iterable[T], *, label: str | None = None) -> R:
    """Add the results for one or more items in order, so the sum is the same wherever they ran."""
    return reduce(operator.add, each(function, items, label=label))


def prefer_processes() -> None:
    """From now on, spread over forked processes. A library cannot assume that it may fork."""
    if sys.platform == "linux":
        _mapper.set(partial(locally, _on_processes))


def _on_processes[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    from brogue.util.parallel.processes import (
        on_processes,  # one file need not wait for this import
    )

    return on_processes(function, items)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Run `each` and `total` on the Dask scheduler at `address`. None changes nothing."""
    if address is None:
        yield
        return
    with needs_extra("cluster", "running on a cluster"):
        from brogue.util.parallel.remote import connected, on_cluster
    with connected(address) as client:
        token = _mapper.set(partial(on_cluster, client))
        try:
            yield
        finally:
            _mapper.reset(token)
