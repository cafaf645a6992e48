"""Room for one kind of work. Calls and uploads have one each, so neither starves the other."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from brogue.recognition.result import Result
from brogue.server.metrics import Metrics
from brogue.server.refusal import BUSY, Refusal


class WorkerPool:
    """A number of places, and threads that take the work of those places in order."""

    def __init__(self, kind: str, places: int, threads: int, metrics: Metrics) -> None:
        self.taken = 0
        self.is_open = True
        self.audio_seconds = metrics.audio_seconds.labels(kind)
        self._kind, self._places, self._metrics = kind, places, metrics
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=kind)
        metrics.in_progress.labels(kind).set_function(lambda: self.taken)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place, or refuse at once: a caller cannot wait in a queue."""
        if not self.is_open:
            raise Refusal(BUSY, "the server is shutting down")
        if self.taken >= self._places:
            raise Refusal(BUSY, f"all {self._places} places for {self._kind}s are taken: try again")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    def run[Outcome](
        self, work: Callable[..., Outcome], *arguments: object
    ) -> asyncio.Future[Outcome]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def count(self, result: Result, delay: float) -> None:
        self._metrics.results.labels(self._kind, result.status).inc()
        self._metrics.result_delay.labels(self._kind).observe(delay)
