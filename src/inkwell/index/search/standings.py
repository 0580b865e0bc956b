"""The order of the hits of one or several memories, with each chain of versions once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from inkwell.index.numbers import Ints, Scores
from inkwell.index.search.ranking import Retrieved, Scored, Signals

_HEARSAY = 0.9  # of two equal matches, the entry that says it now goes first
_NO_PASSAGES = np.zeros(0)


class Standing(NamedTuple):
    memory: int
    slot: int
    matched: int  # the slot of the version that earned the place
    score: float
    id_order: int
    merit: float = 0.0
    fit: Scores = _NO_PASSAGES
    named: bool = False


def in_pool(
    memory: int, signals: Signals, scored: Scored, leads: dict[int, int], named: Ints
) -> list[Standing]:
    slots, scores, merits = scored.pool.slots.tolist(), scored.scores.tolist(), scored.merits.tolist()
    places = {slot: at for at, slot in enumerate(slots)}
    bounds = [*scored.pool.firsts.tolist(), len(scored.fit)]
    id_order, first, old = signals.corpus.id_order[slots].tolist(), named.tolist(), set(leads.values())
    standings = []
    for at, slot in enumerate(slots):
        if slot not in old:
            earner, worth = at, 1.0
            if slot in leads and slot not in first and _HEARSAY * scores[places[leads[slot]]] > scores[at]:
                earner, worth = places[leads[slot]], _HEARSAY
            score, merit = worth * scores[earner], worth * merits[earner]
            fit = scored.fit[bounds[at] : bounds[at + 1]]
            standings.append(
                Standing(memory, slot, slots[earner], score, id_order[at], merit, fit, slot in first)
            )
    return standings


def past_pool(
    memory: int, signals: Signals, retrieved: Retrieved, seen: list[int], count: int
) -> list[Standing]:
    """Entries that got no closer look, by their prospects."""
    others = signals.allowed.copy()
    others[seen] = False
    return [
        Standing(memory, slot, slot, float(retrieved.prospects[slot]), int(signals.corpus.id_order[slot]))
        for slot in signals.corpus.best(retrieved.prospects, others, count).tolist()
    ]


def ordered(standings: Iterable[Standing]) -> list[Standing]:
    """What the query names outright comes first."""
    standings = list(standings)
    on_top = max([1, *(one.score + 0.1 for one in standings)])
    raised = (one._replace(score=on_top) if one.named else one for one in standings)
    return sorted(raised, key=lambda one: (-one.score, one.id_order, one.memory))
