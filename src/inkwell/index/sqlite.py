"""What the index and admin.db both need to know of SQLite: its version, its failures and its side files."""

import os
import sqlite3
import threading
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from inkwell.domain.errors import ConfigurationError

OLDEST = (3, 26)
SUFFIXES = ("", "-wal", "-shm")
_DISK_FAILURES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
)

Identity = tuple[int, int]


@cache
def require_capable_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        raise unfit_sqlite("it is too old")
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
            db.execute("SELECT value FROM json_each('[]')")
    except sqlite3.OperationalError as error:
        raise unfit_sqlite(error) from error


def unfit_sqlite(cause: object) -> ConfigurationError:
    return ConfigurationError(
        f"Inkwell cannot use this Python's SQLite, {sqlite3.sqlite_version}: {cause}. It needs SQLite "
        f"{OLDEST[0]}.{OLDEST[1]} or later, built with FTS5 and JSON. Upgrade SQLite, or use a newer Python."
    )


def primary_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def is_disk_failure(error: BaseException | None) -> bool:
    return primary_code(error) in _DISK_FAILURES and not is_damage(error)


def is_damage(error: BaseException | None) -> bool:
    """SQLite reports a WAL that was cut short as an I/O error, though the disk is sound."""
    is_short = getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR_SHORT_READ
    return is_short or primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def identity(path: Path | str) -> Identity | None:
    """Changes when another file takes the name."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def size(path: Path | str) -> int:
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


def is_writable(path: Path) -> bool:
    """Whether this process may write the database, or make it, with its side files."""
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    files = [f"{path}{suffix}" for suffix in SUFFIXES]
    usable = (os.access(file, os.W_OK) or not os.path.exists(file) for file in files)
    return folder.is_dir() and os.access(folder, os.W_OK) and all(usable)


class SharedMemory:
    """SQLite maps a database's -shm file, so if someone cuts it short the next query kills the process."""

    def __init__(self, database: Path) -> None:
        self._path = f"{database}-shm"
        self._inode = self._mapped_bytes = 0
        self._repairing = threading.Lock()

    def keep_mapped(self) -> None:
        """Call around each use. Filled with zeros, the file is merely invalid, and SQLite recovers it.

        It is never opened here: closing a descriptor would release every lock that this process holds on it.
        """
        with self._repairing, suppress(OSError):
            status = os.stat(self._path)
            if status.st_ino != self._inode or status.st_size >= self._mapped_bytes:
                self._inode, self._mapped_bytes = status.st_ino, status.st_size
            else:
                os.truncate(self._path, 0)  # a header that survived would vouch for the zeros after it
                os.truncate(self._path, self._mapped_bytes)
