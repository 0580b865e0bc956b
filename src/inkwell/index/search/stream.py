"""Where each term occurs in a few entries, read from their own terms. FTS5 would go through all entries."""

import json
import sqlite3
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from inkwell.index.numbers import Ints, spans
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.postings import OFFSET_BITS, Postings, resolve

_NONE = np.zeros(0, np.int64)


class _Terms(NamedTuple):
    hashes: Ints = _NONE
    places: Ints = _NONE

    def with_more(self, texts: Iterable[tuple[int, str]]) -> "_Terms":
        rows, counts, hashes = [], [], [self.hashes]
        for row, text in texts:
            terms = text.split()
            rows.append(row)
            counts.append(len(terms))
            hashes.append(np.fromiter(map(hash, terms), np.int64, len(terms)))
        places = spans(np.array(rows, np.int64) << OFFSET_BITS, np.array(counts, np.int64))
        return _Terms(np.concatenate(hashes), np.concatenate([self.places, places]))


class TermStream:
    """Thread-safe. Reads an entry when it is first asked about a corpus that has it."""

    def __init__(self) -> None:
        self._terms = _Terms()
        self._last_row = 0
        self._lock = threading.Lock()

    def get(self, db: sqlite3.Connection, corpus: Corpus, term: str) -> Postings:
        if corpus.last_row > self._last_row:
            self._catch_up(db, corpus)
        hashes, places = self._terms
        return resolve(corpus, term, places[hashes == hash(term)] if len(places) else places)

    def _catch_up(self, db: sqlite3.Connection, corpus: Corpus) -> None:
        with self._lock:
            texts = db.execute(
                """SELECT value, terms FROM json_each(?)
                   CROSS JOIN search_terms ON search_terms.rowid = value ORDER BY key""",
                (json.dumps(corpus.rows[corpus.rows > self._last_row].tolist()),),
            )
            self._terms = self._terms.with_more(texts)
            self._last_row = max(self._last_row, corpus.last_row)
