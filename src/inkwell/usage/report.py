"""How a memory has been used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from typing_extensions import TypedDict


@dataclass(slots=True)
class DayOfCalls:
    day: date  # in UTC
    tool: str
    calls: int = 0
    errors: int = 0
    seconds: float = 0.0


class Miss(TypedDict):
    """A query, and how often it found nothing or nothing convincing."""

    query: str
    empty: int
    low_confidence: int
    last_at: str


@dataclass(frozen=True, slots=True)
class EntryReads:
    recalls: int
    hits: int  # times among the results of a confident search


@dataclass(frozen=True, slots=True)
class UsageReport:
    calls: Sequence[DayOfCalls] = ()  # oldest first; days without calls are left out
    misses: Sequence[Miss] = ()  # most frequent first
    total_misses: int = 0  # also those whose query is no longer listed
    reads: Mapping[str, EntryReads] = field(default_factory=dict)  # by entry id, over all time
