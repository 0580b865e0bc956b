"""What one transaction sees of a memory that has a pack. The tail's slots follow those of the pack."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from inkwell.index.models import Embedder
from inkwell.index.models.vectors import Vectors, inverse_lengths
from inkwell.index.numbers import Ints, Mask, Scores, distinct, highest, spans
from inkwell.index.packs.file import Array
from inkwell.index.packs.shelf import MOST_UNPACKED, Pack, Packed
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.large import words
from inkwell.index.search.large.vectors import PackedVectors
from inkwell.index.search.large.words import UNIT_STRENGTH, PackedWords, RoughScores
from inkwell.index.search.matrix import VectorView
from inkwell.index.search.query import Plan
from inkwell.index.search.snapshot import Caches, Snapshot, Tally
from inkwell.index.search.stream import TermStream
from inkwell.index.search.vocabulary import Vocabulary, WordList

_COUNTED = 2048  # of a term's entries; how many of the others are current follows from these
_FEW = 2048  # entries, for which looking each one up is quicker than going through all postings


class LargeCaches:
    """Thread-safe. They last as long as their pack."""

    def __init__(self, pack: Pack) -> None:
        self._files, self._last_row = pack.vectors, pack.last_row
        self._lengths = pack.part(PackedWords).lengths
        self._lock = threading.Lock()
        self._by_model: dict[Embedder | None, tuple[Caches, PackedVectors | None]] = {}

    def snapshot(self, db: sqlite3.Connection, packed: Packed, embedder: Embedder | None) -> "Large":
        with self._lock:
            if embedder not in self._by_model:
                file = embedder and self._files.get(embedder.identity)
                vectors = (
                    PackedVectors(file, embedder) if embedder and file and file.facts["embedded"] else None
                )
                self._by_model = {embedder: (Caches(MOST_UNPACKED, self._last_row, self._lengths), vectors)}
            tail, vectors = self._by_model[embedder]
        return Large(packed, tail.snapshot(db, embedder), embedder, vectors)


@dataclass(frozen=True)
class Large:
    packed: Packed
    tail: Snapshot
    embedder: Embedder | None
    vectors: PackedVectors | None
    _postings: dict[str, Array] = field(default_factory=dict, init=False)

    @cached_property
    def pack(self) -> Pack:
        return self.packed.pack

    @cached_property
    def words(self) -> PackedWords:
        return self.pack.part(PackedWords)

    def lending(self, lent: Callable[[str], Sequence[int]] | None) -> "Large":
        return replace(self, tail=self.tail.lending(lent))

    @property
    def size(self) -> int:
        return self.packed.alive_count + self.tail.size

    @cached_property
    def unembedded_in_pack(self) -> int:
        embedded = np.count_nonzero(self.vectors.embedded & self.packed.alive) if self.vectors else 0
        return self.packed.alive_count - int(embedded)

    @property
    def unembedded(self) -> int:
        return self.unembedded_in_pack + self.tail.unembedded

    @property
    def current_count(self) -> int:
        return self.packed.current_count + self.tail.current_count

    def tally(self, term: str) -> Tally:
        postings, in_tail = self.postings(term), self.tail.tally(term)
        if self.packed.current_count == self.pack.size or not len(postings):
            return Tally(in_tail.is_held or bool(len(postings)), in_tail.current_count + len(postings))
        sample = words.slots_in(postings[:: len(postings) // _COUNTED + 1])
        count = round(np.count_nonzero(self.packed.current[sample]) * len(postings) / len(sample))
        is_held = bool(in_tail.is_held or count or len(words.first_among(postings, self.packed.alive)))
        return Tally(is_held, in_tail.current_count + count)

    def vocabularies(self) -> list[Vocabulary]:
        return [self.words.vocabulary, *self.tail.vocabularies()]

    def postings(self, term: str) -> Array:
        """In the pack."""
        if term not in self._postings:
            postings, lent = self.words.postings(term), self.tail.lent
            if rows := lent(term) if lent else ():
                postings = words.with_holders(postings, self.pack.slots(np.array(rows, np.int64)))
            self._postings[term] = postings
        return self._postings[term]

    def bm25(self, plan: Plan, slots: Ints) -> Scores:
        """For some of the pack's entries."""
        scores = np.zeros(len(slots))
        for term in plan.terms:
            forms = [worth * words.strengths(self.postings(form), slots) for form, worth, _ in term.choices]
            scores += np.max(forms, axis=0) if len(forms) > 1 else forms[0]
        return scores / UNIT_STRENGTH

    def rough_scores(self, plan: Plan) -> RoughScores:
        forms = [
            (self.postings(one.term), one.worth, term.telling) for term in plan.terms for one in term.choices
        ]
        return RoughScores(self.pack.size, forms)

    def best_by_words(self, plan: Plan, among: Mask, count: int) -> Ints:
        """Of the pack's entries."""
        few = np.count_nonzero(among) <= _FEW
        slots = np.flatnonzero(among) if few else self.rough_scores(plan).highest(among, 8 * count)
        return slots[highest(self.bm25(plan, slots), count)]

    def slots(self, rows: Ints) -> Ints:
        in_pack = self.pack.slots(rows)
        return np.concatenate(
            [in_pack[self.packed.alive[in_pack]], self.pack.size + self.tail.corpus.slots(rows)]
        )

    def narrowed(self, *slots: Ints, openings_only: bool = False) -> Snapshot:
        """These entries as a small memory, with the averages, the rarities and the centre of the whole."""
        chosen, tail = distinct(slots), self.tail
        border = chosen.searchsorted(self.pack.size)
        in_pack, in_tail = chosen[:border], chosen[border:] - self.pack.size
        columns = np.concatenate([self.words.columns[in_pack].T, tail.corpus.columns[:, in_tail]], axis=1)
        corpus = Corpus(tail.corpus.seq, columns, self.words.lengths)
        view = self._view(self.embedder, corpus, in_pack, in_tail, openings_only) if self.embedder else None
        return Snapshot(tail.db, corpus, view, view, TermStream(), WordList(), tail.lent, self)

    def _view(
        self, embedder: Embedder, corpus: Corpus, in_pack: Ints, in_tail: Ints, openings_only: bool
    ) -> VectorView:
        passages, counts = [np.zeros((0, embedder.width), np.int8)], np.zeros(corpus.size, np.int64)
        centre = embedder.calibration.centre
        if (tail := self.tail.vectors) and (len(in_tail) or not self.vectors):
            texts = tail.texts[in_tail]
            lengths = (tail.starts[texts + 1] - tail.starts[texts]).clip(0, 1 if openings_only else None)
            passages.append(tail.matrix[spans(tail.starts[texts], lengths)])
            counts[len(in_pack) :], centre = lengths, centre if self.vectors else tail.centre
        if self.vectors:
            passages[0], counts[: len(in_pack)] = self.vectors.of(in_pack, openings_only=openings_only)
            centre = self.vectors.centre
        matrix = np.concatenate(passages)
        starts = np.concatenate([[0], np.cumsum(counts[counts > 0])])
        texts = np.where(counts > 0, np.cumsum(counts > 0) - 1, -1)
        return VectorView(embedder, corpus, matrix, inverse_lengths(matrix), starts, texts, {}, centre)

    def in_tail_by_meaning(self, vector: Vectors) -> Scores:
        """The cosine of each entry's best passage, or 0."""
        if not (view := self.tail.vectors) or not self.tail.size:
            return np.zeros(self.tail.size)
        view = replace(view, lent_centre=self.vectors.rough_centre) if self.vectors else view
        return np.maximum(view.best(view.cosines(vector)), 0)
