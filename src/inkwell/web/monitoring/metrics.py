"""The figures of one server, for Prometheus. No label names a team, so the number of series is bounded."""

import threading
from collections import Counter as Sums
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from inkwell import __version__
from inkwell.index.activity import Activity
from inkwell.teams.host import Host
from inkwell.usage.call import Call
from inkwell.web.monitoring.pooling import Pooled

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_COUNTING_SECONDS = 2


class Metrics:
    def __init__(self, host: Host) -> None:
        memories = self._memories = host.memories
        self._crew = host.crew
        host.observers.append(self._observe)
        self._counting = threading.Lock()
        registry = self._registry = CollectorRegistry()
        self._calls = Counter("inkwell_calls", "Calls, failed ones included.", ["tool"], registry=registry)
        self._errors = Counter("inkwell_call_errors", "Failed calls.", ["tool", "code"], registry=registry)
        self._seconds = Histogram(
            "inkwell_call_duration_seconds", "Time in a call.", ["tool"], buckets=_BUCKETS, registry=registry
        )
        self.responses = Counter("inkwell_http_responses", "HTTP responses.", ["status"], registry=registry)
        self.failed_logins = Counter("inkwell_failed_logins", "Wrong passwords and keys.", registry=registry)
        self._pending = Gauge("inkwell_pending_vectors", "Entries that await a vector.", registry=registry)
        Gauge("inkwell_open_bases", "Memories that are open.", registry=registry).set_function(
            lambda: len(memories.all())
        )
        Gauge("inkwell_model_loaded", "1 while search is by meaning too.", registry=registry).set_function(
            lambda: memories.models.embedder is not None
        )
        Info("inkwell_build", "The release.", registry=registry).info({"version": __version__})
        ProcessCollector(namespace="inkwell", registry=registry)
        registry.register(_Jobs(memories.activities))
        self._pooled = None
        if not host.crew.is_alone:
            replaced = Counter(
                "inkwell_workers_replaced", "Workers started in another's place.", registry=registry
            )
            replaced.inc(host.crew.is_replacement)
            self._pooled = Pooled(host.crew, registry, self._refresh)
            host.callers.append(self._pooled)

    def _observe(self, call: Call) -> None:
        self._calls.labels(call.tool).inc()
        self._seconds.labels(call.tool).observe(call.seconds)
        if call.error:
            self._errors.labels(call.tool, call.error).inc()

    def exposition(self) -> bytes:
        if self._pooled:
            return generate_latest(self._pooled)
        self._refresh()
        return generate_latest(self._registry)

    def _refresh(self) -> None:
        """Blocks, briefly: while a memory is busy building its index, the last count of pending vectors stands."""
        if self._crew.leads and self._counting.acquire(blocking=False):
            counter = threading.Thread(target=self._count_pending, name="inkwell-metrics", daemon=True)
            counter.start()
            counter.join(_COUNTING_SECONDS)

    def _count_pending(self) -> None:
        try:
            self._pending.set(self._memories.pending_vectors())
        finally:
            self._counting.release()


@dataclass(eq=False)
class _Jobs(Collector):
    """A stage has a series only while a job is in it."""

    activities: Callable[[], list[Activity]]

    def collect(self) -> Iterator[Metric]:
        done, size = Sums[str](), Sums[str]()
        for activity in self.activities():
            done[activity.stage] += activity.done
            size[activity.stage] += activity.total
        for name, meaning, sums in (
            ("inkwell_job_items_done", "What long jobs have done so far.", done),
            ("inkwell_job_items", "What long jobs have to do in all.", size),
        ):
            family = GaugeMetricFamily(name, meaning, labels=["stage"])
            for stage, items in sums.items():
                family.add_metric([stage], items)
            yield family
