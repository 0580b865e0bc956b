"""The few entries of a large memory that may be like a draft, or on an entry's subject."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from inkwell.domain.versions import ALWAYS
from inkwell.index.models.vectors import Vectors
from inkwell.index.numbers import Ints, Mask, highest, spans
from inkwell.index.packs.lists import Lists
from inkwell.index.packs.shelf import Pack
from inkwell.index.search import tables
from inkwell.index.search.circles import CENTRE_SAMPLE, NEAREST, hub_bits, in_circle, shares_a_hub
from inkwell.index.search.keywords import bm25
from inkwell.index.search.large.snapshot import Large
from inkwell.index.search.likeness import Wording
from inkwell.index.search.neighbours import rows_of_same_text, telling_terms
from inkwell.index.search.query import plan_exactly
from inkwell.index.search.records import Document
from inkwell.index.search.snapshot import Snapshot
from inkwell.index.search.subjects import FindingsCache, Subjects, sought_terms
from inkwell.index.search.topics import Topic, stored_topics

_CANDIDATES = 3 * NEAREST
# An entry's like is in one of the nearest clusters, which the answer to a question need not be.
_COMPARED = 6000
_SMALL_CIRCLE = 200
_MOST_OF_TAIL = 4000


def around_draft(large: Large, draft: Document, vector: Callable[[], Vectors] | None) -> Snapshot:
    """What `neighbours` needs. The model is at work on the vector, so that is asked for last."""
    tail, current = large.tail, large.packed.current
    terms = telling_terms(Wording(draft.title, draft.content, tables.labels(tail.db)), large)
    found = [
        _by_words(large, terms, current, tail.corpus.current),
        large.slots(rows_of_same_text(tail.db, draft)),
    ]
    if vector:
        near = large.in_tail_by_meaning(vector()) * tail.corpus.current
        found.append(large.pack.size + highest(near, _CANDIDATES))
        found += [large.vectors.nearest(vector(), current, _CANDIDATES, _COMPARED)] if large.vectors else []
    return large.narrowed(*found)


def _by_words(large: Large, terms: list[str], in_pack: Mask, in_tail: Mask) -> Ints:
    plan, tail = plan_exactly(large, terms), large.tail
    best_of_tail = tail.corpus.best(bm25(tail.corpus, plan.query(tail)), in_tail, 2 * NEAREST)
    return np.concatenate([large.best_by_words(plan, in_pack, 2 * NEAREST), large.pack.size + best_of_tail])


class _Circles:
    """Of a pack's entries that are no hubs, whether or not they are still there."""

    def __init__(self, pack: Pack) -> None:
        self._file, self._types = pack.file, Lists(pack.file, "type")
        self._hubs, self._ends, self._members = (pack.file[name] for name in ("hubs", "hubs.ends", "by hubs"))
        self._known: dict[frozenset[str], tuple[Mask, Ints, bool]] = {}

    def compared(self, hub_types: frozenset[str]) -> tuple[Mask, Ints, bool]:
        """Which they are, those of them in no hub, and whether any is dated."""
        if not (known := self._known.get(hub_types)):
            mask = self._file["current"].copy()
            for name in hub_types:
                mask[self._types.get(name.lower())] = False
            loose = self.of_exactly(0)
            any_dated = bool((mask & (self._file["valid_from"] > ALWAYS)).any())
            known = mask, loose[mask[loose]], any_dated
            self._known = {hub_types: known}
        return known

    def of_exactly(self, hubs: int) -> Ints:
        first, last = self._hubs.searchsorted(hubs), self._hubs.searchsorted(hubs, "right")
        return self._members[self._ends[first] : self._ends[last]]

    def sharing(self, hubs: int) -> Ints:
        (groups,) = shares_a_hub(self._hubs, hubs).nonzero()
        return self._members[spans(self._ends[groups], self._ends[groups + 1] - self._ends[groups])]


