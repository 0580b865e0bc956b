"""Usage summed in memory until it is written. Imports no database code: every start loads this."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from inkwell.domain.times import iso, parse_iso

MADE_UP_SECOND = 1  # of the `hour` under which the example's calls are counted
_MOST_ROWS = 100_000
_TALLIES = ("calls", "entries", "misses")


@dataclass(slots=True)
class Tally:
    last_at: datetime
    counts: Counter[str] = field(default_factory=Counter)


class Tallies(dict[tuple[Any, ...], Tally]):
    """Increments to one table's rows, by primary key."""

    def add(self, key: tuple[Any, ...], at: datetime, **counts: float) -> None:
        if key in self or len(self) < _MOST_ROWS:
            tally = self.setdefault(key, Tally(at))
            tally.last_at = max(tally.last_at, at)
            tally.counts.update(counts)


@dataclass(slots=True)
class UsageBatch:
    """Bounded, since it keeps growing for as long as the database cannot be written."""

    calls: Tallies = field(default_factory=Tallies)  # team id, hour, tool
    entries: Tallies = field(default_factory=Tallies)  # team id, entry id
    misses: Tallies = field(default_factory=Tallies)  # team id, day and query
    audit: list[dict[str, Any]] = field(default_factory=list)
    credentials: dict[str, datetime] = field(default_factory=dict)  # last use, by key or grant id

    def __bool__(self) -> bool:
        return bool(self.calls or self.credentials or self.audit)

    def add_event(self, event: dict[str, Any]) -> None:
        if len(self.audit) < _MOST_ROWS:
            self.audit.append(event)

    def absorb(self, later: "UsageBatch") -> None:
        for name in _TALLIES:
            for key, tally in getattr(later, name).items():
                getattr(self, name).add(key, tally.last_at, **tally.counts)
        for event in later.audit:
            self.add_event(event)
        self.credentials |= later.credentials

    def to_json(self) -> str:
        """On one line. A single user has no credentials, so they are left out."""
        tallies = {
            name: [[key, tally.last_at, tally.counts] for key, tally in getattr(self, name).items()]
            for name in _TALLIES
        }
        return json.dumps({**tallies, "audit": self.audit}, default=lambda at: {"$at": iso(at)})

    @classmethod
    def from_json(cls, line: bytes) -> "UsageBatch":
        """Raises ValueError, KeyError or TypeError."""
        stored = json.loads(
            line, object_hook=lambda value: parse_iso(value["$at"]) if "$at" in value else value
        )
        batch = cls(audit=stored["audit"])
        for name in _TALLIES:
            for key, at, counts in stored[name]:
                getattr(batch, name).add(tuple(key), at, **counts)
        return batch
