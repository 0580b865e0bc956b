"""Syncs every memory that has a remote, in turn and at an interval."""

import logging
from dataclasses import replace

from inkwell.domain.errors import InkwellError
from inkwell.memory.worker import Worker
from inkwell.operations.dispatcher import Dispatcher
from inkwell.operations.sync import sync
from inkwell.sync.git import interrupt
from inkwell.sync.planning import SYNC_AUTHOR
from inkwell.sync.remote import has_remote
from inkwell.teams.host import Host

log = logging.getLogger(__name__)


class SyncTimer(Worker):
    def __init__(self, host: Host) -> None:
        self._host = host
        super().__init__("sync", self._run)

    def close(self) -> None:
        """A sync may be cut short at any point, and a remote that hangs must not keep the server from stopping."""
        self._stop.set()
        while self._thread.is_alive():
            interrupt(self._thread)
            self._thread.join(0.1)

    def _run(self) -> None:
        while not self._host.crew.leads and not self._stop.is_set():
            self._stop.wait(1)
        while not self._stop.is_set():
            try:
                self._sync_all()
            except Exception:
                log.exception("The timed sync failed")
            self._stop.wait(self._host.settings.sync_minutes * 60)

    def _sync_all(self) -> None:
        for access in self._host.active_memories():
            if has_remote(access.folder) and not self._stop.is_set():
                try:
                    Dispatcher(self._host).run(sync, replace(access, author=SYNC_AUTHOR), {})
                except InkwellError as error:
                    log.warning("The sync of %s failed. %s", access.team_name, error.message)


def start_sync_timer(host: Host) -> None:
    if host.settings.sync_minutes:
        host.callers.append(SyncTimer(host))