class LargeSubjects:
    """As `Subjects`, to which it hands the entries that matter for each question."""

    def __init__(self, large: Large, hub_types: Collection[str], cache: FindingsCache) -> None:
        self._large, self._hub_types = large, frozenset(hub_types)
        self._circles = large.pack.part(_Circles)
        self._in_tail = cache.of(large.tail, self._hub_types)
        comparable, self._loose, any_dated = self._circles.compared(self._hub_types)
        self._compared = comparable & large.packed.alive
        self._any_dated = any_dated or self._in_tail.any_dated

    def of_draft(
        self, draft: Document, hub_titles: Sequence[str], vector: Vectors | None, but: Sequence[int]
    ) -> list[int]:
        hubs = hub_bits(hub_titles)
        found = [] if vector is None else self._by_meaning(hubs, [vector])
        if vector is None or self._large.unembedded:
            topic = Topic.of_draft(draft, tables.labels(self._large.tail.db))
            found.append(self._by_words(hubs, topic))
        return self._among(found).of_draft(draft, hub_titles, vector, but)

    def later(self, rows: Collection[int]) -> dict[int, Sequence[int]]:
        return (
            self._in_tail.later_of(rows, lambda some: self._near(some).later(some)) if self._any_dated else {}
        )

    def around(self, rows: Iterable[int]) -> set[int]:
        rows = list(rows)
        return self._near(rows).around(rows)

    def _near(self, rows: list[int]) -> Subjects:
        found = [self._large.slots(np.array(rows, np.int64))]
        own = self._large.narrowed(*found, openings_only=True)
        corpus, view = own.corpus, own.vectors
        embedded = view.texts >= 0 if view else np.zeros(corpus.size, bool)
        for hubs in set(corpus.hubs[embedded].tolist()) if view else ():
            assert view
            found += self._by_meaning(hubs, view.openings(np.flatnonzero(embedded & (corpus.hubs == hubs))))
        topics = stored_topics(own.db, corpus.rows[~embedded].tolist()) if not embedded.all() else []
        found += map(self._by_words, corpus.hubs[~embedded].tolist(), topics)
        return self._among(found)

    def _among(self, slots: list[Ints]) -> Subjects:
        near = self._large.narrowed(np.zeros(0, np.int64), *slots, openings_only=True)
        return Subjects(near, self._hub_types, FindingsCache())

    def _by_meaning(self, hubs: int, probes: Iterable[Vectors]) -> list[Ints]:
        large, compared = self._large, self._compared
        in_tail = np.flatnonzero(self._circle_in_tail(hubs))[-_MOST_OF_TAIL:] if large.tail.size else None
        found = [] if in_tail is None else [large.pack.size + in_tail]
        if not large.vectors:
            return found
        sharing = self._circles.sharing(hubs) if hubs else None
        if sharing is not None and len(sharing) + len(self._loose) <= _SMALL_CIRCLE:
            circle = np.concatenate([sharing, self._loose])
            return [*found, circle[compared[circle]]]
        # These give the project's centre.
        own = (self._circles.of_exactly(hubs) if hubs else self._loose)[: 16 * CENTRE_SAMPLE]
        found.append(own[compared[own] & large.vectors.embedded[own]][:CENTRE_SAMPLE])
        among = self._circle(hubs)
        return found + [large.vectors.nearest(probe, among, _CANDIDATES, _COMPARED) for probe in probes]

    def _by_words(self, hubs: int, topic: Topic) -> Ints:
        return _by_words(self._large, sought_terms(topic), self._circle(hubs), self._circle_in_tail(hubs))

    def _circle(self, hubs: int) -> Mask:
        if not hubs:
            return self._compared
        circle = np.zeros(len(self._compared), bool)
        circle[self._circles.sharing(hubs)] = circle[self._loose] = True
        return circle & self._compared

    def _circle_in_tail(self, hubs: int) -> Mask:
        circle: Mask = self._in_tail.compared & in_circle(self._large.tail.corpus.hubs, np.array([hubs]))[0]
        return circle
