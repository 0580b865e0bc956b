"""The figures of all workers as those of one server."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from inkwell.domain.errors import Unavailable
from inkwell.memory.worker import Worker
from inkwell.teams.crew import Crew

_TOPIC = "metrics"
_REPORT_SECONDS = 3
_PATIENCE_SECONDS = 4
# Of the other gauges the largest counts, which for memories is the leader's: it has all of them open.
_POOLED_BY: dict[str, Callable[[list[float]], float]] = {
    "inkwell_model_loaded": min,
    "inkwell_process_start_time_seconds": min,
    "inkwell_process_resident_memory_bytes": sum,
    "inkwell_process_virtual_memory_bytes": sum,
}

_Series = tuple[str, str, tuple[tuple[str, str], ...]]  # its family, its name and its labels


class Pooled(Worker, Collector):
    """Each worker adds what its counters have gained to totals in the supervisor, so those never go back."""

    def __init__(self, crew: Crew, own: Collector, refresh: Callable[[], None]) -> None:
        self._crew = crew
        self._own = own
        self._refresh = refresh
        self._totals: Counter[_Series] = crew.shared(Counter)
        self._reported: dict[_Series, float] = {}
        self._reporting = threading.Lock()
        crew.answers[_TOPIC] = self._answer
        super().__init__("metrics", self._keep_reporting)

    def collect(self) -> Iterator[Metric]:
        workers = [self._answer(), *self._crew.ask_others(_TOPIC, seconds=_PATIENCE_SECONDS)]
        values: dict[_Series, float] = dict(self._totals.copy())
        for series in {series: None for gauges in workers for series in gauges}:
            pool = _POOLED_BY.get(series[0], max)
            values[series] = pool([gauges[series] for gauges in workers if series in gauges])
        for own in self._own.collect():
            family = Metric(own.name, own.documentation, own.type)
            for (family_name, name, labels), value in values.items():
                if family_name == own.name:
                    family.add_sample(name, dict(labels), value)
            yield family
        yield GaugeMetricFamily("inkwell_workers", "Workers that answered.", len(workers))

    def _answer(self) -> dict[_Series, float]:
        self._refresh()
        return self._report()

    def _report(self) -> dict[_Series, float]:
        """Adds to the totals, and returns the gauges."""
        with self._reporting:
            counts: dict[_Series, float] = {}
            gauges: dict[_Series, float] = {}
            for family in self._own.collect():
                values = counts if family.type in ("counter", "histogram") else gauges
                for sample in family.samples:
                    if not sample.name.endswith("_created"):
                        values[family.name, sample.name, tuple(sample.labels.items())] = sample.value
            gains = {
                series: count - self._reported.get(series, 0)
                for series, count in counts.items()
                if count != self._reported.get(series)
            }
            self._totals.update(gains)
            self._reported |= counts
            return gauges

    def _keep_reporting(self) -> None:
        """Between scrapes too, so that little is lost with a worker that is killed."""
        is_last = False
        while not is_last:
            is_last = self._stop.wait(_REPORT_SECONDS)
            with suppress(Unavailable):
                self._report()
