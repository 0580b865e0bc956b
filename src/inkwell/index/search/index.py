"""The search index of one memory."""

import sqlite3
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar, NamedTuple

import numpy as np

from inkwell.index.database import Database
from inkwell.index.models import Embedder, ModelLoader
from inkwell.index.models.vectors import Vectors, unit
from inkwell.index.packs.shelf import MOST_UNPACKED, Shelf
from inkwell.index.search import tables
from inkwell.index.search.claims import Claims
from inkwell.index.search.duplicates import likely_duplicates
from inkwell.index.search.large.likeness import LargeSubjects, around_draft
from inkwell.index.search.large.snapshot import Large, LargeCaches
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
_BULK, _BULK_IF_STATIC = 500, 10_000  # entries that take longer to embed than a process takes to start


class SearchIndex:
    """Thread-safe. `update` and `scrub` need a write transaction; the rest must not see uncommitted rows."""

    SCHEMA: ClassVar[Sequence[str]] = tables.SCHEMA
    FORMAT: ClassVar[int] = tables.FORMAT

    def __init__(self, database: Database, shelf: Shelf, models: ModelLoader) -> None:
        self._database = database
        self._shelf = shelf
        self._models = models
        self._caches: Caches | None = None
        self._former: Embedder | None = None  # whose pack of vectors may be fuller than the loaded model's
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
        status, had_model = models.status, bool(models.embedder)
        snapshots = [(index._snapshot(db), reach) for index, db, reach in memories]
        ranking = search(snapshots, models.aside, query, limit, weights)
        if not had_model:
            return replace(ranking, degraded=status)
        waiting, size = sum(one.unembedded for one, _ in snapshots), sum(one.size for one, _ in snapshots)
        if waiting > max(_FEW_WAITING, size // 10):
            return replace(
                ranking, degraded=f"{waiting} of {size} entries are found by keyword only, for now"
            )
        return ranking

    def neighbours(self, db: sqlite3.Connection, draft: Document) -> list[Neighbour]:
        """Current entries that are like the draft, best first."""
        snapshot, begun = self._snapshot(db), None
        if embedder := snapshot.embedder:
            begun = cache(self._models.aside.begin(embedder, partial(self._draft_vector, embedder, draft)))
        near = around_draft(snapshot, draft, begun) if isinstance(snapshot, Large) else snapshot
        if not (view := near.vectors) or not (vector := begun):
            return neighbours(near, draft, None)
        return neighbours(
            near, draft, lambda: _trust(view.embedder, draft) * view.best(view.cosines(vector()))
        )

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
        embedder = snapshot.embedder
        vector = home._draft_vector(embedder, draft) if embedder and _trust(embedder, draft) else None
        return self._subjects(snapshot, hub_types).of_draft(draft, hub_titles, vector, but)

    def subjects(self, db: sqlite3.Connection, hub_types: Collection[str]) -> Subjects | LargeSubjects:
        return self._subjects(self._snapshot(db), hub_types)

    def _subjects(self, snapshot: Snapshot | Large, hub_types: Collection[str]) -> Subjects | LargeSubjects:
        if isinstance(snapshot, Large):
            return LargeSubjects(snapshot, hub_types, self._findings)
        return Subjects(snapshot, hub_types, self._findings)

    def _draft_vector(self, embedder: Embedder, draft: Document) -> Vectors:
        opening = Source.of(draft).opening()
        key = embedder.identity, opening.digest()
        if not (stored := next((one[2] for one in list(self._drafts) if one[:2] == key), None)):
            (stored,) = embed(embedder, [opening])
            self._drafts.append((*key, stored))
        return unit(np.frombuffer(stored, np.int8, embedder.width).astype(np.float32))

    likely_duplicates = staticmethod(likely_duplicates)

    def pending(self, db: sqlite3.Connection) -> int:
        """How many entries lack vectors for the loaded model."""
        if not (wanted := self._models.embedder):
            return 0
        snapshot = self._snapshot(db)
        if isinstance(snapshot, Snapshot):
            return len(snapshot.wanted_vectors.missing) if snapshot.wanted_vectors else snapshot.size
        if snapshot.embedder is wanted:
            return snapshot.unembedded
        return max(0, snapshot.size - snapshot.pack.embedded_by(wanted.identity))

    def has_bulk_work(self, db: sqlite3.Connection, size: int) -> bool:
        """A pack to write, or more to embed than `embed_pending` should. `size` is the number of entries."""
        packed, wanted = self._shelf.seen_by(db), self._models.embedder
        if packed.is_due if packed else size > self._shelf.exact_up_to:
            return True
        if not wanted:
            return False
        snapshot = self._snapshot(db)
        if isinstance(snapshot, Large) and (snapshot.embedder is not wanted or snapshot.unembedded_in_pack):
            return True
        return _is_bulk(wanted, self.pending(db))

    def readiness(self, db: sqlite3.Connection, size: int) -> tuple[bool, ...]:
        """Differs once a model, a pack or vectors have come that entries were compared without."""
        return bool(self._models.embedder), self.has_bulk_work(db, size), self.pending(db) > 0

    def embed_pending(self, most: int, *, unless_bulk: bool = False) -> int:
        """Embeds entries of up to `most` passages in all, but at least one, newest first. Returns how many.

        It leaves out those in a pack, which only a new pack could make findable.
        """
        if not self._models.embedder:
            return 0
        with ExitStack() as claim:
            with self._database.read() as db, self._shelf.reading(db) as packed:
                (size,) = db.execute("SELECT entries FROM totals").fetchone()
                if not packed and size > self._most_vectors:
                    return 0
                snapshot = self._unpacked(db)
                vectors = self._to_fill(snapshot, most)
                if not vectors or (unless_bulk and _is_bulk(vectors.embedder, len(vectors.missing))):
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
            if fuller and (caches := self._caches) and (former := self._models.former(name, identity)):
                caches.bridge_with(former)
                return

    def _unpacked(self, db: sqlite3.Connection) -> Snapshot:
        snapshot, wanted = self._snapshot(db), self._models.embedder
        if isinstance(snapshot, Snapshot):
            return snapshot
        if wanted and self._bridged_to != wanted.identity:
            self._bridged_to, pack = wanted.identity, snapshot.pack
            fullest = max(pack.vectors, key=pack.embedded_by, default=wanted.identity)
            if snapshot.packed.is_better_with(fullest, than=wanted.identity):
                self._former = self._models.former(tables.name_of_model(db, fullest), fullest)
        return snapshot.tail

    def _snapshot(self, db: sqlite3.Connection) -> Snapshot | Large:
        wanted, former = self._models.embedder, self._former
        if not (packed := self._shelf.seen_by(db)):
            caches = self._caches = self._caches or Caches(self._most_vectors)
            return caches.snapshot(db, wanted)
        self._caches = None
        if not (wanted and former and packed.is_better_with(former.identity, than=wanted.identity)):
            former = self._former = wanted  # in case that a better one is being downloaded
        return packed.pack.part(LargeCaches).snapshot(db, packed, former)

    @property
    def _most_vectors(self) -> int:
        """Of a memory with no pack. A larger one is searched by keyword until it has one."""
        return max(self._shelf.exact_up_to, MOST_UNPACKED)


def _is_bulk(embedder: Embedder, entries: int) -> bool:
    return entries > (_BULK_IF_STATIC if embedder.lexicon else _BULK)


def _trust(embedder: Embedder, draft: Document) -> float:
    """To a model, all texts in a language that it does not know look alike."""
    return min(1.0, 1.5 * embedder.familiarity(f"{draft.title} {plain(draft.content[:400])}"))


class Searched(NamedTuple):
    tables: SearchIndex
    db: sqlite3.Connection
    reach: Reach
