"""Embedding all the entries that lack a model's vectors."""

import time
from collections.abc import Iterator

from inkwell.index.catalog_tables import ANY_OF, as_json
from inkwell.index.database import Database
from inkwell.index.models import Embedder
from inkwell.index.search import tables
from inkwell.index.search.sources import Source, embed

_LACKING = """FROM search_documents d CROSS JOIN entries e USING (row) WHERE {rows}
              AND NOT EXISTS (SELECT 1 FROM search_vectors WHERE digest = d.digest AND model = ?)"""
_FEWEST, _MOST = 4, 4096  # entries of a batch
_BATCH_SECONDS = 0.5


def backlog(database: Database, model: str, past: int) -> tuple[list[int], int]:
    """The rows after `past` that lack vectors, the latest changed first, and the last row that there is."""
    with database.read() as db:
        query = f"SELECT row {_LACKING.format(rows='row > ?')} ORDER BY changed DESC, row DESC"
        rows = [row for (row,) in db.execute(query, (past, model))]
        (last,) = db.execute("SELECT coalesce(max(row), 0) FROM search_documents").fetchone()
    return rows, max(past, last)


def embed_rows(database: Database, embedder: Embedder, rows: list[int]) -> Iterator[int]:
    """Yields the size of each batch, once that is stored."""
    query = f"SELECT digest, heading, content, asked_as {_LACKING.format(rows=f'row IN {ANY_OF}')}"
    start, size = 0, _FEWEST
    while batch := rows[start : start + size]:
        began = time.monotonic()
        with database.read() as db:
            found = db.execute(query, (as_json(batch), embedder.identity))
            sources = {digest: Source(*texts) for digest, *texts in found}
        if sources:
            vectors = dict(zip(sources, embed(embedder, list(sources.values())), strict=True))
            took = time.monotonic() - began
            size = min(_MOST, 2 * size) if took < _BATCH_SECONDS else max(_FEWEST, size // 2)
            with database.write() as db:
                tables.store_vectors(db, embedder, dict(sorted(vectors.items())))
        start += len(batch)
        yield len(batch)
