"""One model's passage vectors in one matrix, which only ever grows at its end."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.vectors import Quantized, Vectors, dots, inverse_lengths, quantize, unit
from inkwell.index.numbers import Ints, Scores
from inkwell.index.search.corpus import Corpus

_BATCH = 2000
_UNSEEN = -2
_FEW_GONE = 200
_CENTRE_SAMPLE = 400
_CENTRE_PRIOR = 30  # a memory of few entries has no centre to speak of, so the model's own counts as many
LEAST_DISTANCE = 0.05
_WORTH_COPYING = 4  # a part of the matrix that is this many times smaller than all of it


@dataclass(frozen=True, slots=True)
class _Centre:
    """What a memory's vectors have in common. It says nothing of any one of them, so cosines are taken from it."""

    vector: Vectors
    inverse_distances: Vectors  # of each passage from it


@dataclass(frozen=True, eq=False)
class VectorView:
    """The matrix as one corpus sees it."""

    embedder: Embedder
    corpus: Corpus
    matrix: Quantized
    inverse_lengths: Vectors
    starts: Ints  # of each text's passages in the matrix, and the end of the last
    texts: Ints  # each slot's text, or -1 while it has no vectors
    last_centre: dict[bool, _Centre]  # shared by the views of one matrix, as few writes move the centre
    lent_centre: Vectors | None = None

    def centred_as(self, other: "VectorView") -> "VectorView":
        if other is self or other.embedder is not self.embedder:
            return self
        return replace(self, lent_centre=other._centre.vector)

    def cosines(self, vector: Vectors) -> Vectors:
        """For each passage, and then -1 for those that are not embedded yet."""
        return np.append(self._cosines(vector, slice(None)), np.float32(-1))

    def cosine(self, vector: Vectors, slot: int) -> float:
        """For one entry's best passage."""
        text = self.texts[slot]
        return float(self._cosines(vector, slice(*self.starts[text : text + 2])).max()) if text >= 0 else -1.0

    def shared_cosine(self, vector: Vectors) -> float:
        """With what this memory's entries have in common, which `cosines` leaves out."""
        general = self.embedder.calibration.centre
        return float(unit(vector - general) @ unit(self._centre.vector - general)) * bool(vector.any())

    def best(self, cosines: Vectors) -> Scores:
        """Each slot's best passage."""
        best: Scores = cosines[self._first_passages].astype(np.float64)
        if len(cosines) > len(self.starts):
            slots, bounds = self._long_entries
            best[slots] = np.maximum.reduceat(cosines, bounds)[::2]
        return best

    def places(self, slots: Ints, passages: Ints) -> Ints:
        """Where in `cosines` each slot's passage of this number stands; -1 if it has no vector."""
        texts = self.texts[slots]
        places = self.starts[texts] + passages
        return np.where((texts >= 0) & (places < self.starts[texts + 1]), places, -1)

    def openings(self, slots: Ints) -> Vectors:
        """The first passage of each of these, which must have their vectors."""
        rows = self._first_passages[slots]
        vectors: Vectors = self.matrix[rows] * self.inverse_lengths[rows, None]
        return vectors

    def total(self, slots: Ints) -> Vectors:
        """Of their openings."""
        rows = self._first_passages[slots]
        total: Vectors = self.inverse_lengths[rows] @ self.matrix[rows]
        return total

    def cosines_from(self, centres: Vectors, centre_of: Ints, probes: Vectors, slots: Ints) -> Vectors:
        """A row for each probe: its cosines with these slots' openings, as seen from its own centre."""
        whole = quantize(np.vstack([probes - centres[centre_of], centres]))
        rows, count = self._first_passages[slots], len(probes)
        along = self._products(whole, rows)
        steps = np.abs(centres).max(axis=1, keepdims=True) / 127
        centres = whole[count:] * steps
        squares = 1 - 2 * steps * along[count:] + np.square(centres).sum(axis=1, keepdims=True)
        cosines: Vectors = along[:count]
        cosines -= (whole[:count] * centres[centre_of]).sum(axis=1, keepdims=True)
        cosines /= np.sqrt(np.maximum(squares, LEAST_DISTANCE**2))[centre_of]
        cosines *= inverse_lengths(whole[:count])[:, None]
        return cosines

    @property
    def centre(self) -> Vectors:
        return self._centre.vector

    @cached_property
    def missing(self) -> Ints:
        return np.flatnonzero(self.texts < 0)

    def _products(self, whole: Quantized, rows: Ints) -> Vectors:
        """Of each of `whole` with each of these passages, whichever way is quickest."""
        if len(rows) <= len(self.matrix) // _WORTH_COPYING:
            products = dots(whole, self.matrix[rows])
        else:
            products = dots(whole, self.matrix).take(rows, axis=1)
        scaled: Vectors = np.multiply(products, self.inverse_lengths[rows], order="C")
        return scaled

    def _cosines(self, vector: Vectors, rows: slice) -> Vectors:
        centre = self._centre
        probe = quantize((vector - centre.vector) * vector.any())
        along = dots(probe, self.matrix[rows]) * self.inverse_lengths[rows] - (centre.vector * probe).sum()
        cosines: Vectors = along * centre.inverse_distances[rows] * inverse_lengths(probe)
        return cosines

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
    def _centre(self) -> _Centre:
        mean = self._sample_mean() if self.lent_centre is None else self.lent_centre
        whole, step = quantize(mean), np.abs(mean).max() / 127
        vector = whole * step
        known = np.empty(0, np.float32)
        last = self.last_centre.get(self.lent_centre is not None)
        if last and np.array_equal(last.vector, vector):
            known = last.inverse_distances[: len(self.matrix)]
        along = dots(whole, self.matrix[len(known) :]) * self.inverse_lengths[len(known) :] * step
        distances = np.sqrt(np.maximum(1 - 2 * along + np.square(vector).sum(), LEAST_DISTANCE**2))
        centre = _Centre(vector, np.concatenate([known, 1 / distances]))
        # Its own and the last one lent are kept apart, or each would push the other out.
        self.last_centre[self.lent_centre is not None] = centre
        return centre

    def _sample_mean(self) -> Vectors:
        counts = np.where(self.texts >= 0, self.starts[self.texts + 1] - self._first_passages, 0)
        rows = centre_sample(self.corpus, self._first_passages, counts)
        total = (self.matrix[rows] * self.inverse_lengths[rows, None]).sum(axis=0)
        return centre_from(total, len(rows), self.embedder)


