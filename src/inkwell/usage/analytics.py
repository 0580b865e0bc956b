"""Usage figures, joined with the entries that they are about."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator
from typing_extensions import TypedDict

from inkwell.domain import limits
from inkwell.domain.request import PROSE, about
from inkwell.domain.times import now
from inkwell.index import survey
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
    schema, catalog, heads = reading.schema, reading.catalog, reading.catalog.heads()
    recalls: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    for id_, reads in usage.reads.items():  # a fact keeps its readers when it is superseded
        recalls[heads.get(id_, id_)] += reads.recalls
        hits[heads.get(id_, id_)] += reads.hits
    read, unread, never_recalled = list[str](), list[str](), 0
    unanswered = {miss["query"] for miss in usage.misses}
    for batch in reading.index.pace.bulk(survey.holding_by_title(catalog)):
        unanswered.difference_update(title for _, title in batch)
        never = [id_ for id_, _ in batch if not recalls.get(id_)]
        never_recalled += len(never)
        read += (id_ for id_, _ in batch if recalls.get(id_))
        read = sorted(read, key=lambda id_: -recalls[id_])[:_MOST_LISTED]
        unread = sorted(unread + never, key=lambda id_: hits.get(id_, 0))[:_MOST_LISTED]
    entries = catalog.summaries(read + unread)
    by_type = sorted(survey.holding_by_type(catalog).items(), key=lambda counted: -counted[1])

    def listed(ids: list[str]) -> list[Reads]:
        return [{**named(schema, entries[id_]), "recalls": recalls[id_], "hits": hits[id_]} for id_ in ids]

    return {
        "days": days,
        "total_entries": sum(count for _, count in by_type),
        "entries_by_type": {type_name(schema, name): count for name, count in by_type},
        "total_calls": sum(row.calls for row in usage.calls),
        "total_errors": sum(row.errors for row in usage.calls),
        "calls": _by_day(usage.calls, days),
        "total_misses": usage.total_misses,
        "misses": [miss for miss in usage.misses if miss["query"] in unanswered][:_MOST_LISTED],
        "most_recalled": listed(read),
        "total_never_recalled": never_recalled,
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
