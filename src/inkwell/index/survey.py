"""Questions about the whole catalog. Their answers are streamed or packed, so that any memory fits."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from inkwell.domain.versions import ALWAYS, micros
from inkwell.index.catalog import Catalog
from inkwell.index.catalog_tables import ANY_OF, as_json
from inkwell.index.numbers import Ints, integers

_HOLDS = "current AND expires >= ?"
_AT_A_TIME = 500
_KEY_COLUMNS = ("id", "title", "tags", "type", "part_of", "asked_as", "author")


class Skimmed(NamedTuple):
    """An entry's columns as they are stored, which costs a fraction of making an `Entry` of them."""

    id: str
    holds: int
    title: str
    content: str
    type: str
    author: str
    tags: str  # these three hold one item a line
    part_of: str
    asked_as: str
    other_fields: str  # these two are JSON, or empty
    properties: str
    stored_path: str | bytes
    pinned: int
    confirmed: int
    written: int  # by its own dates, or else by its file's

    @property
    def path(self) -> str:
        return os.fsdecode(self.stored_path)

    def field(self, name: str) -> Any:
        return json.loads(self.other_fields).get(name, "") if f'"{name}"' in self.other_fields else ""

    def has_property(self, name: str) -> bool:
        return f'"{name}"' in self.properties and name in json.loads(self.properties)

    def keys(self) -> set[str]:
        """Those of its frontmatter that have a value, and its properties."""
        own = {name for name in _KEY_COLUMNS if getattr(self, name)}
        return own.union(
            json.loads(self.other_fields or "{}"), map(str.lower, json.loads(self.properties or "{}"))
        )


def skim(catalog: Catalog) -> Iterator[list[Skimmed]]:
    """Every entry, a batch at a time."""
    found = catalog.db.execute(
        f"""SELECT id, {_HOLDS}, title, content, type, author, tags, part_of, asked_as, other_fields, properties,
                   path, pinned, confirmed,
                   CASE WHEN known_from > {ALWAYS} THEN known_from
                   ELSE (SELECT CAST(max(modified) * 1e6 AS INTEGER) FROM files WHERE files.id = entries.id) END
            FROM entries ORDER BY row""",
        (micros(catalog.now),),
    )
    while batch := found.fetchmany(_AT_A_TIME):
        yield list(map(Skimmed._make, batch))


def holding_by_title(catalog: Catalog) -> Iterator[list[tuple[str, str]]]:
    """The id and folded title of each entry that holds, a batch at a time."""
    query = f"SELECT id, title_key FROM entries INDEXED BY entries_by_title WHERE {_HOLDS} ORDER BY 2, 1"
    found = catalog.db.execute(query, (micros(catalog.now),))
    return iter(lambda: found.fetchmany(_AT_A_TIME), [])


def holding_by_type(catalog: Catalog) -> dict[str, int]:
    query = f"SELECT type, count(*) FROM entries INDEXED BY entries_by_type WHERE {_HOLDS} GROUP BY type"
    return dict(catalog.db.execute(query, (micros(catalog.now),)))


def absent(catalog: Catalog, ids: Iterable[str]) -> list[str]:
    query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM entries)"
    return [id_ for (id_,) in catalog.db.execute(query, (as_json(ids),))]


def named_but_absent(catalog: Catalog) -> set[str]:
    """The ids that a link or a part_of names, and that no entry has."""
    found = catalog.db.execute(
        """SELECT id FROM (SELECT target AS id FROM links UNION SELECT id FROM hubs)
           WHERE id NOT IN (SELECT id FROM entries)"""
    )
    return {id_ for (id_,) in found}


def types_of_hubs(catalog: Catalog) -> dict[str, str | None]:
    """For each id that some part_of names: its current version's type, or None if that has no file."""
    query = "SELECT hubs.id, type FROM hubs LEFT JOIN entries ON entries.id = hubs.head"
    return dict(catalog.db.execute(query))


def link_count(catalog: Catalog) -> int:
    return int(catalog.db.execute("SELECT count(*) FROM links").fetchone()[0])


def links_to_heads(catalog: Catalog) -> Iterator[list[tuple[int, str, str, str, int | None]]]:
    """Of the entries that hold: the source's row and id, the target, and the id and row of its current version."""
    found = catalog.db.execute(
        f"""SELECT links.row, entries.id, target, coalesce(head, target),
                   (SELECT row FROM entries WHERE id = coalesce(head, target))
            FROM links CROSS JOIN entries USING (row) LEFT JOIN versions ON versions.id = target
            WHERE {_HOLDS} ORDER BY links.row, links.position""",
        (micros(catalog.now),),
    )
    return iter(lambda: found.fetchmany(_AT_A_TIME), [])


def links_of(
    catalog: Catalog, rows: Ints | None
) -> Iterator[list[tuple[int, str, str, int | None, str | None]]]:
    """Of these entries or of all: the source's row, type and edge, the target's row, and its chain's head."""
    found = catalog.db.execute(
        f"""SELECT row, type, edge, (SELECT row FROM entries WHERE id = target),
                   (SELECT head FROM versions WHERE id = target)
            FROM links {"" if rows is None else f"WHERE row IN {ANY_OF}"}""",
        () if rows is None else (as_json(rows.tolist()),),
    )
    return iter(lambda: found.fetchmany(_AT_A_TIME), [])


def memberships(catalog: Catalog) -> Iterator[tuple[Ints, int | None, str | None]]:
    """For each id that a part_of names: its members' rows, its own row, and its chain's head."""
    found = catalog.db.execute(
        """SELECT group_concat(row), (SELECT row FROM entries WHERE id = hub),
                  (SELECT head FROM versions WHERE id = hub)
           FROM memberships GROUP BY hub"""
    )
    return ((integers(members), row, head) for members, row, head in found)


def versions_of(catalog: Catalog, head: str) -> list[tuple[int, int]]:
    """Each one's row and whether it is current, by title."""
    query = "SELECT row, current FROM versions JOIN entries USING (id) WHERE head = ? ORDER BY title_key, id"
    return catalog.db.execute(query, (head,)).fetchall()


def rows_by_id(catalog: Catalog) -> Ints:
    found = catalog.db.execute("SELECT row FROM entries ORDER BY id")
    return np.fromiter((row for (row,) in found), np.int64)


def rows_of(catalog: Catalog, column: str, values: Iterable[str]) -> Ints:
    query = f"SELECT group_concat(row) FROM entries WHERE {column} IN {ANY_OF}"
    return integers(catalog.db.execute(query, (as_json(values),)).fetchone()[0])


def ids_around(catalog: Catalog, centre: Collection[str], hops: int) -> set[str]:
    """In every version: these, their hubs and members, and what is within so many links of them."""

    def ids(query: str, given: Iterable[str]) -> set[str]:
        found = catalog.db.execute(f"WITH given AS {ANY_OF} {query}", (as_json(given),))
        return {id_ for (id_,) in found}

    def with_versions(given: set[str]) -> set[str]:
        query = "SELECT id FROM versions WHERE head IN (SELECT head FROM versions WHERE id IN given)"
        return given | ids(query, given)

    linked = """SELECT target FROM entries JOIN links USING (row) WHERE id IN given
                UNION ALL SELECT id FROM links JOIN entries USING (row) WHERE target IN given"""
    reached = ids("SELECT id FROM memberships JOIN entries USING (row) WHERE hub IN given", centre)
    reached = with_versions(reached.union(centre, ids(linked, centre)))
    if hops > 1:
        reached |= ids(linked, reached)
    return with_versions(reached.union(*(entry.part_of for entry in catalog.summaries(centre).values())))
