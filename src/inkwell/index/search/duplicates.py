"""Stored entries that are like each other."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from inkwell.index.search import tables
from inkwell.index.search.analysis import terms
from inkwell.index.search.likeness import NEAR_WORDS, Wording, overlap

_COMPARED_WITH = 3  # neighbours in title order, so that a group of thousands does not cost its square
# The inner queries read only an index, and leave few entries to look up.
_GROUPS = """
    SELECT group_concat(row) FROM search_documents WHERE current AND fingerprint IN (
        SELECT fingerprint FROM search_documents WHERE fingerprint GROUP BY 1 HAVING count(*) > 1)
    GROUP BY fingerprint, hub_titles HAVING count(*) > 1
    UNION ALL
    SELECT group_concat(row) FROM entries CROSS JOIN search_documents USING (row)
    WHERE entries.current AND title_key IN (
        SELECT title_key FROM entries WHERE current GROUP BY 1 HAVING count(*) > 1)
    GROUP BY lower(title), hub_titles HAVING count(*) > 1"""

Paced = Callable[[Iterable[tuple[int, bool]]], Iterator[tuple[int, bool]]]


def likely_duplicates(db: sqlite3.Connection, paced: Paced = iter) -> list[tuple[int, int]]:
    """The rows of entries of the same hubs that hold the same text, or share a title and most of their words."""
    pairs, labels = set(), tables.labels(db)
    before: deque[tuple[int, Wording]] = deque(maxlen=_COMPARED_WITH)
    for row, starts_a_group in paced(_grouped(db)):
        if starts_a_group:
            before.clear()
        title, content = db.execute("SELECT title, content FROM entries WHERE row = ?", (row,)).fetchone()
        wording = Wording(title, content, labels)
        pairs |= {(min(row, other), max(row, other)) for other, one in before if _are_twins(one, wording)}
        before.append((row, wording))
    return sorted(pairs)


def _grouped(db: sqlite3.Connection) -> Iterator[tuple[int, bool]]:
    for (rows,) in db.execute(_GROUPS):
        group = db.execute(
            "SELECT title, id, row FROM entries WHERE row IN (SELECT value FROM json_each(?))", (f"[{rows}]",)
        )
        in_order = sorted((sorted(terms(title)), id_, row) for title, id_, row in group)
        yield from ((row, place == 0) for place, (_, _, row) in enumerate(in_order))


def _are_twins(one: Wording, other: Wording) -> bool:
    if one.title.casefold() == other.title.casefold() and (
        overlap(one.body_words, other.body_words) >= NEAR_WORDS
    ):
        return True
    return one.repeats(other) or _retitles(one, other) or _retitles(other, one)


def _retitles(one: Wording, other: Wording) -> bool:
    """The same text under a wordier title. A number or a letter there makes it one of a series."""
    added = set(one.title_terms) - set(other.title_terms)
    wordier = set(one.title_terms) > set(other.title_terms)
    return wordier and all(term.isalpha() and len(term) > 1 for term in added) and one.has_the_text_of(other)
