"""Pairs of entries on the same subject that nobody has judged."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar
from weakref import WeakKeyDictionary

from inkwell.domain.entry import Entry
from inkwell.domain.links import CONTRADICTS, Link
from inkwell.index.activity import Progress
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.index import Index
from inkwell.index.scope import CURRENT, Scope
from inkwell.index.search.large.likeness import LargeSubjects
from inkwell.index.search.subjects import Subjects
from inkwell.memory.reading import Reading

MOST_SHOWN = 3
_LATEST_LOOKED_AT = 500
_HUGE, _LATEST_OF_A_HUGE_ONE = 100_000, 100  # entries; each look costs more there
_AT_A_TIME = 25
_ALWAYS_AFRESH_UP_TO = 10_000  # entries
_KEPT_SECONDS = 900
_DATED = Scope(until=datetime.max.replace(tzinfo=UTC))  # an entry without a date is never the newer one
_JUDGING = {CONTRADICTS, "supports"}  # a link with one of these says how the two stand

T = TypeVar("T")
Pair = tuple[Summary, Summary]  # the older, and the newer


def age(entry: Summary) -> tuple[int, int]:
    return entry.valid_from, entry.known_from


def overtaking(reading: Reading, entries: Iterable[Summary], scope: Scope) -> dict[str, list[Summary]]:
    """For those of the entries that have any: later ones in `scope` on their subject, the likeliest first."""
    later = defaultdict(list)
    for older, newer in _unjudged(reading.catalog, _later(reading, entries, scope)):
        later[older.id].append(newer)
    return {id_: others[:MOST_SHOWN] for id_, others in later.items()}


@dataclass(slots=True)
class _Looked:
    """What has been found near the latest entries. A larger memory adds to it, and seldom starts over."""

    basis: object = None  # it starts over when this changes
    since: float = field(default_factory=time.monotonic)
    rows: set[int] = field(default_factory=set)
    later: dict[str, list[str]] = field(default_factory=dict)  # by id, which outlasts a verdict
    turn: threading.Lock = field(default_factory=threading.Lock)


_looked: WeakKeyDictionary[Index, _Looked] = WeakKeyDictionary()


def unjudged_pairs(reading: Reading, progress: Progress) -> list[Pair]:
    """Those near the entries that were written last. To compare all with all would take too long."""
    catalog, looked = reading.catalog, _Looked()
    if (size := catalog.size().entries) > _ALWAYS_AFRESH_UP_TO:
        readiness = reading.index.search.readiness(catalog.db, size)
        looked.basis = reading.schema.hub_types, bool(reading.gap), readiness
        kept = _looked.setdefault(reading.index, looked)
        if kept.basis == looked.basis and looked.since - kept.since < _KEPT_SECONDS:
            looked = kept
        _looked[reading.index] = looked
    count = _LATEST_OF_A_HUGE_ONE if size > _HUGE else _LATEST_LOOKED_AT
    latest = catalog.newest(_DATED, "changed", None, count)
    with looked.turn:
        if new := [entry for entry in latest if entry.row not in looked.rows]:
            _look_around(reading, new, looked, progress)
        ids = [(older, newer) for older, later in looked.later.items() for newer in later]
    found = catalog.summaries((id_ for pair in ids for id_ in pair), CURRENT)
    pairs = [(found[older], found[newer]) for older, newer in ids if older in found and newer in found]
    return latest_first(_unjudged(catalog, pairs))


def _look_around(reading: Reading, new: list[Summary], looked: _Looked, progress: Progress) -> None:
    catalog, subjects = reading.catalog, _subjects(reading)
    rows, changed = {entry.row for entry in new}, {entry.id for entry in new}
    if catalog.size().entries > len(rows):
        rows = rows.union(
            *map(subjects.around, _batches(reading, list(rows), "Finding neighbours", progress))
        )
    entries = sorted(catalog.summaries_of_rows(rows).values(), key=lambda entry: entry.part_of)
    again = {entry.id for entry in entries}
    later = {
        older: [id_ for id_ in others if id_ not in changed]
        for older, others in looked.later.items()
        if older not in again
    }
    for batch in _batches(reading, entries, "Looking for pairs", progress):
        for one, newer in _later(reading, batch, CURRENT):
            later.setdefault(one.id, []).append(newer.id)
    looked.later = later
    looked.rows.update(entry.row for entry in new)


def _batches(reading: Reading, items: list[T], stage: str, progress: Progress) -> Iterator[list[T]]:
    for start in reading.index.pace.bulk(range(0, len(items), _AT_A_TIME)):
        progress(stage, start, len(items))
        yield items[start : start + _AT_A_TIME]
    progress(stage, len(items), len(items))


def _subjects(reading: Reading) -> Subjects | LargeSubjects:
    return reading.index.search.subjects(reading.catalog.db, reading.schema.hub_types)


def _later(reading: Reading, entries: Iterable[Summary], scope: Scope) -> list[Pair]:
    catalog, by_row = reading.catalog, {entry.row: entry for entry in entries if entry.holds}
    if not by_row or not (later := _subjects(reading).later(by_row)):
        return []
    found = catalog.summaries_of_rows({row for rows in later.values() for row in rows}, scope)
    return [
        (by_row[row], found[other]) for row, others in later.items() for other in others if other in found
    ]


def _unjudged(catalog: Catalog, pairs: list[Pair]) -> list[Pair]:
    if not pairs:
        return []
    both_hold = catalog.both_hold(older.id for older, _ in pairs)
    return [
        (older, newer)
        for older, newer in pairs
        if newer.holds
        and age(older) < age(newer)
        and {older.id, newer.id} not in both_hold
        and may_meet(catalog, older, newer)
        and older.id not in judged_by(catalog, catalog.links_from(newer.row))
        and newer.id not in judged_by(catalog, catalog.links_from(older.row))
    ]


def latest_first(pairs: Iterable[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: (age(pair[1]), pair[1].id, age(pair[0]), pair[0].id), reverse=True)


def judged_by(catalog: Catalog, links: Iterable[Link]) -> set[str]:
    return {catalog.head(link.target) for link in links if {link.edge, link.type.lower()} & _JUDGING}


def may_meet(catalog: Catalog, one: Entry | Summary, other: Summary) -> bool:
    """What holds in one project says nothing of another."""
    if not one.part_of or not other.part_of or one.part_of == other.part_of:
        return True
    return not set(map(catalog.head, one.part_of)).isdisjoint(map(catalog.head, other.part_of))
