"""One search of one or several memories: retrieve, score, present.

Of a large memory they see only a shortlist. The stages run no SQL; what each needs is read here, before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from inkwell.index.models.aside import Aside
from inkwell.index.numbers import Mask, Scores
from inkwell.index.search import dates, standings, tables
from inkwell.index.search.analysis import terms
from inkwell.index.search.doubt import is_convincing, lacking_terms, unmatched
from inkwell.index.search.keywords import bm25
from inkwell.index.search.large.shortlist import shortlist
from inkwell.index.search.large.snapshot import Large
from inkwell.index.search.meaning import Asked, Meaning
from inkwell.index.search.pool import Pool
from inkwell.index.search.presenting import LEADING, Found, present
from inkwell.index.search.query import Plan, Query, parse
from inkwell.index.search.ranking import Retrieved, Signals, Weights, retrieve, score, weights_for
from inkwell.index.search.reach import Reach
from inkwell.index.search.records import Ranking
from inkwell.index.search.snapshot import Snapshot
from inkwell.index.search.standings import Standing


@dataclass(frozen=True, slots=True)
class _Part:
    """One memory, and what the query's words say of it. This is worked out while the model runs."""

    snapshot: Snapshot
    reach: Reach
    query: Query
    allowed: Mask
    words: Scores
    timely: Scores
    lacking: set[str]

    @classmethod
    def of(cls, snapshot: Snapshot, reach: Reach, plan: Plan, periods: list[dates.Period]) -> "_Part":
        corpus, query = snapshot.corpus, plan.query(snapshot)
        allowed, timely = reach.mask(corpus), dates.nearness(periods, corpus.days)
        # A schema's labels are in the entries, and a date in their valid_at, though neither is among their terms.
        dated = [period.written for period in periods if timely[allowed].any()]
        lacking = lacking_terms(query, allowed, set(terms(" ".join([*tables.labels(snapshot.db), *dated]))))
        return cls(snapshot, reach, query, allowed, bm25(corpus, query), timely, lacking)

    def signals(self, meaning: Meaning) -> Signals:
        if lent := self.reach.in_hubs_titled:
            named = np.zeros(self.snapshot.corpus.size)
            for term in self.query.terms:
                if rows := lent(term.stem):
                    named[self.snapshot.corpus.slots(np.array(rows))] += term.share
            meaning = meaning.allowing_for(named) if named.any() else meaning
        return Signals(self.snapshot.corpus, self.allowed, self.words, meaning, self.timely)


def search(
    memories: Sequence[tuple[Snapshot | Large, Reach]],
    aside: Aside,
    text: str,
    limit: int,
    weights: Weights | None,
) -> Ranking:
    wholes = [memory.lending(reach.in_hubs_titled) for memory, reach in memories]
    models = dict.fromkeys(whole.embedder for whole in wholes if whole.embedder)
    asked, weights = Asked(models, text, aside), weights or weights_for(next(iter(models), None))
    plan, periods, parts = parse(wholes, text), dates.periods_in(text), []
    for whole, (_, reach) in zip(wholes, memories, strict=True):
        if isinstance(whole, Large):
            parts.append(
                _Part.of(*shortlist(whole, reach, plan, periods, asked, weights, limit), plan, periods)
            )
        else:
            parts.append(_Part.of(whole, reach, plan, periods))
    queries = [part.query for part in parts]
    signals = list(map(_Part.signals, parts, Meaning.of([part.snapshot for part in parts], asked)))

    retrieved = retrieve(signals, weights)
    each = range(len(parts))
    ranked = standings.ordered(
        one for at in each for one in _look(at, parts[at], signals[at], retrieved[at], weights)
    )
    lacking = set.intersection(*(part.lacking for part in parts))
    if not ranked:
        return Ranking([], False, unmatched(text, lacking))

    best, merits = ranked[0], [one.merit for one in ranked]
    confident = best.named or is_convincing(
        best.matched, merits, queries[best.memory], signals[best.memory].meaning, weights
    )
    count = max(limit, LEADING)
    if (room := count - len(ranked)) > 0:
        seen = [[one.slot for one in ranked if one.memory == at] for at in each]
        ranked += standings.ordered(
            one for at in each for one in standings.past_pool(at, signals[at], retrieved[at], seen[at], room)
        )
    hits = present(_found(parts, ranked[:count]), queries, limit, confident=confident)
    for led in (one for one in ranked[: len(hits)] if one.matched != one.slot):
        old_version = np.arange(len(parts[led.memory].allowed)) == led.matched
        lacking &= lacking_terms(queries[led.memory], old_version, ())
    return Ranking(hits, confident, unmatched(text, lacking))


def _look(at: int, part: _Part, signals: Signals, retrieved: Retrieved, weights: Weights) -> list[Standing]:
    """The closer look at one memory's share of the pool."""
    snapshot, corpus = part.snapshot, part.snapshot.corpus
    named = corpus.slots(np.array(part.reach.first, np.int64))
    leads = part.reach.leads(corpus, retrieved.prospects, part.allowed)
    slots = np.union1d(retrieved.pool, np.array([*named, *leads, *leads.values()], np.int64))
    if not len(slots):
        return []
    pool = Pool.of(slots, snapshot.passage_ends(slots))
    texts = snapshot.texts(slots) if weights.synonyms else []
    wordings = [f"{text.heading} {text.asked_as} {text.content}" for text in texts]
    scored = score(corpus, part.query, signals.meaning, pool, part.timely, wordings, weights)
    return standings.in_pool(at, signals, scored, leads, named)


def _found(parts: list[_Part], ranked: list[Standing]) -> list[Found]:
    texts = {}
    for at in {one.memory for one in ranked}:
        slots = list({slot for one in ranked if one.memory == at for slot in (one.slot, one.matched)})
        texts[at] = dict(zip(slots, parts[at].snapshot.texts(np.array(slots)), strict=True))
    # Past the pool, a prospect must not look better than the score before it.
    scores = accumulate((one.score for one in ranked), min)
    return [
        Found(
            texts[one.memory][one.slot],
            score,
            one.fit,
            one.memory,
            texts[one.memory][one.matched].title if one.matched != one.slot else "",
        )
        for one, score in zip(ranked, scores, strict=True)
    ]
