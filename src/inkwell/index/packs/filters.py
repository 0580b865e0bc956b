"""The catalog's part of a pack: what filters ask about, and the orders of lists."""

import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from inkwell.domain.text import fold
from inkwell.domain.versions import ALWAYS, NEVER, micros
from inkwell.index.catalog_tables import ANY_OF, ORDERS, as_json
from inkwell.index.numbers import Ints, Mask, integers
from inkwell.index.packs.file import Array, PackWriter
from inkwell.index.packs.lists import Lists
from inkwell.index.packs.shelf import Pack, Packed
from inkwell.index.scope import Scope

_FLAGS = {"current": "current", "pinned": "pinned", "in_no_hub": "part_of = ''"}
_TIMES = ("valid_from", "known_from", "valid_to", "known_to", "expires", "changed")
_FACETS = {
    "tag": "entry_tags",
    "hub": "memberships",
    "type": "entries",
    "author_key": "entries",
    "changed_by_key": "entries",
}
_AT_A_TIME = 50_000
_FEW_PAGES = 4


def filter_arrays(db: sqlite3.Connection, rows: Ints) -> dict[str, Array]:
    columns = {**_FLAGS, **{name: name for name in _TIMES}}
    values = read_columns(db, "entries", list(columns.values()), rows)
    arrays: dict[str, Array] = {
        name: column.astype(bool) if name in _FLAGS else column
        for name, column in zip(columns, values.T, strict=True)
    }
    for name, table in _FACETS.items():
        groups = db.execute(f"SELECT {name}, group_concat(row), count(*) FROM {table} GROUP BY 1 ORDER BY 1")
        keys, members, lengths = list(zip(*groups, strict=True)) or ((), (), ())
        arrays[name] = rows.searchsorted(integers(",".join(members))).astype(np.uint32)
        arrays |= Lists.arrays(name, keys, lengths)
    for name, order in ORDERS.items():
        ordered = np.fromiter(
            (row for (row,) in db.execute(f"SELECT row FROM entries ORDER BY {order}")), np.int64
        )
        arrays[f"by {name}"] = rows.searchsorted(ordered).astype(np.uint32)
    return arrays


def write_filters(writer: PackWriter, arrays: dict[str, Array]) -> None:
    writer.add_all(arrays)
    writer.facts["first_end"] = int(arrays["expires"].min())


def read_columns(db: sqlite3.Connection, table: str, columns: list[str], rows: Ints) -> Ints:
    """A line for each of these rows, which are all that the table has."""
    query = f"""SELECT {", ".join(f"group_concat({column})" for column in ["row", *columns])}
                FROM {table} NOT INDEXED WHERE row BETWEEN ? AND ?"""
    values = np.empty((len(rows), len(columns)), np.int64)
    for start in range(0, len(rows), _AT_A_TIME):
        some = rows[start : start + _AT_A_TIME]
        found, *lists = map(integers, db.execute(query, (int(some[0]), int(some[-1]))).fetchone())
        values[start + some.searchsorted(found)] = np.array(lists).T
    return values


class Filters:
    def __init__(self, pack: Pack) -> None:
        self._rows, self._file = pack.rows, pack.file
        self._facets = {name: Lists(pack.file, name) for name in _FACETS}

    def mask(
        self,
        db: sqlite3.Connection,
        packed: Packed,
        scope: Scope,
        now: int,
        chain_of: Callable[[str], list[str]],
    ) -> Mask:
        """The same entries as `Scope.condition` finds. It must not be changed."""
        mask = packed.current if scope.is_of_the_present else packed.alive
        for test in (*self._times(scope, now), *self._traits(scope, chain_of)):
            mask = mask & test
        if scope.not_ids:
            query = f"SELECT group_concat(row) FROM entries WHERE id IN {ANY_OF}"
            mask = mask.copy()
            mask[packed.pack.slots(integers(db.execute(query, (as_json(scope.not_ids),)).fetchone()[0]))] = (
                False
            )
        return mask

    def first(self, mask: Mask, order: str, is_past: Callable[[int], bool] | None, limit: int) -> list[int]:
        """Some rows, among which are the first in this order of those that are past a cursor."""
        ordered, rows, count = self._file[f"by {order}"], self._rows, int(np.count_nonzero(mask))
        if count <= _FEW_PAGES * limit:  # which SQL sorts sooner than they are found in the order
            return list(map(rows.item, np.flatnonzero(mask)))
        for stretch in (ordered[: _FEW_PAGES * limit * len(mask) // count], ordered):
            slots = stretch[mask.take(stretch)]
            start = bisect_left(slots, True, key=lambda slot: is_past(rows.item(slot))) if is_past else 0
            if len(slots) - start >= limit:
                break
        first: list[int] = rows[slots[start : start + limit]].tolist()
        return first

    def tag_counts(self, mask: Mask) -> dict[str, int]:
        tags = self._facets["tag"]
        counts = np.add.reduceat(mask.take(tags.values), tags.ends[:-1], dtype=np.int32).tolist()
        return {tag: count for tag, count in zip(tags.keys.starting(""), counts, strict=True) if count}

    def _times(self, scope: Scope, now: int) -> Iterator[Mask]:
        file, holds_at = self._file, now
        if scope.as_of or scope.known_at:
            as_of, known_at = micros(scope.as_of, NEVER - 1), micros(scope.known_at, NEVER - 1)
            holds_at = micros(scope.as_of, min(now, micros(scope.known_at)))
            yield (file["valid_from"] <= as_of) & (file["known_from"] <= known_at)
            if not scope.include_superseded:
                yield (file["valid_to"] > as_of) | (file["known_to"] > known_at)
        if not scope.include_superseded and file.facts["first_end"] < holds_at:
            yield file["expires"] >= holds_at
        if scope.since or scope.until:
            yield file["valid_from"] >= micros(scope.since, ALWAYS + 1)
            yield file["valid_from"] <= micros(scope.until, NEVER)
        if scope.changed_since:
            yield file["changed"] >= micros(scope.changed_since)

    def _traits(self, scope: Scope, chain_of: Callable[[str], list[str]]) -> Iterator[Mask]:
        if scope.type:
            yield self._with("type", [scope.type.lower()])
        if scope.author:
            wrote = self._with("author_key", [fold(scope.author)])
            yield wrote | self._with("changed_by_key", [fold(scope.author)]) if scope.changed_since else wrote
        if scope.pinned is not None:
            yield self._file["pinned"] == scope.pinned
        if scope.not_types:
            yield ~self._with("type", map(str.lower, scope.not_types))
        if scope.in_no_hub:
            yield self._file["in_no_hub"]
        yield from (self._with("tag", [tag]) for tag in scope.tags)
        yield from (self._with("hub", ids) for ids in scope.hub_ids(chain_of))

    def _with(self, facet: str, any_of: Iterable[str]) -> Mask:
        mask = np.zeros(len(self._rows), bool)
        for key in any_of:
            mask[self._facets[facet].get(key).astype(np.intp)] = True
        return mask
