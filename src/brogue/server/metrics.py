"""Prometheus metrics. They count things, and never hold what a caller said or a client named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, values
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from brogue.recognition.result import Result
from brogue.server.roster import Roster

DELAY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2.5, 10)
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
SHARED_MEMORY = "/dev/shm"


@contextmanager
def shared_counters() -> Iterator[None]:
    """Metrics made in this block add up over the processes forked in it, living or dead."""
    parent = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
    with TemporaryDirectory(prefix="brogue-", dir=parent) as os.environ[SHARED_FOLDER]:
        unshared, values.ValueClass = values.ValueClass, values.MultiProcessValue()
        try:
            yield
        finally:
            values.ValueClass = unshared
            del os.environ[SHARED_FOLDER]


class Metrics:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._counted = own = CollectorRegistry()
        self.folder = os.environ.get(SHARED_FOLDER)
        if self.folder:
            self._counted = CollectorRegistry()
            MultiProcessCollector(self._counted)
        self.audio_seconds = Counter(
            "brogue_audio_seconds", "Audio recognized.", ["kind"], registry=own
        )
        self.refusals = Counter(
            "brogue_refusals", "Requests refused or cut short.", ["reason"], registry=own
        )
        self._results = Counter(
            "brogue_results", "Results, by status.", ["kind", "status"], registry=own
        )
        self._turns = Counter(
            "brogue_turns",
            "Results, by grammar and by the reason for a refusal.",
            ["grammar", "mode", "reason", "status"],
            registry=own,
        )
        self._delay = Histogram(
            "brogue_result_delay_seconds",
            "From the last audio of a turn or upload to its result.",
            ["kind"],
            buckets=DELAY_BUCKETS,
            registry=own,
        )

    def count(self, kind: str, grammar: str, result: Result, delay: float) -> None:
        self._results.labels(kind, result.status).inc()
        self._turns.labels(grammar, result.mode, result.reason or "none", result.status).inc()
        self._delay.labels(kind).observe(delay)

    def collect(self) -> Iterator[Metric]:
        yield from self._counted.collect()
        gauge = GaugeMetricFamily("brogue_in_progress", "Being served now.", labels=["kind"])
        for kind, taken in self._roster.taken.items():
            gauge.add_metric([kind], int(taken.sum()))
        yield gauge
        yield from self._of_processes()

    def _of_processes(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}
        for worker, pid in enumerate(self._roster.pids):
            for one in ProcessCollector(pid=pid.item, registry=None).collect():
                merged = Metric(one.name, one.documentation, one.type)
                for sample in one.samples:
                    labels = {"worker": str(worker)}
                    families.setdefault(one.name, merged).add_sample(
                        sample.name, labels, sample.value
                    )
        return iter(families.values())
