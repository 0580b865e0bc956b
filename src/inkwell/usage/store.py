"""The usage tables: adding a batch, reading them back, and keeping them small."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, delete, extract, func, insert, or_, select, update
from sqlalchemy.dialects import postgresql, sqlite

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import ApiKey, AuditEvent, Base, CallCount, EntryUse, Grant, MissedSearch
from inkwell.domain.actor import Actor
from inkwell.domain.text import fold
from inkwell.domain.times import iso, now
from inkwell.usage.batch import MADE_UP_SECOND, Tallies, UsageBatch
from inkwell.usage.misses import MADE_UP, SEPARATOR, UNLISTED, is_made_up, miss_key, query_in
from inkwell.usage.reads import Reads
from inkwell.usage.report import DayOfCalls, EntryReads, Miss, UsageReport

_MOST_MISSES = 1000  # rows for each team


class UsageStore:
    def __init__(self, database: AdminDatabase) -> None:
        self.database = database

    def add(self, batch: UsageBatch) -> None:
        with self.database.transaction() as connection:
            _increment(connection, CallCount, batch.calls)
            _increment(connection, EntryUse, batch.entries)
            _increment(connection, MissedSearch, batch.misses)
            for team_id in {key[0] for key in batch.misses}:
                ours = MissedSearch.team_id == team_id
                listed = select(MissedSearch.query).where(ours, ~MissedSearch.query.endswith(SEPARATOR))
                oldest = listed.order_by(MissedSearch.last_at.desc()).offset(_MOST_MISSES)
                _unlist(connection, team_id, MissedSearch.query.in_(oldest))
            if batch.audit:
                # Rows must have the same columns, and those that an earlier release spooled have fewer.
                connection.execute(insert(AuditEvent), [Actor("").columns() | event for event in batch.audit])
            for credential_id, at in batch.credentials.items():
                for table in (ApiKey, Grant):
                    connection.execute(update(table).where(table.id == credential_id).values(last_used_at=at))

    def expire(self, *, usage_days: int, audit_days: int) -> None:
        """0 keeps everything. An entry's last read is always kept: `doctor` needs it."""
        with self.database.transaction() as connection:
            for table, at, days in (
                (CallCount, CallCount.last_at, usage_days),
                (MissedSearch, MissedSearch.last_at, usage_days),
                (AuditEvent, AuditEvent.at, audit_days),
            ):
                if days:
                    connection.execute(delete(table).where(at < now() - timedelta(days=days)))

    def dismiss(self, team_id: str, query: str) -> int:
        """How many searches it was."""
        with self.database.transaction() as connection:
            keys = connection.scalars(select(MissedSearch.query).where(MissedSearch.team_id == team_id))
            named = [key for key in keys if fold(query_in(key)) == fold(query)]
            return _unlist(connection, team_id, MissedSearch.query.in_(named))

    def last_read(self, team_id: str) -> dict[str, datetime]:
        with self.database.connect() as connection:
            rows = connection.execute(
                select(EntryUse.entry_id, EntryUse.last_at).where(EntryUse.team_id == team_id)
            )
            return {row.entry_id: row.last_at for row in rows}

    def discard_made_up(self, team_id: str, *, entry_ids: list[str], queries: list[str]) -> None:
        """Take out the example's calls, and all reads of its entries."""
        asked = or_(
            MissedSearch.query.like(f"{MADE_UP}%{SEPARATOR}%"),
            MissedSearch.query.in_(map(fold, queries)),  # as an earlier release keyed them
        )
        with self.database.transaction() as connection:
            for table, made_up in (
                (CallCount, extract("second", CallCount.hour) == MADE_UP_SECOND),
                (MissedSearch, asked),
                (EntryUse, EntryUse.entry_id.in_(entry_ids)),
            ):
                connection.execute(delete(table).where(table.team_id == team_id, made_up))

    def reads(self, team_id: str) -> list[Reads]:
        query = select(EntryUse.entry_id, EntryUse.recalls, EntryUse.hits).where(EntryUse.team_id == team_id)
        with self.database.connect() as connection:
            return [(entry_id, recalls, hits) for entry_id, recalls, hits in connection.execute(query)]

    def calls_by_team(self, since: datetime) -> dict[str, tuple[int, datetime]]:
        """By team id: the calls since then, and the time of the latest one ever."""
        recent = func.sum(case((CallCount.hour >= since, CallCount.calls), else_=0))
        with self.database.connect() as connection:
            rows = connection.execute(
                select(CallCount.team_id, recent, func.max(CallCount.last_at)).group_by(CallCount.team_id)
            )
            return {team_id: (int(calls), last_at) for team_id, calls, last_at in rows}

    def report(self, team_id: str, since: datetime) -> UsageReport:
        reads = {entry_id: EntryReads(recalls, hits) for entry_id, recalls, hits in self.reads(team_id)}
        with self.database.reading() as session:
            days: dict[tuple[Any, ...], DayOfCalls] = {}
            for row in session.scalars(
                select(CallCount).where(CallCount.team_id == team_id, CallCount.hour >= since)
            ):
                day = days.setdefault((row.hour.date(), row.tool), DayOfCalls(row.hour.date(), row.tool))
                day.calls += row.calls
                day.errors += row.errors
                day.seconds += row.seconds
            missed = session.scalars(
                select(MissedSearch)
                .where(MissedSearch.team_id == team_id, MissedSearch.last_at >= since)
                .order_by(MissedSearch.last_at.desc())
            ).all()
            return UsageReport(
                calls=[days[key] for key in sorted(days)],
                misses=_by_query(missed),
                total_misses=sum(row.empty + row.low_confidence for row in missed),
                reads=reads,
            )


