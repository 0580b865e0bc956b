"""Which entries are on the same subject.

No cosine says that by itself: one memory's entries are all alike, and another's all differ. So an entry counts
when it stands out from the next nearest, in meaning and in words. docs/benchmarks.md has the figures.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from inkwell.domain.versions import ALWAYS
from inkwell.index.models.vectors import Vectors
from inkwell.index.numbers import Mask
from inkwell.index.search import tables
from inkwell.index.search.circles import (
    NEAREST,
    Nearest,
    hub_bits,
    in_circle,
    nearest_to_draft,
    nearest_to_entries,
)
from inkwell.index.search.keywords import bm25
from inkwell.index.search.query import exactly
from inkwell.index.search.records import Document
from inkwell.index.search.snapshot import Snapshot
from inkwell.index.search.sources import short_hash
from inkwell.index.search.topics import Topic, stored_topics

_STANDING_OUT = 2  # of the nearest; the others are the background
_MEANING_BACKGROUND = 0.9  # under 1, so that a memory whose entries are all far apart has few pairs
_WORDS = 0.5
_SAME_TYPE = 0.04
_STANDS_OUT = 0.272
_FOR_READERS = 0.8  # of that: a hint costs its reader less than a question costs a writer
_WORTH_READING = 0.1  # by meaning; below it, words seldom make up the rest
_WORDS_ALONE = 1.7  # without vectors
_TERMS_SOUGHT = 12
_MOST_KEPT = 20_000


class _Candidates(NamedTuple):
    slots: list[int]
    leads: list[float]  # over the background, by meaning
    words: float  # their weight


@dataclass(frozen=True, slots=True)
class _Findings:
    hub_types: frozenset[str]
    compared: Mask
    any_dated: bool
    centres: dict[int, Vectors] = field(default_factory=dict)
    later: dict[int, Sequence[int]] = field(default_factory=dict)  # by row

    def later_of(
        self, rows: Collection[int], find: Callable[[list[int]], Mapping[int, Sequence[int]]]
    ) -> dict[int, Sequence[int]]:
        if unknown := [row for row in rows if row not in self.later]:
            found = find(unknown)
            self.later.update({row: found.get(row, ()) for row in unknown})
        return {row: self.later[row] for row in rows if self.later[row]}


class FindingsCache:
    """What was worked out for one state of the index, and goes with it. The same entries are hits again and again."""

    def __init__(self) -> None:
        self._by_state: WeakKeyDictionary[object, _Findings] = WeakKeyDictionary()

    def of(self, snapshot: Snapshot, hub_types: frozenset[str]) -> _Findings:
        corpus, state = snapshot.corpus, snapshot.vectors or snapshot.corpus
        found = self._by_state.get(state)
        if not found or found.hub_types != hub_types or len(found.later) > _MOST_KEPT:
            compared = corpus.current
            for name in hub_types:  # a hub speaks of all its project's subjects
                compared = compared & (corpus.types != short_hash(name.lower()))
            any_dated = bool(corpus.valid_from.max(initial=ALWAYS, where=compared) > ALWAYS)
            found = self._by_state[state] = _Findings(hub_types, compared, any_dated)
        return found


class Subjects:
    """Of one snapshot. Entries go in and come out as rows. Old versions and hubs are left out."""

    def __init__(self, snapshot: Snapshot, hub_types: Collection[str], cache: FindingsCache) -> None:
        self._snapshot, self._corpus, self._view = snapshot, snapshot.corpus, snapshot.vectors
        self._topics: dict[int, Topic] = {}
        self._known = cache.of(snapshot, frozenset(hub_types))
        self._compared = self._known.compared

    def of_draft(
        self, draft: Document, hub_titles: Sequence[str], vector: Vectors | None, but: Sequence[int]
    ) -> list[int]:
        """The likeliest first."""
        compared, hubs = self._compared.copy(), hub_bits(hub_titles)
        compared[self._corpus.slots(np.array(but, np.int64))] = False
        topic, groups = Topic.of_draft(draft, tables.labels(self._snapshot.db)), []
        if self._view and vector is not None:
            groups.append(_by_meaning(nearest_to_draft(self._view, compared, vector, hubs)))
            compared &= self._view.texts < 0
        if compared.any():
            groups.append(self._by_words(topic, hubs, compared))
        self._read(slot for group in groups for slot in group.slots)
        kind = short_hash(draft.type)
        return self._rows(
            slot for group in groups for slot in self._standing_out(topic, kind, group, _STANDS_OUT)
        )

    def later(self, rows: Collection[int]) -> dict[int, Sequence[int]]:
        """For those of the entries that have any: those on their subject, dated no earlier, the likeliest first."""
        if not self._known.any_dated or self._snapshot.awaits_a_pack:
            return {}  # by words, that many would take a second for each search
        return self._known.later_of(rows, self._find_later)

    def around(self, rows: Iterable[int]) -> set[int]:
        """The entries that `later` might give one of these for."""
        return {row for group in self._candidates(rows).values() for row in self._rows(group.slots)}

    def _find_later(self, rows: Iterable[int]) -> dict[int, list[int]]:
        corpus, dates = self._corpus, self._corpus.valid_from
        worth_reading = {}
        for slot, group in self._candidates(rows).items():
            least = max(dates.item(slot), ALWAYS + 1)
            if later := {
                other
                for other, lead in zip(group.slots, group.leads, strict=True)
                if (lead > _WORTH_READING or group.words == _WORDS_ALONE) and dates.item(other) >= least
            }:
                worth_reading[slot] = group, later
        self._read(other for slot, (group, _) in worth_reading.items() for other in (slot, *group.slots))
        found = {}
        for slot, (group, later) in worth_reading.items():
            same = self._standing_out(
                self._topics[slot], corpus.types.item(slot), group, _FOR_READERS * _STANDS_OUT
            )
            if same := [other for other in same if other in later]:
                found[corpus.rows.item(slot)] = self._rows(same)
        return found

    def _candidates(self, rows: Iterable[int]) -> dict[int, _Candidates]:
        slots, found = self._corpus.slots(np.fromiter(rows, np.int64)), {}
        slots = slots[self._compared[slots]]
        if (view := self._view) and len(embedded := slots[view.texts[slots] >= 0]):
            nearest = nearest_to_entries(view, self._compared, embedded, self._known.centres)
            found = dict(zip(embedded.tolist(), map(_by_meaning, nearest), strict=True))
        self._read(unembedded := [slot for slot in slots.tolist() if slot not in found])
        for slot in unembedded:
            others = self._compared.copy()
            others[slot] = False
            found[slot] = self._by_words(self._topics[slot], self._corpus.hubs.item(slot), others)
        return found

    def _by_words(self, topic: Topic, hubs: int, compared: Mask) -> _Candidates:
        scores = bm25(self._corpus, exactly(self._snapshot, sought_terms(topic)))
        circle = compared & in_circle(self._corpus.hubs, np.array([hubs]))[0]
        slots = self._corpus.best(scores, circle, NEAREST).tolist()
        return _Candidates(slots, [0.0] * len(slots), _WORDS_ALONE)

    def _standing_out(self, topic: Topic, kind: int, group: _Candidates, least: float) -> list[int]:
        words = _leads([topic.shared_with(self._topics[slot]) for slot in group.slots], 1)
        margins = {
            slot: meaning + group.words * shared + _SAME_TYPE * (self._corpus.types.item(slot) == kind)
            for slot, meaning, shared in zip(group.slots, group.leads, words, strict=True)
        }
        return sorted((slot for slot in margins if margins[slot] > least), key=lambda slot: -margins[slot])

    def _read(self, slots: Iterable[int]) -> None:
        if wanted := set(slots) - self._topics.keys():
            self._topics.update(
                zip(wanted, stored_topics(self._snapshot.db, self._rows(wanted)), strict=True)
            )

    def _rows(self, slots: Iterable[int]) -> list[int]:
        return [self._corpus.rows.item(slot) for slot in slots]


def sought_terms(topic: Topic) -> list[str]:
    return [*sorted(topic.leading), *sorted(topic.others)][:_TERMS_SOUGHT]


def _by_meaning(nearest: Nearest) -> _Candidates:
    return _Candidates(nearest.slots, _leads(nearest.cosines, _MEANING_BACKGROUND), _WORDS)


def _leads(likeness: list[float], share: float) -> list[float]:
    """What is left once a share of the background is taken off. Entries that a small memory lacks count as 0."""
    background = sum(sorted(likeness, reverse=True)[_STANDING_OUT:]) / (NEAREST - _STANDING_OUT)
    return [each - share * background for each in likeness]
