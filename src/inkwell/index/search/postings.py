"""Where each term occurs, read from FTS5 and kept as arrays."""

import math
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inkwell.index.numbers import Ints, Scores, integers
from inkwell.index.search.corpus import Corpus

OFFSET_BITS = 24  # the largest file has fewer terms than this counts
OFFSET_MASK = (1 << OFFSET_BITS) - 1
MOST_ROWS_TO_CATCH_UP = 200
_K1, _B = 0.7, 0.75
_LONGEST = 3  # times the average; plain BM25 would make a word in a very long entry count for nothing
TITLE_COUNTS = 2.0
_MOST_PLACES = 2_000_000
_OVERHEAD = 25  # of one cached term, in places


@dataclass(frozen=True, slots=True)
class Postings:
    term: str
    seq: int
    last_row: int
    places: Ints  # row and offset of each occurrence in one number, ascending
    slots: Ints  # the entries that have the term
    strength: Scores  # BM25's weight for how often each has it
    current_count: int


class TermSource(Protocol):
    def get(self, db: sqlite3.Connection, corpus: Corpus, term: str) -> Postings: ...


class PostingsCache:
    def __init__(self) -> None:
        self._cached: OrderedDict[str, Postings] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, db: sqlite3.Connection, corpus: Corpus, term: str) -> Postings:
        with self._lock:
            known = self._cached.get(term)
            if known and known.seq == corpus.seq:
                self._cached.move_to_end(term)
                return known
        if known and known.seq < corpus.seq and corpus.last_row - known.last_row <= MOST_ROWS_TO_CATCH_UP:
            places = np.concatenate([known.places, _places_after(db, term, known.last_row)])
        else:
            places = _all_places(db, term)
        postings = resolve(corpus, term, places)
        self._keep(term, postings, budget=min(100_000 + corpus.term_count // 2, _MOST_PLACES))
        return postings

    def _keep(self, term: str, postings: Postings, budget: int) -> None:
        with self._lock:
            if replaced := self._cached.pop(term, None):
                self._size -= len(replaced.places) + _OVERHEAD
            self._cached[term] = postings
            self._size += len(postings.places) + _OVERHEAD
            while self._size > budget:
                self._size -= len(self._cached.popitem(last=False)[1].places) + _OVERHEAD


def as_if_in_heads(corpus: Corpus, postings: Postings, rows: Sequence[int]) -> Postings:
    """With one more occurrence in each of these entries, where its tags are."""
    slots = corpus.slots(np.array(rows, np.int64))
    added = corpus.rows[slots] << OFFSET_BITS | np.maximum(corpus.head_end[slots] - 1, 0)
    return resolve(corpus, postings.term, np.union1d(postings.places, added))


def rarity(count: int, among: int) -> float:
    """IDF. Only current entries are counted, so that old versions sway nothing."""
    return math.log(1 + (among - count + 0.5) / (count + 0.5))


def saturated(frequency: Scores, relative_length: Scores) -> Scores:
    """BM25's weight for how often a text has a term: 1 for once in a text of average length."""
    return frequency * (_K1 + 1) / (frequency + _K1 * (1 - _B + _B * np.minimum(relative_length, _LONGEST)))


def _all_places(db: sqlite3.Connection, term: str) -> Ints:
    query = f"SELECT group_concat(doc << {OFFSET_BITS} | offset) FROM search_postings WHERE term = ?"
    return np.sort(integers(db.execute(query, (term,)).fetchone()[0]), kind="stable")


def _places_after(db: sqlite3.Connection, term: str, row: int) -> Ints:
    query = "SELECT rowid, terms FROM search_terms WHERE search_terms MATCH ? AND rowid > ? ORDER BY rowid"
    places = [
        row << OFFSET_BITS | offset
        for row, text in db.execute(query, (f'"{term}"', row))
        for offset, found in enumerate(text.split())
        if found == term
    ]
    return np.array(places, np.int64)


def resolve(corpus: Corpus, term: str, places: Ints) -> Postings:
    slots, strength, count = places, np.zeros(0), 0
    if len(places):
        slots, present = corpus.locate(places >> OFFSET_BITS)
        if not present.all():
            slots, places = slots[present], places[present]
    if len(places):
        offsets = places & OFFSET_MASK
        in_title = offsets < corpus.title_end[slots]
        (firsts,) = np.concatenate(([True], slots[1:] != slots[:-1])).nonzero()
        frequency = np.add.reduceat(np.where(in_title, TITLE_COUNTS, 1.0), firsts)
        slots = slots[firsts]
        strength = saturated(frequency, corpus.relative_length[slots])
        count = int(np.count_nonzero(corpus.current[slots]))
    return Postings(term, corpus.seq, corpus.last_row, places, slots, strength, count)
