"""Results in order, with a bounded number of items in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

# Enough that a slow item at the head of the queue seldom leaves a thread idle.
IN_FLIGHT_PER_THREAD = 3


class Future[R](Protocol):
    """What the futures of threads and of Dask have in common."""

    def result(self) -> R: ...

    def cancel(self) -> object: ...


def in_order[T, R](
    submit: Callable[[T], Future[R]], items: Iterable[T], threads: int
) -> Iterator[R]:
    """Submit a few items ahead of the consumer, and cancel them if it stops."""
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) >= IN_FLIGHT_PER_THREAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
