"""Room for one kind of work. Calls and uploads have one each, so neither starves the other."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from brogue.server.refusal import BUSY, Refusal
from brogue.server.roster import Phase, Roster

NICENESS = 10


def give_way(thread: int | None = None) -> None:
    """Leave the processor to live calls whenever they want it. Only Linux does so by thread."""
    if sys.platform == "linux":
        with suppress(PermissionError):  # it is nicer than that already
            os.setpriority(os.PRIO_PROCESS, thread or threading.get_native_id(), NICENESS)


class WorkerPool:
    """A number of places over all workers, and this worker's threads for the work in them."""

    def __init__(self, kind: str, places: int, threads: int, roster: Roster) -> None:
        self._kind, self._places, self._roster = kind, places, roster
        self._threads = ThreadPoolExecutor(threads, kind, None if kind == "call" else give_way)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, or refuse at once: a caller cannot wait in a queue."""
        if self._roster.phase != Phase.OPEN:
            raise Refusal(BUSY, "the server is shutting down")
        taken, worker = self._roster.taken[self._kind], self._roster.worker
        taken[worker] += 1  # before counting, so that two workers never take the last place
        try:
            if taken.sum() > self._places:
                message = f"all {self._places} places for {self._kind}s are taken: try again"
                raise Refusal(BUSY, message)
            yield
        finally:
            taken[worker] -= 1

    def run[Outcome](
        self, work: Callable[..., Outcome], *arguments: object
    ) -> asyncio.Future[Outcome]:
        """Work that is cancelled before its turn never starts."""
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
