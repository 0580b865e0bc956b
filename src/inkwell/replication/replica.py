"""Makes a process one of several on an entries volume. Commands become one too, for as long as they run."""

import logging
from contextlib import suppress
from pathlib import Path

from inkwell.accounts.database import AdminDatabase
from inkwell.domain.errors import StorageError
from inkwell.replication.change_feed import lock_database
from inkwell.replication.coordinator import FeedCoordinator
from inkwell.replication.marker import mark_as_postgresql
from inkwell.settings import Settings
from inkwell.store.mounts import delivers_no_events

log = logging.getLogger(__name__)


class Replica:
    def __init__(self, settings: Settings, database: AdminDatabase) -> None:
        self._settings = settings
        self._database = database
        self._locks = lock_database(settings)

    def start(self) -> None:
        """For a server."""
        with suppress(StorageError):  # a read-only folder, which can still be searched
            mark_as_postgresql(self._settings.data_path)
        if not self._settings.index_path and delivers_no_events(self._settings.data_path):
            log.warning(
                "The indexes are on a network volume, where two machines would damage them. "
                "Set INKWELL_INDEX_PATH to a local folder."
            )

    def close(self) -> None:
        self._locks.close()

    def coordinator(self, team_id: str, folder: Path, index_folder: Path) -> FeedCoordinator:
        return FeedCoordinator(self._database, self._locks, team_id, folder, index_folder)
