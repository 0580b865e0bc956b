"""A memory's Coordinator where each machine has an index of its own."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from inkwell.accounts.database import AdminDatabase
from inkwell.replication.change_feed import LockedFeed, Position, locked_feed, newest_position
from inkwell.store.coordinator import LOCK_WAIT_SECONDS, Coordinator, lock_is_busy


class FeedCoordinator(Coordinator):
    """A writer commits a feed row before it touches a file, and a reader that finds a row it has not indexed
    takes the lock. So the reader waits for a write in progress, and takes in what a killed writer left.
    """

    _feed: LockedFeed  # while the lock is held

    def __init__(
        self, database: AdminDatabase, locks: AdminDatabase, team_id: str, folder: Path, index_folder: Path
    ) -> None:
        super().__init__(folder)
        self._database = database
        self._locks = locks
        self._team_id = team_id
        self._feed_turn = threading.Lock()  # so that waiting threads need no connection each
        # Unknown at first: only a scan made under the lock says where in the feed an index stands.
        self._indexed: Position | None = None
        self._reached: Position | None = None
        self._writing: str | None = None  # the token of this process's write in progress
        self._erased_note = index_folder / "erased"  # the token of the last purge that was scrubbed here
        self._purge = ""

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        if not self._feed_turn.acquire(timeout=LOCK_WAIT_SECONDS):
            raise lock_is_busy()
        try:
            # A dropped connection frees the advisory lock while its holder writes on. The file's stays held.
            with locked_feed(self._locks, self._team_id) as self._feed, super().exclusive():
                yield
        finally:
            self._writing, self._purge = None, ""
            self._feed_turn.release()

    def announce(self, paths: Collection[str] | None, *, erases: bool = False) -> None:
        token = uuid4().hex
        if paths is not None:
            self._writing = token
        if erases:
            self._purge = token
        self._reached = self._feed.append(token, paths, erases)

    def behind(self) -> bool:
        newest = newest_position(self._database, self._team_id)
        # A writer of this process caught up before it began, and nobody has been told of its write yet.
        return newest.token != self._writing and newest != self._indexed

    def unindexed(self) -> Collection[str] | None:
        paths, self._reached = self._feed.since(self._indexed)
        return paths

    def is_new(self) -> bool:
        return self._indexed is None

    def must_erase(self) -> bool:
        if self._reached == self._indexed:
            return False
        newest = self._feed.newest_purge()
        with suppress(OSError):
            if newest == self._erased_note.read_text(errors="replace"):
                return False
        self._purge = newest
        return bool(newest)

    def indexed(self) -> None:
        self._indexed = self._reached
        if self._purge:
            with suppress(OSError):  # without the note, the index is scrubbed once more
                self._erased_note.write_text(self._purge)
            self._purge = ""
