"""The few entries of a large memory that a search has to look at."""

from dataclasses import replace
from functools import cache

import numpy as np

from inkwell.index.numbers import Ints, Mask, Scores, distinct
from inkwell.index.scope import Selection
from inkwell.index.search import dates
from inkwell.index.search.corpus import COLUMNS
from inkwell.index.search.keywords import bm25
from inkwell.index.search.large.snapshot import Large
from inkwell.index.search.large.words import first_among
from inkwell.index.search.meaning import Asked
from inkwell.index.search.query import Plan, Query
from inkwell.index.search.ranking import BY_BOTH, BY_WORDS, Weights, promise
from inkwell.index.search.reach import OLD_LOOKED_AT, PROMISING, Reach
from inkwell.index.search.snapshot import Snapshot

_CANDIDATES = 400  # by words, and again by meaning
_COMPARED, _COMPARED_BESIDES = 60_000, 10_000  # passages
_MARGIN = 1.25  # the coarse scores are rounded


def shortlist(
    large: Large,
    reach: Reach,
    plan: Plan,
    periods: list[dates.Period],
    asked: Asked,
    weights: Weights,
    limit: int,
) -> tuple[Snapshot, Reach]:
    packed, pack, tail = large.packed, large.pack, large.tail
    in_pack = packed.current if reach.selection.packed is None else reach.selection.packed
    allowed = np.concatenate([in_pack, reach.mask(tail.corpus)])
    has_old = reach.successors and packed.current_count < packed.alive_count
    old = packed.alive & ~packed.current if has_old else None
    timely = dates.nearness(periods, large.words.days) > 0 if periods else None

    slots = _candidates(large, plan, asked, in_pack, old, timely)
    query = plan.query(tail)
    words = np.concatenate([large.bm25(plan, slots), bm25(tail.corpus, query)])
    meaning = np.zeros(len(words))
    if large.embedder and (probe := asked.of(large.embedder)):
        vector, trust = probe
        meaning[: len(slots)] = large.vectors.best(vector, slots) if large.vectors else 0
        meaning[len(slots) :] = large.in_tail_by_meaning(vector)
        meaning *= trust / large.embedder.calibration.related
    columns = np.concatenate([large.words.columns[slots].T, tail.corpus.columns], axis=1)
    rows, id_order, is_current, days = (
        columns[COLUMNS.index(name)] for name in ("row", "id_order", "current", "day")
    )
    near_in_time = dates.nearness(periods, days)
    prospects = promise(words, meaning, near_in_time, weights)
    slots = np.concatenate([slots, pack.size + np.arange(tail.size)])
    is_allowed = allowed[slots]

    def best(scores: Scores, among: Mask, count: int) -> Ints:
        places = np.flatnonzero(among)
        return places[np.lexsort((id_order[places], -scores[places]))[: int(_MARGIN * count)]]

    chosen = [best(prospects, is_allowed, max(BY_BOTH, limit)), best(words, is_allowed, BY_WORDS)]
    chosen.append(best(near_in_time, is_allowed & (near_in_time > 0), 1))  # a witness of the date
    witnesses = _witnesses(large, query, allowed)
    named = list(reach.first)
    if reach.successors:
        least = PROMISING / _MARGIN * prospects.max(where=is_allowed, initial=0)
        chosen.append(leads := best(prospects, (is_current == 0) & (prospects >= least), OLD_LOOKED_AT))
        named += reach.successors(rows[leads].tolist()).values() if len(leads) else ()

    snapshot = large.narrowed(
        slots[np.concatenate(chosen)], large.slots(np.array(named, np.int64)), *witnesses
    )
    kept = snapshot.corpus.rows
    return snapshot, replace(reach, selection=Selection(kept[allowed[large.slots(kept)]]))


def _witnesses(large: Large, query: Query, allowed: Mask) -> list[Ints]:
    """For each of the query's words, an entry that has it, an allowed one if possible. It may be no answer."""
    found = []
    for form in (form for term in query.terms for form in term.forms):
        postings, in_tail = large.postings(form.postings.term), large.pack.size + form.postings.slots
        holders = np.concatenate([first_among(postings, allowed), in_tail[allowed[in_tail]]])
        if not len(holders):
            holders = np.concatenate([first_among(postings, large.packed.alive), in_tail])
        found.append(holders[:1])
    return found


def _candidates(
    large: Large, plan: Plan, asked: Asked, allowed: Mask, old: Mask | None, timely: Mask | None
) -> Ints:
    """The pack's entries that stand out in any one way."""
    groups = [(allowed, _COMPARED, False)]
    groups += [] if old is None else [(old, _COMPARED_BESIDES, False)]
    groups += [] if timely is None else [(allowed & timely, _COMPARED_BESIDES, True)]
    found, sifted, rough = [np.zeros(0, np.int64)], [], cache(lambda: large.rough_scores(plan))
    for among, compared, is_timely in groups:
        if np.count_nonzero(among) <= 2 * _CANDIDATES:
            found.append(np.flatnonzero(among))
            continue
        sifted.append((among, compared))
        found.append(rough().highest(among, _CANDIDATES, by_any_word=is_timely))
        found += [among.argmax(0, keepdims=True)] if is_timely else []
    if large.vectors and (probe := asked.of(large.embedder)):
        found += [large.vectors.nearest(probe[0], among, _CANDIDATES, most) for among, most in sifted]
    return distinct(found)
