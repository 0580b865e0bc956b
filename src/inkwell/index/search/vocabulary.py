"""A memory's words in order, for finding what a query misspelt or inflected otherwise."""

import sqlite3
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from inkwell.index.search.analysis import is_unspaced
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.postings import MOST_ROWS_TO_CATCH_UP

_SHORTEST = 4
_LAST_CHARACTER = chr(0x10FFFF)


class Vocabulary:
    """It may still list a word whose entries are gone, so callers check the postings."""

    def __init__(self, starting: Callable[[str], list[str]]) -> None:
        self._starting = starting

    def respellings(self, term: str) -> list[tuple[int, str]]:
        """Words a slip or two away, each with its distance. Few slips hit a word's first letter."""
        if len(term) < _SHORTEST or not _is_word(term):
            return []
        slips = 1 if len(term) < 7 else 2
        near = process.extract(
            term, self._starting(term[0]), scorer=OSA.distance, score_cutoff=slips, limit=None
        )
        return [(int(distance), word) for word, distance, _ in near if distance]

    def relatives(self, term: str) -> list[tuple[int, str]]:
        """Words that differ only in their endings, each with its distance: stemming for any language with suffixes."""
        if len(term) < _SHORTEST or not _is_word(term):
            return []
        found = []
        for word in self._starting(term[: max(_SHORTEST, len(term) * 3 // 5)]):
            shared = Prefix.similarity(word, term)
            longer, shorter = max(len(word), len(term)), min(len(word), len(term))
            if word != term and shared >= min(_SHORTEST + 1, shorter) and shared >= longer * 3 / 5:
                found.append((longer + shorter - 2 * shared, word))
        return found


class WordList:
    """Thread-safe. The words of the entries past a row."""

    def __init__(self, past: int = 0) -> None:
        self._words: list[str] = []
        self._is_of_all = not past
        self._last_row = past
        self._room = 0  # for more words; then all are read anew, which drops those whose entries are gone
        self._lock = threading.Lock()

    def catch_up(self, db: sqlite3.Connection, corpus: Corpus) -> None:
        with self._lock:
            if corpus.last_row <= self._last_row:
                return
            if self._is_of_all and (
                self._room <= 0 or corpus.last_row - self._last_row > MOST_ROWS_TO_CATCH_UP
            ):
                (listed,) = db.execute("SELECT group_concat(term, ' ') FROM search_vocabulary").fetchone()
                self._words = sorted(words_among((listed or "").split()))
                self._room = len(self._words) // 4 + 1000
            else:
                added = db.execute("SELECT terms FROM search_terms WHERE rowid > ?", (self._last_row,))
                terms = {term for (text,) in added for term in text.split()}
                if new := [word for word in words_among(terms) if not self._has(word)]:
                    self._words = sorted([*self._words, *new])
                    self._room -= len(new)
            self._last_row = corpus.last_row

    def starting(self, prefix: str) -> list[str]:
        words = self._words
        return words[bisect_left(words, prefix) : bisect_left(words, prefix + _LAST_CHARACTER)]

    def _has(self, word: str) -> bool:
        place = bisect_left(self._words, word)
        return self._words[place : place + 1] == [word]


def indexed_words(db: sqlite3.Connection, prefix: str) -> list[str]:
    query = "SELECT term FROM search_vocabulary WHERE term >= ? AND term < ?"
    return words_among(term for (term,) in db.execute(query, (prefix, prefix + _LAST_CHARACTER)))


def words_among(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if len(term) >= _SHORTEST - 1 and _is_word(term)]


def _is_word(term: str) -> bool:
    """Not an identifier: node-01 is no misspelling of node-02."""
    if term.isascii():
        return term.isalpha()
    return not is_unspaced(term) and all(letter.isalpha() or not letter.isascii() for letter in term)
