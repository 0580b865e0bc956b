"""Connections to one index file. When the file is replaced, so is this object."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from inkwell.domain.errors import InkwellError, StorageError, Unavailable
from inkwell.index import sqlite
from inkwell.index.packs.file import remove_packs

APPLICATION_ID = 0x494E4B57  # "INKW"
_IDLE_CONNECTIONS = 4  # one for each of a busy team's readers, as a new one costs more than a search
_BUSY_SECONDS = 120
_LONG_LOG_BYTES = 256 * 1024 * 1024
_READERS_MILLISECONDS = 1000
# What SQLite says of SQL that it does not know. No state of the file causes these.
_BEYOND_THIS_SQLITE = ("syntax error", "no such function", "no such module")


class IndexDamaged(Unavailable):
    """The file is missing, foreign, corrupt or no longer the one that was opened. Building it anew cures it."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"The index is damaged ({cause}). It is being rebuilt from the files; try again.")


class Database:
    def __init__(self, path: Path, format_version: int) -> None:
        """Open an existing index. Raises IndexDamaged."""
        sqlite.require_capable_sqlite()
        self.path = path
        self._identity = sqlite.identity(path)
        self._idle: list[sqlite3.Connection] = []
        self._guard = threading.Lock()
        self._closed = False
        self._shared_memory = sqlite.SharedMemory(path)
        try:
            with self.read() as db:
                stamp = [
                    db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
                ]
            if stamp != [APPLICATION_ID, format_version]:
                raise IndexDamaged("another program or release wrote it")
        except InkwellError:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path, format_version: int, schema: Sequence[str]) -> "Database":
        """Replace whatever is at `path` with an empty index. The caller holds the memory's write lock."""
        path.parent.mkdir(parents=True, exist_ok=True)
        remove_index(path)
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=_BUSY_SECONDS)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                db.execute("PRAGMA journal_mode = WAL")
                db.execute("BEGIN IMMEDIATE")
                for statement in schema:
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {format_version}")
                db.execute("COMMIT")
        except sqlite3.Error as error:
            raise _translated(error) from error
        return cls(path, format_version)

    @property
    def replaced(self) -> bool:
        return self._identity is None or sqlite.identity(self.path) != self._identity

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A snapshot: it neither waits for a writer nor sees half of a write."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    def check(self) -> None:
        """Look for damage in pages that no query has met yet."""
        with self.read() as db:
            verdict = db.execute("PRAGMA integrity_check(1)").fetchone()[0]
        if verdict != "ok":
            raise IndexDamaged("it failed SQLite's check")

    def shorten_log(self) -> None:
        """After a bulk write. While readers overlap without a break, the WAL would only ever grow."""
        if sqlite.size(f"{self.path}-wal") > _LONG_LOG_BYTES:
            with self._connection() as db:
                db.execute(f"PRAGMA busy_timeout = {_READERS_MILLISECONDS}")
                try:
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                finally:
                    db.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def erase_free_pages(self) -> None:
        """Leave no deleted bytes in the file or its WAL."""
        with self._connection() as db:
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise Unavailable(
                    "A long reader keeps the index's WAL from being emptied. Purge the id again.",
                    for_people="The index is in use, and may still hold the text. Erase the entry again.",
                )

    def close(self) -> None:
        with self._guard:
            self._closed = True
            idle, self._idle = self._idle, []
        self._shared_memory.keep_mapped()
        for db in idle:
            db.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._guard:
                db = self._idle.pop() if self._idle else None
            self._shared_memory.keep_mapped()
            db = db or self._connect()
            try:
                yield db
            finally:
                self._give_back(db)
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise (IndexDamaged("it was removed") if self.replaced else _translated(error)) from error

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            uri=True,
            isolation_level=None,
            check_same_thread=False,
            timeout=_BUSY_SECONDS,
        )
        try:
            if self.replaced:
                raise IndexDamaged("it was replaced")
            # The files are the truth, so a commit needs no fsync of its own.
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute(f"PRAGMA journal_size_limit = {16 * 1024 * 1024}")
        except BaseException:
            db.close()
            raise
        return db

    def _give_back(self, db: sqlite3.Connection) -> None:
        self._shared_memory.keep_mapped()
        if db.in_transaction:
            db.rollback()
        with self._guard:
            if not self._closed and len(self._idle) < _IDLE_CONNECTIONS:
                self._idle.append(db)
                return
        db.close()


def remove_index(path: Path) -> None:
    remove_packs(path)
    for suffix in (*sqlite.SUFFIXES, "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _translated(error: sqlite3.Error) -> InkwellError:
    if sqlite.primary_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return Unavailable(
            "Another program is holding the index. Nothing was changed; close it and try again."
        )
    if sqlite.is_disk_failure(error):
        return StorageError(
            f"Could not use the index: {error}. Nothing was changed. "
            "Check that its disk has space and is writable, then try again."
        )
    if sqlite.primary_code(error) == sqlite3.SQLITE_ERROR and any(
        sign in str(error) for sign in _BEYOND_THIS_SQLITE
    ):
        return sqlite.unfit_sqlite(error)
    return IndexDamaged(error)
