"""Lets go of teams that another process deleted: a command, or another replica."""

import logging
import threading
from pathlib import Path

from sqlalchemy import select

from inkwell.accounts.database import AdminDatabase
from inkwell.accounts.models import Team
from inkwell.domain.errors import Unavailable
from inkwell.domain.ids import parse_id
from inkwell.memory.memory import INDEX_FILE
from inkwell.teams.open_memories import OpenMemories

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 30


class Sweeper:
    def __init__(self, database: AdminDatabase, memories: OpenMemories, index_path: Path | None) -> None:
        self._database = database
        self._memories = memories
        self._index_path = index_path
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep_sweeping, name="inkwell-sweeper", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def sweep(self) -> None:
        """Closes their memories and removes their indexes, which hold the entries' text."""
        indexes = self._index_path.glob(f"*/{INDEX_FILE}") if self._index_path else ()
        # Listed before the teams are, so that a team made meanwhile is not taken for a deleted one.
        here = {*self._memories.team_ids(), *(index.parent.name for index in indexes)}
        with self._database.connect() as connection:
            teams = set(connection.scalars(select(Team.id)))
        for team_id in here - teams:
            if parse_id(team_id) == team_id:
                self._memories.drop(team_id)

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()

    def _keep_sweeping(self) -> None:
        while not self._stop.is_set():
            try:
                self.sweep()
            except (Unavailable, OSError) as error:
                log.warning("Could not look for the indexes of deleted teams: %s", error)
            self._stop.wait(_SWEEP_SECONDS)
