"""What every connection shares."""

from brogue.recognition.recognizer import Recognizer
from brogue.recognition.turns import warm_up
from brogue.server.engines import Engines
from brogue.server.limits import Limits
from brogue.server.metrics import Metrics
from brogue.server.pool import WorkerPool
from brogue.server.refusal import Refusal
from brogue.util.parallel import cores


class Service:
    def __init__(self, recognizer: Recognizer, limits: Limits) -> None:
        self.limits = limits
        self.metrics = Metrics()
        self.engines = Engines(recognizer)
        self.calls = WorkerPool("call", limits.calls, cores(), self.metrics)
        self.uploads = WorkerPool("upload", limits.uploads, max(cores() // 2, 1), self.metrics)
        warm_up(recognizer.engine)

    @property
    def is_open(self) -> bool:
        return self.calls.is_open

    @property
    def is_busy(self) -> bool:
        return bool(self.calls.taken or self.uploads.taken)

    def close(self) -> None:
        """Take no new work."""
        self.calls.is_open = self.uploads.is_open = False

    def count(self, refusal: Refusal) -> None:
        self.metrics.refusals.labels(refusal.reason.code).inc()
