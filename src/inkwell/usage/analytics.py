"""Usage figures, joined with the entries that they are about."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from inkwell.domain.schema import Schema
from inkwell.domain.times import iso, now
from inkwell.index.catalog import CURRENT, Catalog
from inkwell.memory.replies import Reply, type_name
from inkwell.memory.requests import Request
from inkwell.memory.titles import named
from inkwell.usage.report import DayOfCalls, UsageReport

_MOST_LISTED = 50
_MOST_DAYS = 366


class AnalyticsRequest(Request):
    days: int = 30

    @property
    def span(self) -> int:
        return max(1, min(self.days, _MOST_DAYS))


def analytics(catalog: Catalog, schema: Schema, usage: UsageReport, days: int) -> Reply:
    entries, heads = catalog.page(CURRENT), catalog.heads()
    recalls: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for id_, reads in usage.reads.items():  # a fact keeps its readers when it is superseded
        recalls[heads.get(id_, id_)] += reads.recalls
        hits[heads.get(id_, id_)] += reads.hits
    read = sorted((entry for entry in entries if recalls[entry.id]), key=lambda entry: -recalls[entry.id])
    unread = sorted((entry for entry in entries if not recalls[entry.id]), key=lambda entry: hits[entry.id])
    most, never = (
        [
            named(schema, entry) | {"recalls": recalls[entry.id], "hits": hits[entry.id]}
            for entry in some[:_MOST_LISTED]
        ]
        for some in (read, unread)
    )
    return {
        "days": days,
        "total_entries": len(entries),
        "entries_by_type": dict(Counter(type_name(schema, entry.type) for entry in entries).most_common()),
        "total_calls": sum(row.calls for row in usage.calls),
        "total_errors": sum(row.errors for row in usage.calls),
        "calls": _by_day(usage.calls, days),
        "total_misses": sum(miss.empty + miss.low_confidence for miss in usage.misses),
        "misses": [
            {
                "query": miss.query,
                "empty": miss.empty,
                "low_confidence": miss.low_confidence,
                "last_at": iso(miss.last_at),
            }
            for miss in usage.misses[:_MOST_LISTED]
        ],
        "most_recalled": most,
        "total_never_recalled": len(unread),
        "never_recalled": never,
    }


def _by_day(rows: Sequence[DayOfCalls], days: int) -> list[Reply]:
    today = now().date()
    series: dict[str, Reply] = {
        (today - timedelta(days=ago)).isoformat(): {"calls": 0, "errors": 0, "tools": {}}
        for ago in reversed(range(days))
    }
    for row in rows:
        if day := series.get(row.day.isoformat()):
            day["calls"] += row.calls
            day["errors"] += row.errors
            day["tools"][row.tool] = row.calls
    return [{"day": day, **figures} for day, figures in series.items()]
