"""One index file, with the catalog and the search tables that share it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inkwell.index import catalog_tables
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_update import CatalogUpdate
from inkwell.index.database import Database
from inkwell.index.models import ModelLoader
from inkwell.index.pace import Pace
from inkwell.index.packs import shelf
from inkwell.index.packs.file import remove_packs
from inkwell.index.packs.shelf import Shelf
from inkwell.index.search import SearchIndex

# An index of another format is rebuilt, never migrated.
FORMAT = catalog_tables.FORMAT * 1000 + SearchIndex.FORMAT
_UPDATE_CACHE_KIB = 64 * 1024


class Index:
    def __init__(self, database: Database, models: ModelLoader, pace: Pace, exact_up_to: int) -> None:
        self.database = database
        self.pace = pace
        self.shelf = Shelf(database.path, exact_up_to)
        self.search = SearchIndex(database, self.shelf, models)

    @classmethod
    def open(cls, path: Path, models: ModelLoader, pace: Pace, exact_up_to: int) -> "Index":
        """Raises IndexDamaged."""
        return cls(Database(path, FORMAT), models, pace, exact_up_to)

    @classmethod
    def create(cls, path: Path, models: ModelLoader, pace: Pace, exact_up_to: int) -> "Index":
        schema = [*catalog_tables.SCHEMA, *SearchIndex.SCHEMA, *shelf.SCHEMA]
        return cls(Database.create(path, FORMAT, schema), models, pace, exact_up_to)

    @contextmanager
    def reading(self) -> Iterator[Catalog]:
        with self.database.read() as db, self.shelf.reading(db) as packed:
            yield Catalog(db, packed)

    @contextmanager
    def updating(self) -> Iterator[CatalogUpdate]:
        with self.database.write() as db, _roomy_cache(db):
            update = CatalogUpdate(db, self.search, self.pace)
            yield update
            update.finish()

    def erase_removed_text(self) -> None:
        """Leave nothing of removed entries in the search tables, packs, free pages or the WAL."""
        with self.database.write() as db:
            self.search.scrub(db)
            self._discard_packs(db)
            db.execute("DELETE FROM traces")
            db.execute("INSERT INTO traces VALUES ('')")  # until the free pages are gone too
        self.database.erase_free_pages()
        with self.database.write() as db:
            db.execute("DELETE FROM traces")

    def discard_packs(self) -> None:
        """Bulk work then writes them anew. Until that is done, a process that has them mapped goes on with them."""
        with self.database.write() as db:
            self._discard_packs(db)

    def _discard_packs(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM packs")
        remove_packs(self.database.path)


@contextmanager
def _roomy_cache(db: sqlite3.Connection) -> Iterator[None]:
    """A bulk update inserts all over its B-trees, and would write and re-read each page many times."""
    (usual,) = db.execute("PRAGMA cache_size").fetchone()
    db.execute(f"PRAGMA cache_size = {-_UPDATE_CACHE_KIB}")
    try:
        yield
    finally:
        db.execute(f"PRAGMA cache_size = {usual}")
