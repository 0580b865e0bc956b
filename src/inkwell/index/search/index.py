"""The search index of one memory."""

import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack
from typing import ClassVar

from inkwell.index.database import Database
from inkwell.index.models import ModelLoader
from inkwell.index.search import tables
from inkwell.index.search.claims import Claims
from inkwell.index.search.neighbours import likely_duplicates, neighbours
from inkwell.index.search.passages import Source, embed
from inkwell.index.search.prose import searchable
from inkwell.index.search.ranking import rank
from inkwell.index.search.records import Document, Neighbour, Ranking
from inkwell.index.search.snapshot import Caches, Snapshot


class SearchIndex:
    """Thread-safe. `update` and `scrub` need a write transaction; the rest must not see uncommitted rows."""

    SCHEMA: ClassVar[Sequence[str]] = tables.SCHEMA
    FORMAT: ClassVar[int] = tables.FORMAT

    def __init__(self, database: Database, models: ModelLoader) -> None:
        self._database = database
        self._models = models
        self._caches = Caches()
        self._claims = Claims()
        # Its vectors by model and digest, for when it comes to be stored.
        self._last_draft: dict[str, dict[int, bytes]] = {}

    def update(self, db: sqlite3.Connection, removed: Sequence[int], added: Sequence[Document]) -> None:
        """Rows never change and are never reused: an edited entry is a removal and a new, higher row."""
        tables.update(db, removed, added)

    def scrub(self, db: sqlite3.Connection) -> None:
        """Leaves no trace of removed text in the search tables."""
        tables.scrub(db)

    def search(self, db: sqlite3.Connection, query: str, rows: Sequence[int] | None, limit: int) -> Ranking:
        """`rows` are those that pass the caller's filters; None stands for all current entries."""
        status = self._models.status
        snapshot = self._snapshot(db)
        hits, confident = rank(snapshot, query, rows, limit)
        return Ranking(hits, confident, "" if snapshot.vectors else status)

    def neighbours(self, db: sqlite3.Connection, draft: Document) -> list[Neighbour]:
        """Current entries that are like the draft, best first."""
        snapshot, source, passages = self._snapshot(db), tables.source_of(draft), None
        if snapshot.vectors:
            (passages,) = embed(snapshot.vectors.embedder, [source])
            self._last_draft = {snapshot.vectors.embedder.identity: {source.digest(): passages}}
        return neighbours(snapshot, draft, source, passages)

    def likely_duplicates(self, db: sqlite3.Connection) -> list[tuple[int, int]]:
        return likely_duplicates(self._snapshot(db))

    def pending(self, db: sqlite3.Connection) -> int:
        """How many entries lack vectors for the loaded model."""
        vectors = self._snapshot(db).vectors
        return len(vectors.missing()) if vectors else 0

    def embed_pending(self, most: int) -> int:
        """Embeds up to `most` entries, newest first, and returns how many."""
        if not self._models.embedder:
            return 0
        with ExitStack() as claim:
            with self._database.read() as db:
                snapshot = self._snapshot(db)
                if not snapshot.vectors or not len(missing := snapshot.vectors.missing()[::-1]):
                    return 0
                embedder, digests = snapshot.vectors.embedder, snapshot.corpus.digests
                drafted = self._last_draft.get(embedder.identity, {})
                slots = missing[claim.enter_context(self._claims.some(digests[missing], most, drafted))]
                texts = snapshot.texts(slots)
            sources = {
                digest: Source(text.hub_titles, text.title, text.tags, searchable(text.content))
                for digest, text in zip(digests[slots].tolist(), texts, strict=True)
            }
            ready = {digest: passages for digest, passages in drafted.items() if sources.pop(digest, None)}
            if sources:
                ready.update(zip(sources, embed(embedder, list(sources.values())), strict=True))
            with self._database.write() as db:
                tables.store_vectors(db, embedder.identity, ready)
        return len(slots)

    def _snapshot(self, db: sqlite3.Connection) -> Snapshot:
        return self._caches.snapshot(db, self._models.embedder)
