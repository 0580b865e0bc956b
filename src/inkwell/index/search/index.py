"""The search index of one memory."""

import sqlite3
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from inkwell.index.database import Database
from inkwell.index.models import ModelLoader
from inkwell.index.models.vectors import Vectors, unit
from inkwell.index.search import tables
from inkwell.index.search.claims import Claims
from inkwell.index.search.corpus import Scores
from inkwell.index.search.duplicates import likely_duplicates
from inkwell.index.search.matrix import VectorView
from inkwell.index.search.neighbours import neighbours
from inkwell.index.search.prose import plain
from inkwell.index.search.ranking import Weights
from inkwell.index.search.reach import Reach
from inkwell.index.search.records import Document, Neighbour, Ranking
from inkwell.index.search.searching import search
from inkwell.index.search.snapshot import Caches, Snapshot
from inkwell.index.search.sources import Source, embed
from inkwell.index.search.subjects import FindingsCache, Subjects

_DRAFTS_KEPT = 8
_FEW_WAITING = 20  # entries without vectors, which a moment will see to


class SearchIndex:
    """Thread-safe. `update` and `scrub` need a write transaction; the rest must not see uncommitted rows."""

    SCHEMA: ClassVar[Sequence[str]] = tables.SCHEMA
    FORMAT: ClassVar[int] = tables.FORMAT

    def __init__(self, database: Database, models: ModelLoader) -> None:
        self._database = database
        self._models = models
        self._caches = Caches()
        self._findings = FindingsCache()
        self._claims = Claims()
        # By model and digest, for when they come to be stored.
        self._drafts: deque[tuple[str, int, bytes]] = deque(maxlen=_DRAFTS_KEPT)
        self._bridged_to = ""

    def update(self, db: sqlite3.Connection, removed: Sequence[int], added: Sequence[Document]) -> None:
        """Rows never change and are never reused: an edited entry is a removal and a new, higher row."""
        tables.update(db, removed, added)

    labels = staticmethod(tables.labels)
    set_labels = staticmethod(tables.set_labels)

    def scrub(self, db: sqlite3.Connection) -> None:
        """Leaves no trace of removed text in the search tables."""
        tables.scrub(db)

    @staticmethod
    def search(
        memories: Sequence["Searched"], query: str, limit: int, weights: Weights | None = None
    ) -> Ranking:
        """Ranks them as one memory. `weights` replace the model's, for an ablation."""
        models = memories[0].tables._models
        status, snapshots = models.status, [(index._snapshot(db), reach) for index, db, reach in memories]
        ranking = search(snapshots, models.aside, query, limit, weights)
        views = [snapshot.vectors for snapshot, _ in snapshots if snapshot.vectors]
        if len(views) < len(snapshots):
            return replace(ranking, degraded=status)
        waiting, size = sum(len(view.missing) for view in views), sum(view.corpus.size for view in views)
        if waiting > max(_FEW_WAITING, size // 10):
            return replace(
                ranking, degraded=f"{waiting} of {size} entries are found by keyword only, for now"
            )
        return ranking

    def neighbours(self, db: sqlite3.Connection, draft: Document) -> list[Neighbour]:
        """Current entries that are like the draft, best first."""
        snapshot = self._snapshot(db)
        if not (view := snapshot.vectors):
            return neighbours(snapshot, draft, None)

        def sameness() -> Scores:
            return _trust(view, draft) * view.best(view.cosines(self._draft_vector(view, draft)))

        return neighbours(snapshot, draft, self._models.aside.begin(view.embedder, sameness))

    def same_subject(
        self,
        db: sqlite3.Connection,
        draft: Document,
        hub_titles: Sequence[str],
        hub_types: Collection[str],
        but: Sequence[int],
        home: "SearchIndex",
    ) -> list[int]:
        """The rows of current entries on the draft's subject, the likeliest first.

        `home` is where the draft will be stored. It alone embeds the draft and keeps its vector.
        """
        snapshot = self._snapshot(db)
        view = snapshot.vectors
        vector = home._draft_vector(view, draft) if view and _trust(view, draft) else None
        return Subjects(snapshot, hub_types, self._findings).of_draft(draft, hub_titles, vector, but)

    def subjects(self, db: sqlite3.Connection, hub_types: Collection[str]) -> Subjects:
        return Subjects(self._snapshot(db), hub_types, self._findings)

    def _draft_vector(self, view: VectorView, draft: Document) -> Vectors:
        embedder, opening = view.embedder, Source.of(draft).opening()
        key = embedder.identity, opening.digest()
        if not (stored := next((one[2] for one in list(self._drafts) if one[:2] == key), None)):
            (stored,) = embed(embedder, [opening])
            self._drafts.append((*key, stored))
        return unit(np.frombuffer(stored, np.int8, embedder.width).astype(np.float32))

    likely_duplicates = staticmethod(likely_duplicates)

    def pending(self, db: sqlite3.Connection) -> int:
        """How many entries lack vectors for the loaded model."""
        vectors = self._snapshot(db).wanted_vectors
        return len(vectors.missing) if vectors else 0

    def embed_pending(self, most: int) -> int:
        """Embeds entries of up to `most` passages in all, but at least one, newest first. Returns how many."""
        if not self._models.embedder:
            return 0
        with ExitStack() as claim:
            with self._database.read() as db:
                snapshot = self._snapshot(db)
                if not (vectors := self._to_fill(snapshot, most)):
                    return 0
                embedder, digests, missing = vectors.embedder, snapshot.corpus.digests, vectors.missing[::-1]
                drafted = {
                    digest: one for model, digest, one in list(self._drafts) if model == embedder.identity
                }
                slots = missing[claim.enter_context(self._claims.some(digests[missing], most, drafted))]
                # Each batch is stored by itself, so that a short session keeps what it has done.
                slots = slots[
                    : max(1, snapshot.corpus.passage_counts[slots].cumsum().searchsorted(most, "right"))
                ]
                texts = snapshot.texts(slots)
            sources = {
                digest: Source(text.heading, text.content, text.asked_as)
                for digest, text in zip(digests[slots].tolist(), texts, strict=True)
            }
            ready = {digest: passages for digest, passages in drafted.items() if sources.pop(digest, None)}
            if sources:
                ready.update(zip(sources, embed(embedder, list(sources.values())), strict=True))
            with self._database.write() as db:
                tables.store_vectors(db, embedder, ready)
        return len(slots)

    def _to_fill(self, snapshot: Snapshot, most: int) -> VectorView | None:
        serving, wanted = snapshot.vectors, snapshot.wanted_vectors
        if not serving or not wanted or not len(wanted.missing):
            return None
        if serving is wanted and self._bridged_to != wanted.embedder.identity and len(wanted.missing) > most:
            self._bridged_to = wanted.embedder.identity
            self._find_former_model(snapshot, wanted)
        # While the former model serves, it keeps up with what is written.
        return serving if 0 < len(serving.missing) <= most else wanted

    def _find_former_model(self, snapshot: Snapshot, wanted: VectorView) -> None:
        embedded = snapshot.corpus.size - len(wanted.missing)
        for name, identity, count in tables.models_with_vectors(snapshot.db):
            fuller = identity != wanted.embedder.identity and count > embedded
            if fuller and (former := self._models.former(name, identity)):
                self._caches.bridge_with(former)
                return

    def _snapshot(self, db: sqlite3.Connection) -> Snapshot:
        return self._caches.snapshot(db, self._models.embedder)


def _trust(view: VectorView, draft: Document) -> float:
    """To a model, all texts in a language that it does not know look alike."""
    return min(1.0, 1.5 * view.embedder.familiarity(f"{draft.title} {plain(draft.content[:400])}"))


class Searched(NamedTuple):
    tables: SearchIndex
    db: sqlite3.Connection
    reach: Reach
