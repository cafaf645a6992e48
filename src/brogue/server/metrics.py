"""Prometheus metrics. They count things, and never hold what a caller said."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

DELAY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.in_progress = Gauge(
            "brogue_in_progress", "Calls and uploads being served.", ["kind"], registry=registry
        )
        self.audio_seconds = Counter(
            "brogue_audio_seconds", "Audio recognized.", ["kind"], registry=registry
        )
        self.results = Counter(
            "brogue_results", "Results, by status.", ["kind", "status"], registry=registry
        )
        self.result_delay = Histogram(
            "brogue_result_delay_seconds",
            "From the last audio of a turn or upload to its result.",
            ["kind"],
            buckets=DELAY_BUCKETS,
            registry=registry,
        )
        self.refusals = Counter(
            "brogue_refusals", "Requests refused or cut short.", ["reason"], registry=registry
        )
