"""One team's write lock and feed of changes, in PostgreSQL."""

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, delete, event, exc, func, insert, select

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Change
from inkwell.settings import Settings
from inkwell.store.coordinator import LOCK_WAIT_SECONDS, lock_is_busy

KEPT_CHANGES = 1000  # a replica that is further behind compares all files
_PRUNE_EVERY = 100
_LOCK_NOT_AVAILABLE = "55P03"
# The keepalives free the locks of a machine that vanished without closing its connections.
_LOCK_SESSION = f"""
    SET lock_timeout = '{LOCK_WAIT_SECONDS}s'; SET statement_timeout = 0;
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3
"""
# Built once: this is on the path of every read.
_NEWEST = (
    select(Change.number, Change.token)
    .where(Change.team_id == bindparam("team_id"))
    .order_by(Change.number.desc())
    .limit(1)
)
_NEWEST_PURGE = _NEWEST.where(Change.erases)


@dataclass(frozen=True, slots=True)
class Position:
    """A row of the feed; by default, the place before its first."""

    number: int = 0
    token: str = ""


def lock_database(settings: Settings) -> AdminDatabase:
    """A pool of its own for those who hold or await a lock, so that they cannot starve the key checks."""
    database = AdminDatabase(settings, migrate=False)

    @event.listens_for(database.engine, "connect")
    def prepare(connection: Any, _record: object) -> None:
        connection.execute(_LOCK_SESSION)
        connection.commit()

    return database


def newest_position(database: AdminDatabase, team_id: str) -> Position:
    with database.connect() as connection:
        return _position(connection, _NEWEST, team_id)


@contextmanager
def locked_feed(locks: AdminDatabase, team_id: str) -> Iterator["LockedFeed"]:
    key = int.from_bytes(hashlib.sha256(team_id.encode()).digest()[:8], signed=True)
    with locks.connect() as connection:
        try:
            connection.exec_driver_sql(f"SELECT pg_advisory_lock({key})")
        except exc.DBAPIError as error:
            connection.invalidate()  # the lock may have been granted in the same instant
            if getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
                raise lock_is_busy() from None
            raise
        try:
            yield LockedFeed(connection, team_id)
        finally:
            try:
                connection.exec_driver_sql(f"SELECT pg_advisory_unlock({key})")
            except exc.SQLAlchemyError:
                connection.invalidate()  # closing frees the lock too, and a finished write stays a success


class LockedFeed:
    """Works through the lock's own connection, so that whoever has lost the lock cannot append."""

    def __init__(self, connection: Connection, team_id: str) -> None:
        self._connection = connection
        self._team_id = team_id
        self._ours = Change.team_id == team_id

    def append(self, token: str, paths: Collection[str] | None, erases: bool) -> Position:
        """Committed on return."""
        following = select(func.coalesce(func.max(Change.number), 0) + 1).where(self._ours).scalar_subquery()
        # A file's name can tell what was purged. So a purge names none, and ends the rows that might.
        listed = json.dumps(None if paths is None or erases else sorted(paths))
        number = self._connection.execute(
            insert(Change)
            .values(team_id=self._team_id, number=following, token=token, paths=listed, erases=erases)
            .returning(Change.number)
        ).scalar_one()
        if erases:
            self._connection.execute(delete(Change).where(self._ours, Change.number < number))
        elif number % _PRUNE_EVERY == 0:
            # The last purge stays, for the replica that opens this team again much later.
            old = Change.number <= number - KEPT_CHANGES
            self._connection.execute(delete(Change).where(self._ours, old, ~Change.erases))
        return Position(number, token)

    def since(self, seen: Position | None) -> tuple[set[str] | None, Position]:
        """The paths announced after `seen`, or None if the feed cannot tell; and its newest position."""
        newest = _position(self._connection, _NEWEST, self._team_id)
        if seen == newest:
            return set(), newest
        if seen is None:
            return None, newest
        columns = select(Change.number, Change.token, Change.paths)
        rows = self._connection.execute(columns.where(self._ours, Change.number >= seen.number)).all()
        on_this_feed = seen == Position() or any(Position(row.number, row.token) == seen for row in rows)
        lists = [json.loads(row.paths) for row in rows if row.number > seen.number]
        if not on_this_feed or len(lists) != newest.number - seen.number or None in lists:
            return None, newest
        return {path for paths in lists for path in paths}, newest

    def newest_purge(self) -> str:
        return _position(self._connection, _NEWEST_PURGE, self._team_id).token


def _position(connection: Connection, query: Executable, team_id: str) -> Position:
    return Position(*connection.execute(query, {"team_id": team_id}).first() or ())
