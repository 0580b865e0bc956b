"""admin.db, on SQLite or PostgreSQL: connections, transactions and their failures."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import Session

from inkwell.accounts.migrate import is_current, upgrade
from inkwell.accounts.sqlite_file import WAIT_SECONDS, FileLost, Opened, SqliteFile
from inkwell.domain.errors import ConfigurationError, StorageError, Unavailable
from inkwell.index.sqlite import is_disk_failure
from inkwell.settings import Settings

log = logging.getLogger(__name__)

_WRITERS_LOCK = int.from_bytes(b"inkwell")
_POOL: dict[str, Any] = {"pool_size": 8, "max_overflow": 16, "pool_timeout": 10, "hide_parameters": True}


class AdminDatabase:
    """Opening it brings its tables up to date."""

    def __init__(self, settings: Settings, *, migrate: bool = True) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.file = SqliteFile(Path(self.url.database or "")) if self.is_sqlite else None
        self.engine = _sqlite_engine(self.url, self.file) if self.file else _postgresql_engine(self.url)
        self._loss_logged = False
        try:
            if migrate:
                self._migrate()
        except BaseException:
            self.close()
            raise

    def _migrate(self) -> None:
        try:
            with self.connect() as connection:
                if is_current(connection):
                    return
            with self.transaction(urgent=True) as connection:
                if self.is_sqlite:  # an old one sees the tables that another process made only after a query
                    connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").all()
                upgrade(connection)
        except StorageError:
            if not self.file or self.file.is_writable:
                raise
            copy = Settings.model_construct(database_url=f"sqlite:///{self.file.read_from_a_copy()}")
            AdminDatabase(copy).close()
        except Unavailable as error:
            where = self.url.database if self.is_sqlite else self.url.set(query={})
            raise Unavailable(
                f"Could not open the admin database at {where}: {_reason(error.__cause__ or error)}. "
                "Check that it is reachable and writable, or restore it from a backup."
            ) from error

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For reading: each statement sees all that was committed before it."""
        try:
            with self.engine.connect() as connection:
                if self.file:
                    self.file.require_in_place(_opened(connection))
                self._loss_logged = False
                yield connection
        except FileLost as error:
            if not self._loss_logged:
                log.error("%s: %s", self.url.database, error.message)
            self._loss_logged = True
            raise
        except (exc.IntegrityError, exc.DataError):
            raise
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if self.file and is_disk_failure(getattr(error, "orig", None)):
                raise self.file.failure(_reason(error)) from error
            log.error("The admin database failed: %s", _reason(error))
            raise Unavailable(
                "The server cannot use its admin database just now. Try again shortly; "
                "the operator will find the cause in the server's log."
            ) from error

    @contextmanager
    def transaction(self, *, urgent: bool = False) -> Iterator[Connection]:
        """For writing. Writers take turns on both engines, so what one has read holds until it commits.

        On a full disk, an `urgent` one may use all of the reserve.
        """
        with self.connect() as connection:
            turn = _sqlite_turn(connection, self.file, urgent) if self.file else _postgresql_turn(connection)
            with turn:
                yield connection
                connection.commit()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self.connect() as connection, Session(connection) as session:
            yield session

    @contextmanager
    def writing(self, *, urgent: bool = False) -> Iterator[Session]:
        with self.transaction(urgent=urgent) as connection, Session(connection) as session:
            yield session
            session.flush()

    @property
    def is_lost(self) -> bool:
        """Whether the file that was opened has been removed, replaced or cut short."""
        return bool(self.file and self.file.is_lost)

    def ping(self) -> None:
        """Raises Unavailable."""
        with self.connect() as connection:
            connection.exec_driver_sql("SELECT version_num FROM alembic_version").all()

    def close(self) -> None:
        if self.file:
            self.file.shared_memory.keep_mapped()
        self.engine.dispose()
        if self.file:
            self.file.close()


def database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_path / "admin.db"))
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url and url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise ConfigurationError(
        "INKWELL_DATABASE_URL is not valid. Use postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:////PATH."
    )


def _sqlite_engine(url: URL, file: SqliteFile) -> Engine:
    engine = create_engine(url, creator=file.connect, **_POOL)
    for moment in ("before_cursor_execute", "commit", "rollback"):
        event.listen(engine, moment, lambda *_: file.shared_memory.keep_mapped())

    @event.listens_for(engine, "checkin")
    def keep_only_if_it_can_write(connection: Opened | None, record: Any) -> None:
        if connection and not connection.side_files:
            record.invalidate()

    return engine


@contextmanager
def _sqlite_turn(connection: Connection, file: SqliteFile, urgent: bool) -> Iterator[None]:
    opened = _opened(connection)
    if not opened.side_files:
        raise file.failure("it could be opened only for reading")
    with file.reserve.lent(urgent=urgent) as borrowed:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield
        file.require_in_place(opened)  # or the commit went nowhere, and must not be acknowledged
        if borrowed:
            with suppress(sqlite3.Error):  # the next write then reuses the WAL, where it would have grown it
                opened.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _opened(connection: Connection) -> Opened:
    return cast(Opened, connection.connection.dbapi_connection)


@contextmanager
def _postgresql_turn(connection: Connection) -> Iterator[None]:
    connection.execution_options(isolation_level="READ COMMITTED")
    # A replica that hangs while it holds the turn must not stop the others for good.
    connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{WAIT_SECONDS}s'")
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")
    yield


def _postgresql_engine(url: URL) -> Engine:
    patience = {"connect_timeout": "5", "tcp_user_timeout": "10000"}
    try:
        return create_engine(
            url.set(query={**patience, **url.query}),
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            **_POOL,
        )
    except ImportError:
        raise ConfigurationError(
            "INKWELL_DATABASE_URL names PostgreSQL, but its driver is missing. "
            "Install Inkwell with its postgres extra: pip install '.[postgres]'"
        ) from None


def _reason(error: BaseException | None) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
