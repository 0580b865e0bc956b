"""How the writers of one folder take turns, and learn what the others have written."""

import json
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from inkwell.domain.errors import Unavailable
from inkwell.store.failures import storage_errors
from inkwell.store.journal import note_in_journal

LOCK_FILE = ".write.lock"
LOCK_WAIT_SECONDS = 120


class Coordinator:
    """For processes on one machine, which share one index. Paths are relative to entries/.

    A writer killed between its file and the index leaves its announcement behind. The next holder of the
    lock indexes those files first, so it cannot supersede an entry whose successor is already on disk.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = threading.Lock()
        # Outside index/, which people delete while servers run.
        self._lock = FileLock(folder / LOCK_FILE, thread_local=False)
        self._announcement = folder / ".write.pending"

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """The write lock: one holder among all threads and processes. Only `behind` is called outside it."""
        if not self._turn.acquire(timeout=LOCK_WAIT_SECONDS):
            raise lock_is_busy()
        try:
            with storage_errors("take the write lock"):
                try:
                    self._lock.acquire(timeout=LOCK_WAIT_SECONDS, poll_interval=0.002)
                except Timeout:
                    raise lock_is_busy() from None
            try:
                yield
            finally:
                self._lock.release()
        finally:
            self._turn.release()

    def announce(self, paths: Collection[str] | None, *, erases: bool = False) -> None:
        """Record, before any of them is touched, that these files (None: any) are about to change."""
        # No fsync: after a power cut every process starts anew, and compares all files at its start.
        with storage_errors("write to the data folder"):
            self._announcement.write_text(json.dumps(None if paths is None else sorted(paths)))
            note_in_journal(self._folder, None if erases else paths)  # a purged file's name must not linger

    def behind(self) -> bool:
        """Whether a read must first catch up with writes that this index has not seen."""
        return False

    def unindexed(self) -> Collection[str] | None:
        """The announced files that this index may lack; None if it could be any."""
        try:
            return [str(path) for path in json.loads(self._announcement.read_text())]
        except FileNotFoundError:
            return ()
        except (OSError, ValueError, TypeError):
            return None

    def is_new(self) -> bool:
        """Whether `unindexed` cannot tell only because this process has just started."""
        return False

    def must_erase(self) -> bool:
        """After `unindexed`: whether another machine has purged text of which this index may hold traces."""
        return False

    def indexed(self) -> None:
        """The index now holds all that `unindexed` returned, and all announced since."""
        try:
            self._announcement.unlink(missing_ok=True)
        except OSError:
            return  # a stale announcement costs one needless look at its files


def lock_is_busy() -> Unavailable:
    return Unavailable(
        f"Another write has held this memory's lock for {LOCK_WAIT_SECONDS} seconds. Nothing was changed; try again."
    )
