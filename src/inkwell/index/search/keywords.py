"""Keyword scores. Each is a share of the query's weight, so it means the same in any query and memory."""

from dataclasses import dataclass

import numpy as np

from inkwell.index.search.corpus import Corpus, Ints, Mask, Scores
from inkwell.index.search.postings import OFFSET_BITS
from inkwell.index.search.query import Query

_WINDOW = 40  # terms
_PRECISION = 1 << 20  # weights are added as whole numbers, so that no sum depends on the order of rows


@dataclass(frozen=True, slots=True)
class Proximity:
    present: Mask  # by term and entry
    window: Scores  # the most of the query that one stretch of the entry holds
    phrase: Scores  # the query's neighbouring terms that are neighbours in the entry too


def bm25(corpus: Corpus, query: Query) -> Scores:
    scores = np.zeros(corpus.size)
    for term in query.terms:
        main, *relatives = term.forms
        if not relatives:
            scores[main.postings.slots] += main.worth * main.postings.strength
            continue
        best = np.zeros(corpus.size)
        for form in term.forms:
            slots = form.postings.slots
            best[slots] = np.maximum(best[slots], form.worth * form.postings.strength)
        scores += best
    return scores


def exact(corpus: Corpus, query: Query) -> Scores:
    """The query's terms among each entry's tags, hubs and, for less, title."""
    scores = np.zeros(corpus.size)
    for term in query.terms:
        main = term.forms[0]
        scores[main.postings.slots] += main.worth * main.postings.prominence
    return scores


def proximity(rows: Ints, query: Query) -> Proximity:
    """A closer look at a few entries: where in them the query's terms stand."""
    if not query.terms:
        return Proximity(np.zeros((0, len(rows)), bool), np.zeros(len(rows)), np.zeros(len(rows)))
    worth = np.array([round(term.forms[0].worth * _PRECISION) for term in query.terms])
    counts, places = _occurrences(rows, query)
    terms, entries = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(rows))
    order = np.argsort(places, kind="stable")
    in_order = places[order]

    # An occurrence counts for each window that starts shortly before it, but after its term's last one.
    previous = np.where(np.diff(terms, prepend=-1) == 0, np.roll(places, 1), -1)
    earliest = np.maximum(places - _WINDOW, np.where(previous < places, previous, -1))
    size = len(places) + 1
    opened = np.bincount(in_order.searchsorted(earliest, "right"), worth[terms], size)
    closed = np.bincount(in_order.searchsorted(places, "right"), worth[terms], size)
    window = np.zeros(len(rows))
    np.maximum.at(window, entries[order], np.cumsum(opened - closed)[:-1])

    pair_worth = np.zeros((len(worth), len(worth)))
    for left, right in query.pairs:
        pair_worth[left, right] = min(worth[left], worth[right])
    adjacent = np.flatnonzero(np.diff(in_order) == 1)
    lefts, rights = order[adjacent], order[adjacent + 1]
    seen = np.unique(entries[lefts] * pair_worth.size + terms[lefts] * len(worth) + terms[rights])
    phrase = np.bincount(seen // pair_worth.size, pair_worth.ravel()[seen % pair_worth.size], len(rows))
    return Proximity(counts > 0, window / _PRECISION, phrase / _PRECISION)


def _occurrences(rows: Ints, query: Query) -> tuple[Ints, Ints]:
    """How often each term is in each row, and all those places, by term and then by row."""
    lists = [term.forms[0].postings.places for term in query.terms]
    edges = np.array([rows, rows + 1]) << OFFSET_BITS
    starts, ends = np.array([places.searchsorted(edges) for places in lists]).swapaxes(0, 1)
    counts = ends - starts
    starts = starts + np.cumsum([0, *map(len, lists[:-1])])[:, None]
    flat = counts.ravel()
    picks = np.repeat(starts.ravel() - (np.cumsum(flat) - flat), flat) + np.arange(flat.sum())
    return counts, np.concatenate(lists)[picks]
