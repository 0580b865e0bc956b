"""What one transaction sees of the search index, served from memory where that is up to date."""

import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Protocol

from inkwell.index.models import Embedder
from inkwell.index.numbers import Ints, integers
from inkwell.index.search.corpus import Corpus, Lengths
from inkwell.index.search.matrix import VectorMatrix, VectorView
from inkwell.index.search.passages import Passage
from inkwell.index.search.postings import Postings, PostingsCache, TermSource, as_if_in_heads
from inkwell.index.search.stream import TermStream
from inkwell.index.search.vocabulary import Vocabulary, WordList, indexed_words


class Text(NamedTuple):
    row: int
    id: str
    title: str
    content: str
    heading: str
    asked_as: str
    cuts: str

    @property
    def passages(self) -> list[Passage]:
        return (
            list(map(Passage._make, json.loads(self.cuts)))
            if self.cuts
            else [Passage(0, len(self.content), "")]
        )


class Tally(NamedTuple):
    is_held: bool  # by any version
    current_count: int


class Words(Protocol):
    """What choosing and weighing terms needs to know of a whole memory."""

    @property
    def current_count(self) -> int: ...

    @property
    def unembedded(self) -> int: ...

    def tally(self, term: str) -> Tally: ...

    def vocabularies(self) -> list[Vocabulary]: ...


class Caches:
    """Thread-safe. Filled only from what readers see, never from a write that may yet roll back."""

    def __init__(self, most_vectors: int, past: int = 0, lengths: Lengths | None = None) -> None:
        """With `past`, a pack's last row, they hold only its tail. `lengths` are then the pack's."""
        self._most_vectors, self._past, self._lengths = most_vectors, past, lengths
        self._terms: TermSource = TermStream() if past else PostingsCache()
        self._words = WordList(past)
        self._lock = threading.Lock()
        self._corpus: Corpus | None = None
        self._matrix: VectorMatrix | None = None
        # Another model's, which serves until the first has caught up.
        self._former: VectorMatrix | None = None

    def snapshot(self, db: sqlite3.Connection, embedder: Embedder | None) -> "Snapshot":
        with self._lock:
            corpus = Corpus.read(db, self._corpus, self._past, self._lengths)
            if not self._corpus or corpus.seq > self._corpus.seq:
                self._corpus = corpus
            if corpus.size > self._most_vectors:
                self._former = self._matrix = None
                return Snapshot(db, corpus, None, None, self._terms, self._words, awaits_a_pack=True)
            if embedder and (not self._matrix or self._matrix.embedder is not embedder):
                self._former, self._matrix = self._matrix, VectorMatrix(embedder, self._past)
            wanted = self._matrix.view(db, corpus) if self._matrix else None
            former = self._former.view(db, corpus) if self._former else None
            if wanted and former and len(former.missing) < len(wanted.missing):
                return Snapshot(db, corpus, former, wanted, self._terms, self._words)
            self._former = None
            return Snapshot(db, corpus, wanted, wanted, self._terms, self._words)

    def bridge_with(self, former: Embedder) -> None:
        with self._lock:
            self._former = VectorMatrix(former, self._past)


@dataclass(frozen=True, slots=True)
class Snapshot:
    db: sqlite3.Connection
    corpus: Corpus
    vectors: VectorView | None
    wanted_vectors: VectorView | None  # the same, except while the memory changes model
    terms: TermSource
    words: WordList
    lent: Callable[[str], Sequence[int]] | None = None  # the rows that count as having a term; see Reach
    whole: Words | None = None  # the memory, if this is only a shortlist of its entries
    awaits_a_pack: bool = False  # too large to be compared without one
    _postings: dict[str, Postings] = field(default_factory=dict, init=False)

    def postings(self, term: str) -> Postings:
        if term not in self._postings:
            postings = self.terms.get(self.db, self.corpus, term)
            rows = self.lent(term) if self.lent else ()
            self._postings[term] = as_if_in_heads(self.corpus, postings, rows) if rows else postings
        return self._postings[term]

    def lending(self, lent: Callable[[str], Sequence[int]] | None) -> "Snapshot":
        return replace(self, lent=lent)

    @property
    def embedder(self) -> Embedder | None:
        return self.vectors.embedder if self.vectors else None

    @property
    def size(self) -> int:
        return self.corpus.size

    @property
    def unembedded(self) -> int:
        return len(self.vectors.missing) if self.vectors else self.size

    @property
    def current_count(self) -> int:
        return self.corpus.current_count

    def tally(self, term: str) -> Tally:
        postings = self.postings(term)
        return Tally(bool(len(postings.slots)), postings.current_count)

    def vocabularies(self) -> list[Vocabulary]:
        if self.awaits_a_pack:  # and is probably being filled, so that a list of all words would not last
            return [Vocabulary(partial(indexed_words, self.db))]
        self.words.catch_up(self.db, self.corpus)
        return [Vocabulary(self.words.starting)]

    def passage_ends(self, slots: Ints) -> list[Ints]:
        """For each entry, the count of terms at which each of its passages ends."""
        rows, long = self.corpus.rows[slots].tolist(), slots[self.corpus.passage_counts[slots] > 1]
        query = "SELECT row, passage_ends FROM search_documents WHERE row IN (SELECT value FROM json_each(?))"
        ends = (
            dict(self.db.execute(query, (json.dumps(self.corpus.rows[long].tolist()),))) if len(long) else {}
        )
        whole = self.corpus.body_end[slots, None]
        return [integers(ends[row]) if row in ends else whole[at] for at, row in enumerate(rows)]

    def texts(self, slots: Ints) -> list[Text]:
        found = self.db.execute(
            """SELECT e.row, e.id, e.title, e.content, d.heading, e.asked_as, d.passages
               FROM json_each(?) AS wanted
               CROSS JOIN entries e ON e.row = wanted.value CROSS JOIN search_documents d ON d.row = e.row
               ORDER BY wanted.key""",
            (json.dumps(self.corpus.rows[slots].tolist()),),
        )
        return list(map(Text._make, found))
