"""Questions to the catalog, all answered from one snapshot."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from inkwell.domain.entry import Entry
from inkwell.domain.links import Link
from inkwell.domain.quota import Size
from inkwell.domain.text import fold
from inkwell.domain.times import now
from inkwell.domain.versions import Succession, iso_of, lineage, micros
from inkwell.index.catalog_tables import (
    ANY_OF,
    DISPUTING,
    ENDING,
    ORDERS,
    STORED_COLUMNS,
    FileRecord,
    Stored,
    as_json,
    path_column,
    split_lines,
    stored_from,
)
from inkwell.index.numbers import Ints, Mask, integers
from inkwell.index.packs.filters import Filters
from inkwell.index.packs.shelf import Packed
from inkwell.index.scope import CURRENT, EVERYTHING, Condition, Scope, Selection

_SUMMARY_COLUMNS = (
    "row, id, title, type, tags, part_of, current, "
    "author, valid_from, known_from, expires, confirmed, changed, changed_by, pinned"
)
_DISPUTES = f"""SELECT entries.id, coalesce(head, target) AS other FROM {{}}
                LEFT JOIN versions ON versions.id = target WHERE {DISPUTING} AND current AND entries.id != other"""
_DISPUTES_BY_SOURCE = _DISPUTES.format("entries CROSS JOIN links USING (row)")
_DISPUTES_BY_TARGET = _DISPUTES.format("links INDEXED BY disputing_links CROSS JOIN entries USING (row)")
Order = Literal["title", "changed", "valid_at"]
_DATE_COLUMNS = {"changed": "changed", "valid_at": "valid_from"}


@dataclass(frozen=True, slots=True)
class Summary:
    """An entry without its content. Its times are microseconds; see domain/versions.py."""

    row: int
    id: str
    title: str
    type: str
    tags: tuple[str, ...]
    part_of: tuple[str, ...]
    current: bool  # the last of its chain, even if it has expired
    expired: bool
    author: str
    valid_from: int
    known_from: int
    expires: int
    confirmed: int
    changed: int
    changed_by: str
    pinned: bool

    @property
    def holds(self) -> bool:
        return self.current and not self.expired

    @property
    def valid_at(self) -> str | None:
        return iso_of(self.valid_from)


def serving_order(entry_id: str, path: str) -> tuple[bool, int, str]:
    """Of files that share an id, the one named after it is served, else the one with the shortest path."""
    return path != f"{entry_id}.md", len(path), path


class Catalog:
    def __init__(self, db: sqlite3.Connection, packed: Packed | None = None) -> None:
        self.db = db
        self._packed = packed
        self._masks: dict[Scope, Mask] = {}
        self.now = now()  # what has expired stays the same throughout

    # Entries

    def get(self, entry_id: str) -> Stored | None:
        return next(self._stored("id = ?", entry_id), None)

    def get_many(self, ids: Iterable[str]) -> dict[str, Stored]:
        return {stored.entry.id: stored for stored in self._stored(f"id IN {ANY_OF}", as_json(ids))}

    def every_entry(self) -> Iterator[Stored]:
        return self._stored("1")

    def entries_in(self, rows: Iterable[int]) -> Iterator[Stored]:
        return self._stored(f"row IN {ANY_OF} ORDER BY row", as_json(rows))

    def ids_starting(self, start: str, most: int) -> list[str]:
        query = "SELECT id FROM entries WHERE id >= ?1 AND id < ?1 || '~' LIMIT ?2"
        return [id_ for (id_,) in self.db.execute(query, (start, most))]

    def titled(self, title: str, scope: Scope = CURRENT) -> list[Summary]:
        """Whatever its case and spacing."""
        return self._summaries(scope, "title_key = ?", fold(title), order="id")

    def titles_containing(self, words: Sequence[str], scope: Scope, limit: int) -> list[Summary]:
        """Entries with each of these folded words somewhere in the title, shortest title first."""
        within, values = self._condition(scope)
        # The index has all that most scopes ask for, and is far smaller than the table.
        shortest = f"""SELECT row FROM entries INDEXED BY entries_by_title
                       WHERE {"instr(title_key, ?) AND " * len(words)}{within}
                       ORDER BY length(title_key), id LIMIT {limit:d}"""
        return self._summaries(
            EVERYTHING, f"row IN ({shortest})", *words, *values, order="length(title_key), id"
        )

    def summaries(self, ids: Iterable[str], scope: Scope = EVERYTHING) -> dict[str, Summary]:
        return {found.id: found for found in self._summaries(scope, f"id IN {ANY_OF}", as_json(ids))}

    def summaries_of_rows(self, rows: Iterable[int], scope: Scope = EVERYTHING) -> dict[int, Summary]:
        return {found.row: found for found in self._summaries(scope, f"row IN {ANY_OF}", as_json(rows))}

    def page(self, scope: Scope, after: tuple[str, str] = ("", ""), limit: int = -1) -> list[Summary]:
        """By title, past the entry with this folded title and id."""
        return self._first(
            scope, "title", ("(title_key, id) > (?, ?)", [*after]) if any(after) else None, limit
        )

    def newest(self, scope: Scope, by: Order, after: tuple[int, str] | None, limit: int) -> list[Summary]:
        """By one of the dates, past the entry with this date and id."""
        past: Condition | None = (
            (f"({_DATE_COLUMNS[by]}, id) < (?, ?)", [after[0], after[1]]) if after else None
        )
        return self._first(scope, by, past, limit)

    def last_touched(self, since: int, limit: int) -> list[tuple[int, str]]:
        """When, and the id, newest first. Any deed counts, on any version."""
        return self.db.execute(
            """SELECT * FROM (SELECT changed, id FROM entries WHERE changed >= ?1 AND touched = changed
                              ORDER BY changed DESC LIMIT ?2)
               UNION ALL SELECT touched, id FROM entries WHERE touched >= ?1 AND touched > changed
               ORDER BY 1 DESC LIMIT ?2""",
            (since, limit),
        ).fetchall()

    def ending(self, start: int, end: int) -> list[Summary]:
        """Last versions whose `valid_until` lies in this period, the soonest first."""
        condition = f"current AND {ENDING} AND expires >= ? AND expires < ?"
        return self._summaries(EVERYTHING, condition, start, end, order="expires, id")

    def latest(self, scope: Scope, limit: int) -> list[Summary]:
        """The last recorded first."""
        return self._first(scope, "recorded", None, limit)

    def count(self, scope: Scope) -> int:
        source, values = self._unpacked(scope)
        (count,) = self.db.execute(f"SELECT count(*) FROM {source}", values).fetchone()
        return int(count + np.count_nonzero(self._mask(scope)))

    def rows(self, scope: Scope) -> Ints:
        packed = [self._packed.pack.rows[self._mask(scope)]] if self._packed else []
        return np.concatenate([*packed, self._unpacked_rows(scope)])

    def selection(self, scope: Scope) -> Selection:
        if scope == CURRENT:
            query = f"SELECT group_concat(row) FROM entries WHERE {ENDING} AND expires < ? AND +row > ?"
            past = self._packed.pack.last_row if self._packed else 0
            (expired,) = self.db.execute(query, (micros(self.now), past)).fetchone()
            return Selection(None, integers(expired), self._mask(scope))
        return Selection(self._unpacked_rows(scope), packed=self._mask(scope))

    def tag_counts(self) -> list[tuple[str, int]]:
        if self._packed:
            source, values = self._unpacked(CURRENT)
            counts = Counter(self._packed.pack.part(Filters).tag_counts(self._mask(CURRENT)))
            for (tags,) in self.db.execute(f"SELECT tags FROM {source}", values):
                counts.update(split_lines(tags))
            return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        return self.db.execute(
            f"""SELECT tag, count(*) FROM entry_tags
                WHERE row NOT IN (SELECT row FROM entries WHERE NOT current)
                AND row NOT IN (SELECT row FROM entries WHERE {ENDING} AND expires < ?)
                GROUP BY tag ORDER BY 2 DESC, tag""",
            (micros(self.now),),
        ).fetchall()

    # Versions

    def head(self, entry_id: str) -> str:
        """The id of the newest version. It has no file if that version was forgotten."""
        found = self.db.execute("SELECT head FROM versions WHERE id = ?", (entry_id,)).fetchone()
        return str(found[0]) if found else entry_id

    def heads(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT id, head FROM versions"))

    def chain(self, entry_id: str) -> list[str]:
        """The ids of all versions, oldest first."""
        found = self.db.execute(
            "SELECT id FROM versions WHERE head = ? ORDER BY position", (self.head(entry_id),)
        )
        return [id_ for (id_,) in found] or [entry_id]

    def version_in(self, entry_id: str, scope: Scope) -> Summary | None:
        """This entry if the scope takes it in, or else the newest of its versions that it does."""
        chain = self.chain(entry_id)
        found = self.summaries(chain, scope)
        # Of two that a verdict joined later, each stands for itself until then.
        if entry_id in found and not scope.include_superseded:
            return found[entry_id]
        if found and chain[-1] not in found and not self.is_tangled(entry_id):
            own = lineage(entry_id, self.successions(chain))
            chain = [id_ for id_ in chain if id_ in own]
        return next((found[id_] for id_ in reversed(chain) if id_ in found), None)

    def head_rows(self, rows: Iterable[int]) -> dict[int, int]:
        """For each of these that is an old version: the row of its chain's last, if that has a file."""
        query = f"""SELECT old.row, last.row FROM entries old JOIN versions USING (id)
                    JOIN entries last ON last.id = versions.head WHERE old.row IN {ANY_OF} AND NOT old.current"""
        return dict(self.db.execute(query, (as_json(rows),)))

    def successions(self, ids: Iterable[str]) -> set[Succession]:
        wanted = as_json(ids)
        query = f"SELECT older, newer FROM successions WHERE older IN {ANY_OF} OR newer IN {ANY_OF}"
        return set(self.db.execute(query, (wanted, wanted)))

    def entries_of(self, pairs: Iterable[Succession]) -> dict[str, Entry]:
        return {
            id_: stored.entry
            for id_, stored in self.get_many({id_ for pair in pairs for id_ in pair}).items()
        }

    def is_tangled(self, entry_id: str) -> bool:
        return bool(
            self.db.execute("SELECT 1 FROM versions WHERE id = ? AND tangled", (entry_id,)).fetchone()
        )

    def tangled_ids(self) -> set[str]:
        return {id_ for (id_,) in self.db.execute("SELECT id FROM versions WHERE tangled")}

    # Links and hubs

    def links_from(self, row: int) -> list[Link]:
        found = self.db.execute(
            "SELECT target, type, edge FROM links WHERE row = ? ORDER BY position", (row,)
        )
        return [Link(*columns) for columns in found]

    def links_to(self, ids: Iterable[str], scope: Scope) -> list[tuple[Summary, Link]]:
        """By the linking entry's title."""
        links: dict[int, list[Link]] = {}
        query = f"SELECT row, target, type, edge FROM links WHERE target IN {ANY_OF} ORDER BY row, position"
        for row, *columns in self.db.execute(query, (as_json(ids),)):
            links.setdefault(row, []).append(Link(*columns))
        sources = self._summaries(scope, f"row IN {ANY_OF}", as_json(links), order="title_key, id")
        return [(source, link) for source in sources for link in links[source.row]]

    def members(self, hub_ids: Iterable[str], scope: Scope) -> list[Summary]:
        condition = f"row IN (SELECT row FROM memberships WHERE hub IN {ANY_OF})"
        return self._summaries(scope, condition, as_json(hub_ids), order="title_key, id")

    def hub_labels(self, ids: Iterable[str]) -> dict[str, tuple[str, str | None]]:
        """For ids that some part_of names: the current version's id and title."""
        found = self.db.execute(f"SELECT id, head, title FROM hubs WHERE id IN {ANY_OF}", (as_json(ids),))
        return {id_: (head, title) for id_, head, title in found}

    def absent_hubs(self) -> list[str]:
        """Ids that some part_of names, and whose current version is not here."""
        return [id_ for (id_,) in self.db.execute("SELECT id FROM hubs WHERE title IS NULL")]

    def member_rows(self, hub_ids: Iterable[str]) -> list[int]:
        query = f"SELECT row FROM memberships WHERE hub IN {ANY_OF}"
        return [row for (row,) in self.db.execute(query, (as_json(hub_ids),))]

    # Pairs

    def disputes(self, among: Iterable[str] | None = None) -> set[tuple[str, str]]:
        """The last versions that a `contradicts` link joins, the linking one first, with either `among` these."""
        if among is None:
            return set(self.db.execute(_DISPUTES_BY_TARGET))
        given = "(SELECT value FROM json_each(?1))"
        query = f"""{_DISPUTES_BY_SOURCE} AND entries.id IN {given} UNION ALL
                    {_DISPUTES_BY_TARGET} AND other IN {given} AND target IN (
                        SELECT value FROM json_each(?1) UNION ALL SELECT id FROM versions WHERE head IN {given})"""
        return set(self.db.execute(query, (as_json(among),)))

    def both_hold(self, ids: Iterable[str]) -> set[frozenset[str]]:
        """The pairs, with one of these in each, that were judged to both hold and have kept their texts."""

        def marks(of: Iterable[str]) -> set[tuple[str, str]]:
            query = f"SELECT id, holds_beside FROM entries WHERE id IN {ANY_OF} AND holds_beside != ''"
            found = self.db.execute(query, (as_json(of),))
            return {(id_, other) for id_, others in found for other in split_lines(others)}

        own = marks(ids)
        returned = marks({other for _, other in own}) if own else set()
        return {frozenset(pair) for pair in own if pair[::-1] in returned}

    # Files

    def size(self) -> Size:
        return Size(*self.db.execute("SELECT entries, bytes FROM totals").fetchone())

    def expected(self) -> int | None:
        """None once the index is whole. Until then, about how many entries it will have; 0 if that is unknown."""
        expected: int | None = self.db.execute("SELECT expected FROM totals").fetchone()[0]
        return expected

    def stamps(self) -> Iterator[tuple[str, int]]:
        found = self.db.execute("SELECT path, stamp FROM files")
        return ((path if type(path) is str else os.fsdecode(path), stamp) for path, stamp in found)

    def files_after(self, path: str, most: int) -> list[FileRecord]:
        return list(self._files(f"path > ? ORDER BY path LIMIT {most:d}", path_column(path)))

    def file(self, path: str) -> FileRecord | None:
        return next(self._files("path = ?", path_column(path)), None)

    def files_of(self, entry_id: str) -> list[FileRecord]:
        """The one that is served comes first. A file that states the id beats one that has it from its path."""
        records = self._files("id = ?", entry_id)
        return sorted(records, key=lambda file: (not file.claimed_id, serving_order(entry_id, file.path)))

    def unreadable_file_of(self, entry_id: str) -> FileRecord | None:
        return next(self._files("problem IS NOT NULL AND +id IS NULL AND claimed_id = ?", entry_id), None)

    def has_files_under(self, folder: str) -> bool:
        bounds = path_column(f"{folder}/"), path_column(f"{folder}0")  # "0" sorts right after "/"
        return bool(self.db.execute("SELECT 1 FROM files WHERE path > ? AND path < ?", bounds).fetchone())

    def may_have_traces(self, entry_id: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM traces WHERE id IN (?, '')", (entry_id,)).fetchone())

    def files_with_problems(self) -> list[FileRecord]:
        return sorted(self._files("problem IS NOT NULL"), key=lambda file: file.path)

    def served_with(self, problem: str, ids: Iterable[str]) -> dict[str, FileRecord]:
        """Of these entries, those whose own file has this problem."""
        served = "path = (SELECT path FROM entries WHERE entries.id = files.id)"
        found = self._files(f"problem = ? AND +id IN {ANY_OF} AND {served}", problem, as_json(ids))
        return {file.id: file for file in found if file.id}

    def shared_ids(self) -> list[str]:
        query = "SELECT id FROM files WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1 ORDER BY id"
        return [id_ for (id_,) in self.db.execute(query)]

    def last_row(self) -> int:
        found = self.db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'entries'").fetchone()
        return int(found[0]) if found else 0

    def _files(self, condition: str, *values: str | bytes) -> Iterator[FileRecord]:
        for path, *columns in self.db.execute(f"SELECT * FROM files WHERE {condition}", values).fetchall():
            yield FileRecord(os.fsdecode(path), *columns)

    def _stored(self, condition: str, *values: str) -> Iterator[Stored]:
        return map(
            stored_from, self.db.execute(f"SELECT {STORED_COLUMNS} FROM entries WHERE {condition}", values)
        )

    def _summaries(
        self, scope: Scope, also: str, *also_values: str | int, order: str = "NULL", of_few: bool = True
    ) -> list[Summary]:
        (condition, values), moment = self._condition(scope, of_few=of_few), micros(self.now)
        query = f"SELECT {_SUMMARY_COLUMNS} FROM entries WHERE {condition} AND {also} ORDER BY {order}"
        return [_summary(columns, moment) for columns in self.db.execute(query, [*values, *also_values])]

    def _first(self, scope: Scope, order: str, past: Condition | None, limit: int) -> list[Summary]:
        (test, bounds), ordered = past or ("1", []), f"{ORDERS[order]} LIMIT {limit:d}"
        if not self._packed or limit < 0:
            return self._summaries(scope, test, *bounds, order=ordered, of_few=False)

        def is_past(row: int) -> bool:
            return bool(
                self.db.execute(f"SELECT {test} FROM entries WHERE row = ?", [*bounds, row]).fetchone()[0]
            )

        rows = self._packed.pack.part(Filters).first(self._mask(scope), order, past and is_past, limit)
        source, values = self._unpacked(scope)
        tail = self.db.execute(f"SELECT row FROM {source} AND {test} ORDER BY {ordered}", [*values, *bounds])
        rows += [row for (row,) in tail]
        return self._summaries(
            EVERYTHING, f"row IN {ANY_OF} AND {test}", as_json(rows), *bounds, order=ordered
        )

    def _mask(self, scope: Scope) -> Mask:
        """Of the pack's entries."""
        if not (packed := self._packed):
            return np.zeros(0, bool)
        if scope not in self._masks:
            filters = packed.pack.part(Filters)
            self._masks[scope] = filters.mask(self.db, packed, scope, micros(self.now), self.chain)
        return self._masks[scope]

    def _unpacked_rows(self, scope: Scope) -> Ints:
        source, values = self._unpacked(scope)
        (rows,) = self.db.execute(f"SELECT group_concat(row) FROM {source}", values).fetchone()
        return integers(rows)

    def _unpacked(self, scope: Scope) -> Condition:
        """What follows FROM, for the entries that the pack lacks."""
        condition, values = self._condition(scope, of_few=bool(self._packed))
        if not self._packed:
            return f"entries WHERE {condition}", values
        return f"entries NOT INDEXED WHERE row > {self._packed.pack.last_row:d} AND {condition}", values

    def _condition(self, scope: Scope, *, of_few: bool = False) -> Condition:
        return scope.condition(micros(self.now), self.chain, of_few=of_few)


def _summary(columns: Sequence[Any], moment: int) -> Summary:
    row, id_, title, type_, tags, part_of, current, *rest = columns
    expired = rest[3] < moment
    return Summary(
        row, id_, title, type_, split_lines(tags), split_lines(part_of), bool(current), expired, *rest
    )
