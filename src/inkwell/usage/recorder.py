"""Records usage, and the audit trail of entries, in batches off the request's path."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import TYPE_CHECKING

from inkwell.domain.access import Access
from inkwell.domain.errors import InkwellError
from inkwell.domain.text import excerpt, fold
from inkwell.domain.times import now
from inkwell.settings import Settings
from inkwell.usage.batch import MADE_UP_SECOND, UsageBatch
from inkwell.usage.call import Call
from inkwell.usage.misses import miss_key
from inkwell.usage.reads import Reads, reads_in_batch, reads_in_file, weighed
from inkwell.usage.report import UsageReport
from inkwell.usage.spool import UsageSpool

if TYPE_CHECKING:
    from inkwell.accounts.database import AdminDatabase
    from inkwell.usage.store import UsageStore

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 3
_EXPIRY_SECONDS = 3600
_QUERY_LENGTH = 300


class UsageRecorder:
    """Given no database, it spools, and opens admin.db only when usage is read or has piled up."""

    def __init__(self, settings: Settings, database: "AdminDatabase | None" = None) -> None:
        self._settings = settings
        self._shared_database = database
        self._store: UsageStore | None = None
        self._batch = UsageBatch()
        self._spool = UsageSpool(settings.data_path)
        self._batch_lock = threading.Lock()
        self._flush_lock = threading.RLock()
        self._timer: threading.Timer | None = None
        self._closed = False
        self._failing = False
        self._next_expiry = 0.0
        self.flush_others: Callable[[], object] = lambda: None  # has the server's other workers flush

    def record(self, call: Call) -> None:
        """Neither blocks nor raises."""
        with self._batch_lock:
            _count(call, self._batch)
            self._flush_soon()

    def audit(self, call: Call) -> None:
        """A change that counts as no call of its own."""
        with self._batch_lock:
            _audit(call, call.access, call.change, self._batch)
            self._flush_soon()

    def credential_used(self, credential_id: str) -> None:
        with self._batch_lock:
            self._batch.credentials[credential_id] = now()
            self._flush_soon()

    def last_read(self, team_id: str) -> Mapping[str, datetime]:
        try:
            return self.store().last_read(team_id)
        except InkwellError as error:
            log.warning("Could not read usage: %s", error)
            return {}

    def recalls(self, team_id: str) -> Mapping[str, float]:
        """By entry id. Never raises, and flushes nothing: a batch on its way to the tables may be missed."""
        with self._batch_lock:
            reads = list(reads_in_batch(self._batch, team_id))
        with suppress(OSError):
            reads += reads_in_batch(self._spool.peek(), team_id)
        try:
            reads += self._stored_reads(team_id)
        except (InkwellError, OSError, sqlite3.Error) as error:
            log.warning("Could not read usage: %s", error)
        return weighed(reads)

    def report(self, team_id: str, days: int = 30) -> UsageReport:
        """Calls and misses of the last `days` days, today included."""
        today = now().replace(hour=0, minute=0, second=0, microsecond=0)
        return self.store().report(team_id, today - timedelta(days=days - 1))

    def store(self) -> "UsageStore":
        """The tables, holding all that this server has recorded and any other process has spooled."""
        self.flush_others()  # outside the lock, which they may be asking for
        with self._flush_lock:
            store = self._open()
            self.flush_own()
            return store

    def flush(self) -> None:
        self.flush_others()
        self.flush_own()

    def flush_own(self) -> None:
        """Never raises: a batch that cannot be written waits for the next flush."""
        with self._flush_lock:
            with self._batch_lock:
                batch, self._batch = self._batch, UsageBatch()
                if self._timer:
                    self._timer.cancel()
                self._timer = None
            try:
                if batch and (self._is_direct or not self._spool.append(batch)):
                    self._open().add(batch)
                batch = UsageBatch()
                if self._is_direct:
                    self._spool.drain(self._open().add)
                    self._expire()
            except Exception as error:
                if not self._failing:
                    log.warning("Could not record usage, and will keep trying: %s", error)
                self._failing = True
                with self._batch_lock:
                    batch.absorb(self._batch)
                    self._batch = batch
                    self._flush_soon()
            else:
                self._failing = False

    def close(self) -> None:
        with self._flush_lock:
            self._closed = True
            self.flush_own()
            if self._store and not self._shared_database:
                self._store.database.close()

    @property
    def _is_direct(self) -> bool:
        return bool(self._store or self._shared_database)

    def _stored_reads(self, team_id: str) -> list[Reads]:
        if store := self._store:
            return store.reads(team_id)
        if not (self._shared_database or self._settings.database_url):
            return reads_in_file(self._settings.data_path / "admin.db", team_id)
        with self._flush_lock:
            store = self._open()
        return store.reads(team_id)

    def _flush_soon(self) -> None:
        if self._timer is None and not self._closed:
            self._timer = threading.Timer(_FLUSH_SECONDS, self.flush_own)
            self._timer.daemon = True
            self._timer.start()

    def _open(self) -> "UsageStore":
        if self._store and not self._shared_database and self._store.database.is_lost:
            self._store.database.close()  # a single user's holds only usage, so it starts afresh
            self._store = None
        if self._store is None:
            from inkwell.accounts.database import AdminDatabase
            from inkwell.usage.store import UsageStore

            self._store = UsageStore(self._shared_database or AdminDatabase(self._settings))
        return self._store

    def _expire(self) -> None:
        if time.monotonic() >= self._next_expiry:
            self._open().expire(
                usage_days=self._settings.usage_retention_days, audit_days=self._settings.audit_retention_days
            )
            self._next_expiry = time.monotonic() + _EXPIRY_SECONDS


def empty_spool(settings: Settings) -> None:
    """Into admin.db, which is left alone if nothing is spooled."""
    if UsageSpool(settings.data_path):
        with closing(UsageRecorder(settings)) as usage, suppress(InkwellError):
            usage.store()


def _count(call: Call, batch: UsageBatch) -> None:
    """What is said of an entry is kept with its space. What was asked stays with the asker's team, or the asker."""
    space, at = call.space or call.access, call.at
    hour = at.replace(minute=0, second=MADE_UP_SECOND * call.made_up, microsecond=0)
    caller = space if space.is_personal else call.access
    batch.calls.add(
        (caller.team_id, hour, call.tool), at, calls=1, errors=int(bool(call.error)), seconds=call.seconds
    )
    if call.error:
        return
    if call.change:
        _audit(call, space, call.change, batch)
    elif call.tool == "recall" and call.entry_id:
        batch.entries.add((space.team_id, call.entry_id), at, recalls=1)
    elif call.tool == "search" and call.returned_ids and not call.low_confidence:
        for entry_id, source in zip_longest(call.returned_ids, call.returned_from):
            batch.entries.add(((source or space).team_id, entry_id), at, hits=1)
    elif call.tool == "search" and (query := excerpt(fold(call.query), _QUERY_LENGTH)):
        asker = call.personal_space or call.access
        outcome = "low_confidence" if call.returned_ids else "empty"
        key = miss_key(at.date(), query, made_up=call.made_up)
        batch.misses.add((asker.team_id, key), at, **{outcome: 1})
    for other, change in call.also_changed:
        _audit(call, other, change, batch)


def _audit(call: Call, space: Access, change: str, batch: UsageBatch) -> None:
    """Operators and owners read the audit log, so a personal space leaves nothing in it."""
    if not space.is_personal:
        action = f"{'entry' if call.entry_id else 'memory'}.{change}"
        who = {"team_id": space.team_id, "team_name": space.team_name, **call.access.actor.columns()}
        batch.add_event(
            {"at": call.at, **who, "action": action, "target": call.entry_id, "detail": call.detail}
        )
