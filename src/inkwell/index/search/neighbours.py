"""Entries that are like a draft."""

import sqlite3
from collections.abc import Callable
from typing import Literal

import numpy as np
from rapidfuzz.distance import Indel

from inkwell.index.numbers import Ints, Scores, integers
from inkwell.index.search import tables
from inkwell.index.search.function_words import FUNCTION_WORDS
from inkwell.index.search.keywords import bm25
from inkwell.index.search.likeness import NEAR_WORDS, Wording, fingerprint, overlap
from inkwell.index.search.query import exactly
from inkwell.index.search.records import Document, Neighbour
from inkwell.index.search.snapshot import Snapshot, Text, Words

_CANDIDATES = 8  # from each way of finding them
_TITLE_TERMS, _BODY_TERMS = 12, 24
_NEAR_TITLE_WORDS = 0.8
_NEAR_TITLE_LETTERS = 0.85
_NEAR_MEANING = 0.7  # together with related words
_SAME_MEANING = 0.92  # even without them, as in a translation
_RELATED_WORDS = 0.16
_RELATED_MEANING = 0.85  # on the model's scale, where 1 is a question and its answer


def neighbours(
    snapshot: Snapshot, draft: Document, by_meaning: Callable[[], Scores] | None
) -> list[Neighbour]:
    """`by_meaning` gives each entry's sameness. The model is at work on it, so it is asked for last."""
    corpus, view, labels = snapshot.corpus, snapshot.vectors, tables.labels(snapshot.db)
    wording = Wording(draft.title, draft.content, labels)
    telling = telling_terms(wording, snapshot.whole or snapshot)

    def compared(slots: Ints) -> list[tuple[int, Text, Wording, float]]:
        return [
            (
                slot,
                text,
                other := Wording(text.title, text.content, labels),
                overlap(wording.words, other.words),
            )
            for slot, text in zip(slots, snapshot.texts(slots), strict=True)
            if text.id != draft.id
        ]

    by_words = corpus.best(bm25(corpus, exactly(snapshot, telling)), corpus.current, _CANDIDATES)
    by_words = np.union1d(by_words, corpus.slots(rows_of_same_text(snapshot.db, draft)))
    candidates = compared(by_words)
    sameness = by_meaning() if by_meaning else np.zeros(corpus.size)
    candidates += compared(np.setdiff1d(corpus.best(sameness, corpus.current, _CANDIDATES), by_words))
    related = view.embedder.calibration.related if view else 1.0
    found = []
    for slot, text, other, words in candidates:
        meaning = float(sameness[slot])
        kind: Literal["repeated", "near", "related"]
        if wording.repeats(other):
            kind, meaning = "repeated", 1.0
        elif _is_near(wording, other, words, meaning):
            kind = "near"
        elif meaning >= _RELATED_MEANING * related or words >= _RELATED_WORDS:
            kind = "related"
        else:
            continue
        found.append((text.id, Neighbour(text.row, round(min(1.0, max(words, meaning)), 3), kind)))
    found.sort(key=lambda one: (one[1].kind == "related", -one[1].score, one[0]))
    return [neighbour for _, neighbour in found]


def _is_near(one: Wording, other: Wording, words: float, sameness: float) -> bool:
    return (
        words >= NEAR_WORDS
        or sameness >= (_NEAR_MEANING if words >= _RELATED_WORDS else _SAME_MEANING)
        or overlap(one.title_words, other.title_words) >= _NEAR_TITLE_WORDS
        or Indel.normalized_similarity(one.title, other.title, processor=str.casefold) >= _NEAR_TITLE_LETTERS
    )


def telling_terms(wording: Wording, memory: Words) -> list[str]:
    """The text's words stand in for the vectors that the memory lacks."""
    of_body = _telling(wording.body_terms, _BODY_TERMS) if memory.unembedded else []
    return _telling(wording.title_terms, _TITLE_TERMS) + of_body


def _telling(found: list[str], most: int) -> list[str]:
    return [term for term in dict.fromkeys(found) if term not in FUNCTION_WORDS][:most]


def rows_of_same_text(db: sqlite3.Connection, draft: Document) -> Ints:
    (rows,) = db.execute(
        """SELECT group_concat(row) FROM (
               SELECT row FROM search_documents WHERE fingerprint = ? AND fingerprint AND current
               ORDER BY hub_titles = ? DESC, id_order LIMIT ?)""",
        (fingerprint(draft.content), draft.hubs, _CANDIDATES),
    ).fetchone()
    return integers(rows)
