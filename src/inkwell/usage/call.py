"""The record of one call, for usage, audit, metrics and the query log."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from inkwell.domain.access import Access
from inkwell.usage.report import UsageReport


@dataclass(frozen=True, slots=True)
class Call:
    at: datetime
    access: Access
    tool: str
    seconds: float
    error: str = ""  # the failure's code
    entry_id: str = ""
    query: str = ""  # with credentials redacted
    returned_ids: tuple[str, ...] = ()
    low_confidence: bool = False
    change: str = ""  # created, updated, superseded, forgotten, purged, restored, rebuilt or imported


class Activity(Protocol):
    def record(self, call: Call) -> None:
        """Neither blocks nor raises."""

    def last_read(self, team_id: str) -> Mapping[str, datetime]: ...

    def report(self, team_id: str, days: int) -> UsageReport: ...

    def close(self) -> None: ...
