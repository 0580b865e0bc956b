"""Where each term occurs in a few entries, read from their own terms. FTS5 would go through all entries."""

import json
import sqlite3
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from inkwell.index.numbers import Ints
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.postings import OFFSET_BITS, Postings, resolve

_NONE = np.zeros(0, np.int64)


class _Read(NamedTuple):
    rows: Ints = _NONE
    starts: Ints = _NONE  # of each row's terms
    hashes: Ints = _NONE

    def with_more(self, texts: Iterable[tuple[int, str]]) -> "_Read":
        rows, starts, hashes = [], [], list[int]()
        for row, text in texts:
            rows.append(row)
            starts.append(len(self.hashes) + len(hashes))
            hashes += map(hash, text.split())
        more = (np.array(numbers, np.int64) for numbers in (rows, starts, hashes))
        return _Read(*map(np.concatenate, zip(self, more, strict=True)))


class TermStream:
    """Thread-safe. Reads an entry when it is first asked about a corpus that has it."""

    def __init__(self) -> None:
        self._read = _Read()
        self._last_row = 0
        self._lock = threading.Lock()

    def get(self, db: sqlite3.Connection, corpus: Corpus, term: str) -> Postings:
        rows, starts, hashes = self._catch_up(db, corpus)
        found = np.flatnonzero(hashes == hash(term))
        if len(found):
            owners = starts.searchsorted(found, "right") - 1
            found = rows[owners] << OFFSET_BITS | found - starts[owners]
        return resolve(corpus, term, found)

    def _catch_up(self, db: sqlite3.Connection, corpus: Corpus) -> _Read:
        with self._lock:
            if corpus.last_row > self._last_row:
                texts = db.execute(
                    """SELECT value, terms FROM json_each(?)
                       CROSS JOIN search_terms ON search_terms.rowid = value ORDER BY key""",
                    (json.dumps(corpus.rows[corpus.rows > self._last_row].tolist()),),
                )
                self._read, self._last_row = self._read.with_more(texts), corpus.last_row
            return self._read