def centre_sample(corpus: Corpus, firsts: Ints, counts: Ints) -> Ints:
    """One passage each of some current entries. Digests are as good as random, and the same in any rebuild."""
    digests = corpus.digests
    sample = corpus.best(digests.astype(np.float64), corpus.current & (counts > 0), _CENTRE_SAMPLE)
    return firsts[sample] + digests[sample] % counts[sample]


def centre_from(total: Vectors, count: int, embedder: Embedder) -> Vectors:
    mean: Vectors = (total + _CENTRE_PRIOR * embedder.calibration.centre) / (count + _CENTRE_PRIOR)
    return mean


class VectorMatrix:
    """Not thread-safe, though the views that it hands out are."""

    def __init__(self, embedder: Embedder, past: int = 0) -> None:
        """With `past`, a pack's last row, it holds only the vectors of the entries after that."""
        self.embedder = embedder
        self._past = past
        self._clear()

    def _clear(self) -> None:
        self._seq = 0
        self._used = 0
        self._matrix: Quantized = np.empty((0, self.embedder.width), np.int8)
        self._inverse_lengths: Vectors = np.empty(0, np.float32)
        self._starts: Ints = np.zeros(1, np.int64)
        self._texts_when_fresh = 0
        self._texts: dict[int, int] = {}
        self._view: VectorView | None = None
        self._last_centre: dict[bool, _Centre] = {}

    def view(self, db: sqlite3.Connection, corpus: Corpus) -> VectorView:
        (seq,) = db.execute("SELECT coalesce(max(seq), 0) FROM search_vectors").fetchone()
        if self._view and self._view.corpus is corpus and seq <= self._seq:
            return self._view
        if len(self._texts) > 1.25 * max(corpus.size, self._texts_when_fresh) + _FEW_GONE:
            self._clear()  # to shed the texts that are gone
        try:
            loaded = [digest for stored in self._unread(db, seq) for digest in self._load(stored, corpus)]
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
            self._last_centre,
        )
        return self._view

    def _unread(self, db: sqlite3.Connection, seq: int) -> Iterator[sqlite3.Cursor]:
        model = self.embedder.identity
        arrived = "SELECT digest, passages FROM search_vectors v WHERE seq > ? AND +model = ?"
        if not self._past:
            if seq > self._seq:
                yield db.execute(arrived, (self._seq, model))
            return
        if self._view and seq > self._seq and len(self._view.missing):
            in_tail = "EXISTS (SELECT 1 FROM search_documents WHERE digest = v.digest AND row > ?)"
            yield db.execute(f"{arrived} AND {in_tail}", (self._seq, model, self._past))
        yield db.execute(
            """SELECT d.digest, v.passages FROM search_documents d
               CROSS JOIN search_vectors v ON v.digest = d.digest AND model = ? WHERE row > ?""",
            (model, max(self._past, self._view.corpus.last_row if self._view else 0)),
        )

    def _load(self, stored: sqlite3.Cursor, corpus: Corpus) -> list[int]:
        """Returns the digests that it added."""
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
            matrix = np.empty((capacity, self.embedder.width), np.int8)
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
