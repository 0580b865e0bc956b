"""The search tables' part of a pack: each term's entries, and each entry's columns."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from inkwell.index.numbers import Ints, Mask, highest, integers
from inkwell.index.packs.file import Array, PackWriter
from inkwell.index.packs.filters import read_columns
from inkwell.index.packs.lists import Keys, Lists
from inkwell.index.packs.shelf import Pack
from inkwell.index.search.corpus import COLUMNS, Corpus, Lengths
from inkwell.index.search.postings import OFFSET_BITS, OFFSET_MASK, TITLE_COUNTS, saturated
from inkwell.index.search.vocabulary import Vocabulary, words_among

# A posting is an entry's slot and, in its lowest byte, BM25's weight for how often it has the term.
STRENGTH_BITS, STRENGTH_MASK, UNIT_STRENGTH = 8, 255, 150
_PLACES_AT_A_TIME = 1_000_000
_TERMS_KEPT = 4096
_COMMON = 50  # a word that one in this many entries has
_ENOUGH = 10
_NEARLY_ALL = 0.9


def write_words(db: sqlite3.Connection, writer: PackWriter, rows: Ints) -> Iterator[float]:
    """Yields the share that is done."""
    columns = read_columns(db, "search_documents", list(COLUMNS), rows)
    corpus = Corpus(0, columns.T)
    writer.add("columns", columns)
    writer.add("days", corpus.days.astype(np.int32))
    writer.facts["lengths"] = corpus.lengths
    # Entries of the same hubs stand together, in an order that is as good as random.
    together = np.lexsort((corpus.digests, corpus.hubs))
    hubs, firsts = np.unique(corpus.hubs[together], return_index=True)
    writer.add("by hubs", together.astype(np.uint32))
    writer.add("hubs", hubs)
    writer.add("hubs.ends", np.append(firsts, corpus.size))
    yield from _write_postings(db, writer, corpus)


def _write_postings(db: sqlite3.Connection, writer: PackWriter, corpus: Corpus) -> Iterator[float]:
    kind = np.min_scalar_type(max(corpus.size << STRENGTH_BITS, 1 << 16))
    writer.add("terms", np.zeros(0, kind))
    slot_of = np.zeros(corpus.last_row + 1, np.int64)
    slot_of[corpus.rows] = np.arange(corpus.size)
    title_end, terms, lengths, done = corpus.title_end.copy(), list[str](), list[int](), 0
    for some, counts, places in _places_by_term(db):
        slots = slot_of[places >> OFFSET_BITS]
        weights = np.where(places & OFFSET_MASK < title_end[slots], TITLE_COUNTS, 1.0)
        pairs = np.repeat(np.arange(len(some)), counts) * corpus.size + slots
        order = np.argsort(pairs, kind="stable")
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        numbers, slots = np.divmod(pairs[order[firsts]], corpus.size)
        strength = saturated(np.add.reduceat(weights[order], firsts), corpus.relative_length[slots])
        steps = np.rint(strength * UNIT_STRENGTH).clip(1, STRENGTH_MASK).astype(np.int64)
        writer.add("terms", (slots << STRENGTH_BITS | steps).astype(kind))
        terms += some
        lengths += np.bincount(numbers, minlength=len(some)).tolist()
        done += len(places)
        yield done / corpus.term_count
    writer.add_all(Lists.arrays("terms", terms, lengths) | Keys.arrays("words", words_among(terms)))


def _places_by_term(db: sqlite3.Connection) -> Iterator[tuple[list[str], list[int], Ints]]:
    """Some terms in their order, how often each occurs, and all those places."""
    found = db.execute(
        f"""SELECT term, count(*), group_concat(doc << {OFFSET_BITS} | offset)
            FROM search_postings GROUP BY term ORDER BY term"""
    )
    while True:
        terms, counts, places, total = [], [], [], 0
        for term, count, listed in found:
            terms.append(term)
            counts.append(count)
            places.append(listed)
            if (total := total + count) >= _PLACES_AT_A_TIME:
                break
        if not terms:
            return
        yield terms, counts, integers(",".join(places))


class PackedWords:
    def __init__(self, pack: Pack) -> None:
        self.columns: Ints = pack.file["columns"]  # a line for each entry
        self.days: Ints = pack.file["days"]
        self.lengths = Lengths(*pack.file.facts["lengths"])
        self.vocabulary = Vocabulary(Keys(pack.file, "words").starting)
        self.postings = lru_cache(_TERMS_KEPT)(Lists(pack.file, "terms").get)


class RoughScores:
    """BM25 of all a pack's entries, except that each form of a term counts, and not only its best."""

    def __init__(self, size: int, forms: list[tuple[Array, float, bool]]) -> None:
        """Each form has its postings, its worth, and whether it is telling."""
        self._scores = np.zeros(size, np.float32)
        # Common function words take the longest and say the least, so they wait until the others find too few.
        self._held_back = []
        for postings, worth, telling in forms:
            if telling or len(postings) < size // _COMMON:
                self._add(postings, worth)
            else:
                self._held_back.append((postings, worth))

    def highest(self, among: Mask, count: int, *, by_any_word: bool = False) -> Ints:
        found = self._highest(among, count)
        if not self._held_back or (not by_any_word and len(found) >= _ENOUGH):
            return found
        while self._held_back:
            self._add(*self._held_back.pop())
        return self._highest(among, count)

    def _highest(self, among: Mask, count: int) -> Ints:
        # Mostly the best of all are allowed, which saves a pass.
        if len(found := highest(self._scores, count)) == count and among[found].mean() < _NEARLY_ALL:
            return highest(self._scores * among, count)
        return found[among[found]]

    def _add(self, postings: Array, worth: float) -> None:
        np.add.at(
            self._scores, slots_in(postings), np.multiply(postings & STRENGTH_MASK, worth, dtype=np.float32)
        )


def slots_in(postings: Array) -> Ints:
    slots: Ints = np.right_shift(postings, STRENGTH_BITS, dtype=np.int64, casting="unsafe")
    return slots


def with_holders(postings: Array, slots: Ints) -> Array:
    """As if each of these entries had the term once, unless it has it already."""
    added = np.setdiff1d(slots, slots_in(postings)) << STRENGTH_BITS | UNIT_STRENGTH
    return np.sort(np.concatenate([postings, added.astype(postings.dtype)]))


def strengths(postings: Array, slots: Ints) -> Array:
    """For each of these entries, in steps."""
    if not len(postings):
        return np.zeros(len(slots))
    found = postings.take(postings.searchsorted((slots << STRENGTH_BITS).astype(postings.dtype)), mode="clip")
    return np.where(found >> STRENGTH_BITS == slots, found & STRENGTH_MASK, 0)


def first_among(postings: Array, among: Mask) -> Ints:
    """One of these entries that has the term, or none."""
    for some in (postings[:64], postings):
        slots = slots_in(some)
        if len(found := slots[among[slots]]):
            break
    return found[:1]
