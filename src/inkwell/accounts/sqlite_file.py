"""admin.db as a file: opened as far as its disk allows, and watched for being taken away."""

import os
import shutil
import sqlite3
import stat
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from weakref import WeakSet

from inkwell.domain.errors import StorageError, Unavailable
from inkwell.index import sqlite
from inkwell.store.durable import make_folder
from inkwell.store.failures import storage_errors
from inkwell.store.reserve import is_full, reserve_of
from inkwell.store.scratch import scratch_folder

WAIT_SECONDS = 30


class Opened(sqlite3.Connection):
    # The side files that it has open. Empty if it can only read; it is then used once, as it may miss later writes.
    side_files: tuple[sqlite.Identity | None, ...] = ()

    def close(self) -> None:
        self.side_files = ()
        super().close()


class FileLost(Unavailable):
    """What is written now would go to a file that the next start does not read."""

    def __init__(self) -> None:
        super().__init__(
            "The server's admin database was cut short, removed or replaced while it ran. The operator must stop "
            "the server, put admin.db back or run `inkwell restore`, and start it again."
        )


class SqliteFile:
    def __init__(self, path: Path) -> None:
        sqlite.require_capable_sqlite()
        self.path = path.absolute()
        self.reserve = reserve_of(self.path.parent)
        self.shared_memory = sqlite.SharedMemory(self.path)
        self._copy: Path | None = None
        self._scratch = ExitStack()
        if not os.path.exists(path) and not (os.path.isdir(path.parent) and not self.is_writable):
            with storage_errors(f"create {path}"):
                make_folder(path.parent, private=True)
                path.touch(mode=0o600)
        # The earlier release's file, or a copy, may be open to every user. SQLite gives new side files its mode.
        for file in (f"{path}{suffix}" for suffix in sqlite.SUFFIXES):
            with suppress(OSError):
                if (mode := os.stat(file).st_mode) & stat.S_IRWXO:
                    os.chmod(file, stat.S_IMODE(mode) & ~stat.S_IRWXO)
        self._identity = sqlite.identity(path)
        self._had_tables = False
        self._lengths = (0, 0)  # of the file and its WAL, at the last look
        self._cut_short = False
        self._measuring = threading.Lock()
        self._writers: WeakSet[Opened] = WeakSet()
        self._guard = threading.Lock()

    @property
    def is_writable(self) -> bool:
        return sqlite.is_writable(self.path)

    @property
    def is_lost(self) -> bool:
        if sqlite.identity(self.path) != self._identity:
            return True
        is_empty = not sqlite.size(self.path)
        self._had_tables |= not is_empty
        return self._had_tables if is_empty else self._is_cut_short()

    def connect(self) -> Opened:
        if self._copy:
            return _open(self._copy, "mode=ro")
        with self._guard:
            # Opening it now would make new side files, at odds with those that the others have.
            side_files = self._side_files()
            at_odds = any(other.side_files not in ((), side_files) for other in self._writers)
        if at_odds or self.is_lost:
            raise FileLost
        if self.is_writable:
            try:
                with self.reserve.lent(urgent=True):  # the side files need room
                    return self._connect_for_writing()
            except sqlite3.OperationalError as error:
                if not sqlite.is_disk_failure(error):
                    raise
        return open_for_reading(self.path)

    def require_in_place(self, connection: Opened) -> None:
        self.shared_memory.keep_mapped()
        if not connection.side_files:
            return
        side_files_stand = connection.side_files == self._side_files()
        if side_files_stand and not self.is_lost:
            return
        if (
            side_files_stand
            and sqlite.identity(self.path) != self._identity
            and not connection.in_transaction
        ):
            # Into the file that was moved away. Left here, the WAL would be applied to the one that took its place.
            with suppress(sqlite3.Error):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        raise FileLost

    def read_from_a_copy(self) -> Path:
        """For a file that cannot be read where it is, or not without a migration. Returns the copy's path."""
        with storage_errors(f"copy {self.path}, which cannot be written, to the temporary folder"):
            folder = self._scratch.enter_context(
                scratch_folder(Path(tempfile.gettempdir()), "inkwell-accounts-")
            )
            self._copy = folder / self.path.name
            for file in (self.path, Path(f"{self.path}-wal")):
                if file.exists():
                    shutil.copyfile(file, folder / file.name)
        return self._copy

    def failure(self, cause: object) -> StorageError:
        if not self.is_writable:
            why, remedy = (
                "it is read-only for this server",
                "Make the data folder writable for the server's user",
            )
        elif is_full(self.path.parent):
            why, remedy = "its disk has no space left", "Free some disk space"
        else:
            why, remedy = str(cause), "Check that its disk has space and is writable"
        return StorageError(
            f"Could not write the admin database: {why}. Nothing was changed. {remedy}, then try again."
        )

    def close(self) -> None:
        self._scratch.close()

    def _is_cut_short(self) -> bool:
        """SQLite would go on from its caches, and append commits that the next start cannot reach."""
        with self._measuring:
            before, self._lengths = self._lengths, (sqlite.size(self.path), sqlite.size(f"{self.path}-wal"))
            shrank = any(now < then for now, then in zip(self._lengths, before, strict=True))
            # A VACUUM or a checkpoint shortens them too. Without its side files, a look would make new ones.
            if shrank and not self._cut_short and all(self._side_files()):
                self.shared_memory.keep_mapped()
                self._cut_short = _lacks_pages(self.path)
            return self._cut_short

    def _connect_for_writing(self) -> Opened:
        self.shared_memory.keep_mapped()
        connection = _open(self.path, "mode=rw")
        try:
            _switch_to_wal(connection)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync leaves data in the drive's cache
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            _require_write_access(connection)
        except BaseException:
            connection.close()
            raise
        with self._guard:
            connection.side_files = self._side_files()
            self._writers.add(connection)
        return connection

    def _side_files(self) -> tuple[sqlite.Identity | None, ...]:
        return sqlite.identity(f"{self.path}-wal"), sqlite.identity(f"{self.path}-shm")


def open_for_reading(path: Path) -> Opened:
    """Makes no file, so it works on a full or read-only disk. With no WAL, the main file is the whole database."""
    return _open(path, "mode=ro&readonly_shm=1" if sqlite.size(f"{path}-wal") else "immutable=1")


def _open(path: Path, options: str) -> Opened:
    return sqlite3.connect(
        f"{path.as_uri()}?{options}",
        uri=True,
        timeout=WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        factory=Opened,
    )


def _lacks_pages(path: Path) -> bool:
    try:
        with closing(_open(path, "mode=ro")) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.DatabaseError as error:
        return sqlite.is_damage(error)


def _require_write_access(connection: sqlite3.Connection) -> None:
    """Opens the side files. SQLite settles for reading them without a word, so this tries the lock."""
    connection.execute("PRAGMA user_version")
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        connection.executescript("BEGIN IMMEDIATE; ROLLBACK")
    except sqlite3.OperationalError as error:
        if sqlite.primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
    connection.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            # The switch to WAL ignores the busy timeout when two processes make it at once.
            if sqlite.primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
