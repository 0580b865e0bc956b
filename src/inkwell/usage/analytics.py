"""Usage figures, joined with the entries that they are about."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator
from typing_extensions import TypedDict

from inkwell.domain import limits
from inkwell.domain.request import PROSE, about
from inkwell.domain.text import fold
from inkwell.domain.times import now
from inkwell.index.catalog import Summary
from inkwell.index.scope import CURRENT
from inkwell.memory.arguments import line_of
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, named, type_name
from inkwell.memory.requests import InSpace
from inkwell.usage.report import DayOfCalls, Miss, UsageReport

_MOST_LISTED = 50
_Days = Annotated[int, AfterValidator(lambda days: max(1, min(days, 366)))]


class AnalyticsRequest(InSpace):
    days: Annotated[_Days, about("How many days to cover, today included; up to 366")] = 30


class DismissRequest(InSpace):
    query: Annotated[str, line_of(limits.QUERY_CHARS, required=True), PROSE, about("As `misses` has it")]


class Dismissed(TypedDict):
    dismissed: int  # searches; 0 if it was not listed


class Day(TypedDict):
    day: str
    calls: int
    errors: int
    tools: dict[str, int]


class Reads(Named):
    recalls: int
    hits: int


class Analytics(TypedDict):
    days: int
    total_entries: int
    entries_by_type: dict[str, int]
    total_calls: int
    total_errors: int
    calls: list[Day]
    total_misses: int
    misses: list[Miss]
    most_recalled: list[Reads]
    total_never_recalled: int
    never_recalled: list[Reads]


def analytics(reading: Reading, usage: UsageReport, days: int) -> Analytics:
    schema, entries, heads = reading.schema, reading.catalog.page(CURRENT), reading.catalog.heads()
    recalls: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for id_, reads in usage.reads.items():  # a fact keeps its readers when it is superseded
        recalls[heads.get(id_, id_)] += reads.recalls
        hits[heads.get(id_, id_)] += reads.hits
    read = sorted((entry for entry in entries if recalls[entry.id]), key=lambda entry: -recalls[entry.id])
    unread = sorted((entry for entry in entries if not recalls[entry.id]), key=lambda entry: hits[entry.id])
    written = {fold(entry.title) for entry in entries}

    def listed(some: list[Summary]) -> list[Reads]:
        return [
            {**named(schema, e), "recalls": recalls[e.id], "hits": hits[e.id]} for e in some[:_MOST_LISTED]
        ]

    return {
        "days": days,
        "total_entries": len(entries),
        "entries_by_type": dict(Counter(type_name(schema, entry.type) for entry in entries).most_common()),
        "total_calls": sum(row.calls for row in usage.calls),
        "total_errors": sum(row.errors for row in usage.calls),
        "calls": _by_day(usage.calls, days),
        "total_misses": usage.total_misses,
        "misses": [miss for miss in usage.misses if miss["query"] not in written][:_MOST_LISTED],
        "most_recalled": listed(read),
        "total_never_recalled": len(unread),
        "never_recalled": listed(unread),
    }


def _by_day(rows: Sequence[DayOfCalls], days: int) -> list[Day]:
    today = now().date()
    dates = [today - timedelta(days=ago) for ago in reversed(range(days))]
    series = {date: Day(day=date.isoformat(), calls=0, errors=0, tools={}) for date in dates}
    for row in rows:
        if day := series.get(row.day):
            day["calls"] += row.calls
            day["errors"] += row.errors
            day["tools"][row.tool] = row.calls
    return list(series.values())
