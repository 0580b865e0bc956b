"""Pairs of entries on the same subject that nobody has judged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeVar

from inkwell.domain.entry import Entry
from inkwell.domain.links import CONTRADICTS, Link
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.scope import CURRENT, Scope
from inkwell.index.search.large.likeness import LargeSubjects
from inkwell.index.search.subjects import Subjects
from inkwell.memory.reading import Reading

MOST_SHOWN = 3
_LATEST_LOOKED_AT = 500
_AT_A_TIME = 25
_DATED = Scope(until=datetime.max.replace(tzinfo=UTC))  # an entry without a date is never the newer one
_JUDGING = {CONTRADICTS, "supports"}  # a link with one of these says how the two stand

T = TypeVar("T")
Pair = tuple[Summary, Summary]  # the older, and the newer


def age(entry: Summary) -> tuple[int, int]:
    return entry.valid_from, entry.known_from


def overtaking(reading: Reading, entries: Iterable[Summary], scope: Scope) -> dict[str, list[Summary]]:
    """For those of the entries that have any: later ones in `scope` on their subject, the likeliest first."""
    later = defaultdict(list)
    for older, newer in _overtaken(reading, entries, scope):
        later[older.id].append(newer)
    return {id_: others[:MOST_SHOWN] for id_, others in later.items()}


def unjudged_pairs(reading: Reading) -> list[Pair]:
    """Those near the entries that were written last. To compare all with all would take too long."""
    catalog, subjects = reading.catalog, _subjects(reading)
    rows = {entry.row for entry in catalog.newest(_DATED, "changed", None, _LATEST_LOOKED_AT)}
    if catalog.size().entries > len(rows):
        rows = rows.union(*map(subjects.around, _batches(reading, list(rows))))
    entries = sorted(catalog.summaries_of_rows(rows).values(), key=lambda entry: entry.part_of)
    return latest_first(
        pair for batch in _batches(reading, entries) for pair in _overtaken(reading, batch, CURRENT)
    )


def _batches(reading: Reading, items: list[T]) -> Iterator[list[T]]:
    starts = range(0, len(items), _AT_A_TIME)
    return reading.index.pace.bulk(items[start : start + _AT_A_TIME] for start in starts)


def _subjects(reading: Reading) -> Subjects | LargeSubjects:
    return reading.index.search.subjects(reading.catalog.db, reading.schema.hub_types)


def _overtaken(reading: Reading, entries: Iterable[Summary], scope: Scope) -> list[Pair]:
    catalog, by_row = reading.catalog, {entry.row: entry for entry in entries if entry.holds}
    if not by_row or not (later := _subjects(reading).later(by_row)):
        return []
    found = catalog.summaries_of_rows({row for rows in later.values() for row in rows}, scope)
    pairs = [
        (by_row[row], found[other]) for row, others in later.items() for other in others if other in found
    ]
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
