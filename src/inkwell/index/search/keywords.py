"""Keyword scores. Each is a share of the query's weight, so it means the same in any query and memory."""

from dataclasses import dataclass

import numpy as np

from inkwell.index.numbers import Ints, Mask, Scores, spans
from inkwell.index.search.corpus import Corpus
from inkwell.index.search.pool import Pool
from inkwell.index.search.postings import OFFSET_BITS, OFFSET_MASK, TITLE_COUNTS, saturated
from inkwell.index.search.query import Query, Term

_WINDOW = 40  # terms
_PRECISION = 1 << 20  # weights are added as whole numbers, so that no sum depends on the order of rows
_HEAD_COUNTS = 1.25  # a tag or a question was chosen, where the text may only mention the word
_ALSO_IN_TITLE = 0.3  # such a word chose the entry, and says little of which passage answers
_AT_ONCE = 100_000  # terms times places; a long query among long entries would take gigabytes


@dataclass(frozen=True, slots=True)
class InPassages:
    with_head: Scores  # BM25 of each passage together with its entry's title, tags and questions
    alone: Scores
    lengths: Ints


@dataclass(frozen=True, slots=True)
class Proximity:
    present: Mask  # by term and entry
    window: Scores  # the most of the query that the entry's head and one stretch of its text hold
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


def in_passages(corpus: Corpus, pool: Pool, query: Query) -> InPassages:
    slots, owners = pool.slots, pool.owners
    head_end = corpus.head_end[slots]
    starts = np.where(pool.numbers, np.roll(pool.ends, 1), head_end[owners])
    lengths = pool.ends - starts
    relative = (lengths + head_end[owners]) / corpus.lengths.passage
    origin = corpus.rows[slots] << OFFSET_BITS
    edges = [
        origin,
        origin + corpus.title_end[slots],
        origin + head_end,
        origin[owners] + starts,
        origin[owners] + pool.ends,
    ]
    wanted, splits = np.concatenate(edges), np.cumsum(list(map(len, edges[:-1])))
    with_head, alone = np.zeros(len(owners)), np.zeros(len(owners))
    step = max(1, _AT_ONCE // len(wanted))
    for first in range(0, len(query.terms), step):
        terms = query.terms[first : first + step]
        passed = [form.postings.places.searchsorted(wanted) for term in terms for form in term.forms]
        at_origin, past_title, past_head, before, after = np.split(
            np.array(passed, np.float64), splits, axis=1
        )
        in_title = (past_title - at_origin)[:, owners]
        in_head = _HEAD_COUNTS * (past_head - past_title)[:, owners] + TITLE_COUNTS * in_title
        with_head += _total(terms, saturated(after - before + in_head, relative))
        alone += _total(terms, saturated(after - before, relative) * np.where(in_title, _ALSO_IN_TITLE, 1))
    return InPassages(with_head, alone, lengths)


def _total(terms: list[Term], by_form: Scores) -> Scores:
    """Each term counts in its best form."""
    worth = np.array([form.worth for term in terms for form in term.forms])[:, None]
    first_forms = np.cumsum([0, *(len(term.forms) for term in terms[:-1])])
    return np.asarray(np.maximum.reduceat(worth * by_form, first_forms).sum(axis=0))


def proximity(corpus: Corpus, slots: Ints, query: Query) -> Proximity:
    """Where in a few entries the query's terms stand."""
    rows = corpus.rows[slots]
    if not query.terms:
        return Proximity(np.zeros((0, len(rows)), bool), np.zeros(len(rows)), np.zeros(len(rows)))
    worth = np.array([round(term.forms[0].worth * _PRECISION) for term in query.terms])
    counts, places = _occurrences(rows, query)
    terms, entries = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(rows))
    order = np.argsort(places, kind="stable")
    in_order = places[order]

    in_head = np.zeros(counts.shape, bool)
    early = places & OFFSET_MASK < corpus.head_end[slots][entries]
    in_head[terms[early], entries[early]] = True
    added = worth[terms] * ~in_head[terms, entries]

    # An occurrence counts for each window that starts shortly before it, but after its term's last one.
    previous = np.where(np.diff(terms, prepend=-1) == 0, np.roll(places, 1), -1)
    earliest = np.maximum(places - _WINDOW, np.where(previous < places, previous, -1))
    size = len(places) + 1
    opened = np.bincount(in_order.searchsorted(earliest, "right"), added, size)
    closed = np.bincount(in_order.searchsorted(places, "right"), added, size)
    window = np.zeros(len(rows))
    np.maximum.at(window, entries[order], np.cumsum(opened - closed)[:-1])

    pair_worth = np.zeros((len(worth), len(worth)))
    for left, right in query.pairs:
        pair_worth[left, right] = min(worth[left], worth[right])
    adjacent = np.flatnonzero(np.diff(in_order) == 1)
    lefts, rights = order[adjacent], order[adjacent + 1]
    seen = np.unique(entries[lefts] * pair_worth.size + terms[lefts] * len(worth) + terms[rights])
    phrase = np.bincount(seen // pair_worth.size, pair_worth.ravel()[seen % pair_worth.size], len(rows))
    return Proximity(counts > 0, (window + worth @ in_head) / _PRECISION, phrase / _PRECISION)


def _occurrences(rows: Ints, query: Query) -> tuple[Ints, Ints]:
    """How often each term is in each row, and all those places, by term and then by row."""
    lists = [term.forms[0].postings.places for term in query.terms]
    edges = np.array([rows, rows + 1]) << OFFSET_BITS
    starts, ends = np.array([places.searchsorted(edges) for places in lists]).swapaxes(0, 1)
    counts = ends - starts
    starts = starts + np.cumsum([0, *map(len, lists[:-1])])[:, None]
    return counts, np.concatenate(lists)[spans(starts.ravel(), counts.ravel())]