def _unlist(connection: Connection, team_id: str, which: ColumnElement[bool]) -> int:
    """Drops the queries. Their searches, whose number this returns, still count for their days."""
    columns = (MissedSearch.query, MissedSearch.last_at, MissedSearch.empty, MissedSearch.low_confidence)
    dropping = delete(MissedSearch).where(MissedSearch.team_id == team_id, which).returning(*columns)
    rows, kept = connection.execute(dropping).all(), Tallies()
    for key, at, empty, weak in rows:
        unlisted = miss_key(at.date(), UNLISTED, made_up=is_made_up(key))
        kept.add((team_id, unlisted), at, empty=empty, low_confidence=weak)
    _increment(connection, MissedSearch, kept)
    return sum(empty + weak for *_, empty, weak in rows)


def _by_query(latest_first: Iterable[MissedSearch]) -> list[Miss]:
    misses: dict[str, Miss] = {}
    for row in latest_first:
        query = query_in(row.query)
        miss = misses.setdefault(
            query, Miss(query=query, empty=0, low_confidence=0, last_at=iso(row.last_at))
        )
        miss["empty"] += row.empty
        miss["low_confidence"] += row.low_confidence
    misses.pop(UNLISTED, None)
    return sorted(misses.values(), key=lambda miss: -miss["empty"] - miss["low_confidence"])


def _increment(connection: Connection, model: type[Base], tallies: Tallies) -> None:
    if not tallies:
        return
    table = Base.metadata.tables[model.__tablename__]
    keys = table.primary_key.columns.keys()
    counters = [column.name for column in table.columns if column.name not in (*keys, "last_at")]
    statement = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)
    added = statement.excluded
    changes: dict[str, Any] = {name: table.c[name] + added[name] for name in counters}
    changes["last_at"] = case((added.last_at > table.c.last_at, added.last_at), else_=table.c.last_at)
    connection.execute(
        statement.on_conflict_do_update(index_elements=keys, set_=changes),
        [
            dict(
                zip(keys, key, strict=True),
                last_at=tally.last_at,
                **{name: tally.counts[name] for name in counters},
            )
            for key, tally in tallies.items()
        ],
    )
