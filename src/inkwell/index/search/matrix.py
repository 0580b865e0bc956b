"""One model's passage vectors in one matrix, which only ever grows at its end."""

import sqlite3
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.vectors import Vectors, inverse_lengths, quantize
from inkwell.index.search.corpus import Corpus, Ints, Mask, Scores

_BATCH = 2000
_UNSEEN = -2
_CENTRE_SAMPLE = 400
_CENTRE_PRIOR = 30  # a memory of few entries has no centre to speak of


@dataclass(frozen=True)
class VectorView:
    """The matrix as one corpus sees it."""

    embedder: Embedder
    corpus: Corpus
    matrix: Vectors
    inverse_lengths: Vectors
    starts: Ints  # of each text's passages in the matrix, and the end of the last
    texts: Ints  # each slot's text, or -1 while it has no vectors

    def cosines(self, vector: Vectors) -> Scores:
        """Each slot's best passage, or -1 for a slot that is not embedded yet."""
        probe = quantize(vector).astype(np.float32)
        passages = np.full(len(self.matrix) + 1, -1, np.float32)
        passages[:-1] = (self.matrix @ probe) * self.inverse_lengths * inverse_lengths(probe)
        best: Scores = passages[self._first_passages].astype(np.float64)
        if len(passages) > len(self.starts):
            slots, bounds = self._long_entries
            best[slots] = np.maximum.reduceat(passages, bounds)[::2]
        return best

    def best_passage(self, slot: int, vector: Vectors) -> float:
        """Where in the entry, from 0 to 1, the passage nearest the vector starts."""
        text = self.texts[slot]
        start, end = self.starts[text], self.starts[text + 1]
        if text < 0 or end - start == 1:
            return 0.0
        cosines = (self.matrix[start:end] @ quantize(vector).astype(np.float32)) * self.inverse_lengths[
            start:end
        ]
        return float(cosines.argmax() / (end - start))

    def typicality(self, slots: Ints) -> Scores:
        """How near these entries are to the memory's other entries, on the model's scale."""
        centre, length, weight = self._centre
        if not weight:
            return np.zeros(len(slots))
        rows = np.minimum(self._first_passages[slots], len(self.matrix) - 1)
        return weight * self.embedder.scale(
            (self.matrix[rows] @ centre) * self.inverse_lengths[rows] * length
        )

    def embedded(self, slots: Ints) -> Mask:
        return self.texts[slots] >= 0

    def missing(self) -> Ints:
        return np.flatnonzero(self.texts < 0)

    @cached_property
    def _first_passages(self) -> Ints:
        return self.starts[self.texts]

    @cached_property
    def _long_entries(self) -> tuple[Ints, Ints]:
        """The slots with several passages in the matrix's order, and each one's start and end."""
        starts, ends = self._first_passages, self.starts[self.texts + 1]
        slots = np.flatnonzero(ends - starts > 1)
        slots = slots[np.argsort(starts[slots])]
        return slots, np.column_stack([starts[slots], ends[slots]]).ravel()

    @cached_property
    def _centre(self) -> tuple[Vectors, float, float]:
        """The quantized mean of a sample, the factor that restores it, and how far to rely on it."""
        # Digests are as good as random, and the same in any rebuild.
        sample = self.corpus.best(
            self.corpus.digests.astype(np.float64), self.corpus.current & (self.texts >= 0), _CENTRE_SAMPLE
        )
        rows = self._first_passages[sample]
        mean = (self.matrix[rows] * self.inverse_lengths[rows, None]).sum(axis=0) / max(len(rows), 1)
        return (
            quantize(mean).astype(np.float32),
            float(np.abs(mean).max()) / 127,
            len(rows) / (len(rows) + _CENTRE_PRIOR),
        )


class VectorMatrix:
    """Not thread-safe, though the views that it hands out are."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._clear()

    def _clear(self) -> None:
        self._seq = 0
        self._used = 0
        self._matrix: Vectors = np.empty((0, self.embedder.width), np.float32)
        self._inverse_lengths: Vectors = np.empty(0, np.float32)
        self._starts: Ints = np.zeros(1, np.int64)
        self._texts_when_fresh = 0
        self._texts: dict[int, int] = {}
        self._view: VectorView | None = None

    def view(self, db: sqlite3.Connection, corpus: Corpus) -> VectorView:
        (seq,) = db.execute("SELECT coalesce(max(seq), 0) FROM search_vectors").fetchone()
        if self._view and self._view.corpus is corpus and seq <= self._seq:
            return self._view
        if (
            len(self._texts) > 2 * max(corpus.size, self._texts_when_fresh) + 1000
        ):  # mostly texts that are gone
            self._clear()
        try:
            loaded = self._load(db, corpus) if seq > self._seq else []
        except BaseException:
            self._clear()  # or the entries of the part that did load would wait for their vectors forever
            raise
        if not self._view:
            self._texts_when_fresh = len(self._texts)
        self._seq = max(seq, self._seq)
        used = slice(self._used)
        self._view = VectorView(
            self.embedder,
            corpus,
            self._matrix[used],
            self._inverse_lengths[used],
            self._starts,
            self._assign(corpus, loaded),
        )
        return self._view

    def _load(self, db: sqlite3.Connection, corpus: Corpus) -> list[int]:
        """Returns the digests that it added."""
        stored = db.execute(
            "SELECT digest, passages FROM search_vectors WHERE seq > ? AND +model = ?",
            (self._seq, self.embedder.identity),
        )
        width, loaded = self.embedder.width, []
        while batch := stored.fetchmany(_BATCH):
            new = {digest: passages for digest, passages in batch if digest not in self._texts}
            vectors = np.frombuffer(b"".join(new.values()), np.int8).reshape(-1, width)
            start, end = self._used, self._used + len(vectors)
            self._reserve(max(end, corpus.size))
            added = self._matrix[start:end]
            added[:] = vectors
            self._inverse_lengths[start:end] = inverse_lengths(added)
            counts = np.array([len(passages) // width for passages in new.values()], np.int64)
            self._texts.update(zip(new, range(len(self._texts), len(self._texts) + len(new)), strict=True))
            self._starts = np.concatenate([self._starts, start + np.cumsum(counts)])
            self._used = end
            loaded += list(new)
        return loaded

    def _reserve(self, passages: int) -> None:
        if passages > len(self._matrix):
            capacity = passages * 3 // 2  # pages that are never written cost no memory
            matrix = np.empty((capacity, self.embedder.width), np.float32)
            matrix[: self._used] = self._matrix[: self._used]
            self._matrix = matrix
            self._inverse_lengths = np.resize(self._inverse_lengths, capacity)

    def _assign(self, corpus: Corpus, loaded: list[int]) -> Ints:
        """Looks up only the new entries, and the waiting ones whose vectors have just been loaded."""
        texts = np.full(corpus.size, _UNSEEN)
        if self._view:
            earlier = self._view.corpus
            if earlier.size <= corpus.size and np.array_equal(corpus.rows[: earlier.size], earlier.rows):
                texts[: earlier.size] = self._view.texts
            else:
                slots, present = corpus.locate(earlier.rows)
                texts[slots[present]] = self._view.texts[present]
            if loaded:
                arrived, waiting = np.sort(loaded), np.flatnonzero(texts == -1)
                digests = corpus.digests[waiting]
                texts[waiting[arrived.take(arrived.searchsorted(digests), mode="clip") == digests]] = _UNSEEN
        unseen = np.flatnonzero(texts == _UNSEEN)
        texts[unseen] = [self._texts.get(digest, -1) for digest in corpus.digests[unseen].tolist()]
        return texts
