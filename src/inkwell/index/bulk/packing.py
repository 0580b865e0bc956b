"""Writing a pack, and putting it in the place of the one before."""

import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np

from inkwell.domain.errors import StorageError
from inkwell.index import sqlite
from inkwell.index.catalog import Catalog
from inkwell.index.database import Database, IndexDamaged
from inkwell.index.numbers import integers
from inkwell.index.packs.file import PackFile, PackWriter, new_pack_file, pack_files
from inkwell.index.packs.filters import filter_arrays, write_filters
from inkwell.index.packs.shelf import ROWS
from inkwell.index.search import tables
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.large.vectors import write_vectors
from inkwell.index.search.large.words import write_words

_ROOM = 0.5  # of the index's size; a pack takes less


def pack(database: Database, wanted: str, rows: PackFile | None) -> Iterator[float]:
    """Yields the share that is done. With the `rows` of the present pack, only the wanted model's vectors are new."""
    _remove_unpublished(database)
    if shutil.disk_usage(database.path).free < _ROOM * sqlite.size(database.path):
        raise StorageError("The disk has too little space to pack the index. Free some, to have fast search.")
    try:
        with ExitStack() as files:
            layouts, models = {}, [wanted]
            if not (base := rows):
                # Each file exists before its snapshot begins, so a purge removes all that could hold its text.
                writer = files.enter_context(new_pack_file(database.path))
                _require_in_place(database)
                with _twin_snapshots(database) as (db, twin):
                    yield from (0.8 * share for share in _write_rows(db, twin, writer))
                    # The fullest serves until the wanted one has caught up.
                    models += [identity for _, identity, _ in tables.models_with_vectors(db)[:1]]
                layouts[ROWS] = writer.path, writer.finish()
                base = PackFile(*layouts[ROWS])
            for model in filter(None, dict.fromkeys(models)):
                writer = files.enter_context(new_pack_file(database.path))
                with database.read() as db:
                    shares = write_vectors(db, writer, Corpus(0, base["columns"].T), model)
                    yield from (0.8 + 0.2 * share for share in shares)
                layouts[model] = writer.path, writer.finish()
            with database.write() as db:
                if base.path.exists() and all(path.exists() for path, _ in layouts.values()):
                    db.execute("DELETE FROM packs WHERE ?", (not rows,))
                    published = [(model, path.name, layout) for model, (path, layout) in layouts.items()]
                    db.executemany("INSERT OR REPLACE INTO packs VALUES (?, ?, ?)", published)
    except FileNotFoundError:
        return  # a purge came between
    except OSError as error:
        raise StorageError(
            f"Could not pack the index: {error.strerror}. Check that its disk has space and is writable."
        ) from error
    _remove_unpublished(database)


@contextmanager
def _twin_snapshots(database: Database) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
    """Of one moment, for two threads."""
    with database.read() as db, database.read() as twin:
        with database.write():
            for reader in (db, twin):
                Catalog(reader).last_row()  # a snapshot begins with its first query
        yield db, twin


def _write_rows(db: sqlite3.Connection, twin: sqlite3.Connection, writer: PackWriter) -> Iterator[float]:
    listed, seq = db.execute(
        "SELECT group_concat(row), (SELECT coalesce(max(seq), 0) FROM search_changes) FROM entries"
    ).fetchone()
    rows = np.sort(integers(listed))
    writer.facts |= {"seq": seq, "last_row": Catalog(db).last_row()}
    writer.add("rows", rows)
    # Each half is mostly SQLite's work, which leaves the interpreter to the other.
    with ThreadPoolExecutor(1, "inkwell-packing") as thread:
        filters = thread.submit(filter_arrays, twin, rows)
        yield from write_words(db, writer, rows)
        write_filters(writer, filters.result())


def _require_in_place(database: Database) -> None:
    """An open connection outlasts its file, which a purge on a full disk removes to be rid of the text."""
    if database.replaced:
        raise IndexDamaged("it was replaced")


def _remove_unpublished(database: Database) -> None:
    _require_in_place(database)
    with database.read() as db:
        published = {name for (name,) in db.execute("SELECT name FROM packs")}
    for path in pack_files(database.path):
        if path.name not in published:
            path.unlink(missing_ok=True)
