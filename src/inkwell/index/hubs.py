"""Questions about hubs that stay cheap with thousands of them, or with one that has most entries."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from inkwell.domain.versions import micros
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.catalog_tables import ANY_OF, as_json
from inkwell.index.scope import Scope

_FEW_MEMBERS = 1000  # up to this, one look at each costs less than a count for each type
_MOST_TYPES = 50


class HubName(NamedTuple):
    id: str
    title: str
    title_key: str
    type: str


class MembersOfAType(NamedTuple):
    total: int
    first: list[Summary]  # by title


def hub_names(catalog: Catalog, types: Sequence[str]) -> list[HubName]:
    """Of the hubs that hold, type after type, by title."""
    return list(map(HubName._make, _of_hubs(catalog, types, "id, title, title_key, type")))


def hub_resources(catalog: Catalog, types: Sequence[str]) -> dict[str, str]:
    """By id, for the hubs that hold and have one."""
    found = _of_hubs(catalog, types, "id, other_fields")
    return {id_: json.loads(fields).get("resource", "") for id_, fields in found if '"resource"' in fields}


def _of_hubs(catalog: Catalog, types: Sequence[str], columns: str) -> Iterator[tuple[str, ...]]:
    query = f"""SELECT {columns} FROM entries INDEXED BY entries_by_type
                WHERE type = ? AND current = 1 AND expires >= ? ORDER BY title_key, id"""
    for name in types:
        yield from catalog.db.execute(query, (name.lower(), micros(catalog.now)))


def chains(catalog: Catalog, heads: Sequence[str]) -> dict[str, list[str]]:
    """For those of these last versions that have others: the ids of all, oldest first."""
    found = defaultdict(list)
    query = f"SELECT head, id FROM versions WHERE head IN {ANY_OF} ORDER BY head, position"
    for head, id_ in catalog.db.execute(query, (as_json(heads),)):
        found[head].append(id_)
    return dict(found)


def members_by_type(
    catalog: Catalog, hub_ids: Sequence[str], scope: Scope, sample: int
) -> dict[str, MembersOfAType]:
    named = as_json(hub_ids)
    of_the_hub = f"SELECT row FROM memberships WHERE hub IN {ANY_OF}"
    is_large = catalog.db.execute(f"{of_the_hub} LIMIT 1 OFFSET {_FEW_MEMBERS}", (named,)).fetchone()
    # A scope takes in the members of every version, so it cannot stand for those of a single one.
    if is_large and set(catalog.chain(hub_ids[0])) <= set(hub_ids) and (types := _types_if_few(catalog)):
        within = replace(scope, hubs=(hub_ids[0],), foreign_chains=(tuple(hub_ids),))
        scopes = {
            name: replace(within, type=name, not_types=() if name else tuple(filter(None, types)))
            for name in types
        }
        return {
            name: MembersOfAType(total, catalog.page(of_type, limit=sample))
            for name, of_type in scopes.items()
            if (total := catalog.count(of_type))
        }
    condition, values = scope.condition(micros(catalog.now), catalog.chain)
    totals: dict[str, int] = defaultdict(int)
    first: dict[str, list[int]] = defaultdict(list)
    query = (
        f"SELECT type, row FROM entries WHERE {condition} AND row IN ({of_the_hub}) ORDER BY title_key, id"
    )
    for name, row in catalog.db.execute(query, [*values, named]):
        totals[name] += 1
        if totals[name] <= sample:
            first[name].append(row)
    found = catalog.summaries_of_rows(row for rows in first.values() for row in rows) if first else {}
    return {
        name: MembersOfAType(total, [found[row] for row in first[name]]) for name, total in totals.items()
    }


def _types_if_few(catalog: Catalog) -> list[str]:
    """Steps through the index from each type to the next."""
    found = catalog.db.execute(
        f"""WITH RECURSIVE types(name) AS (
                SELECT min(type) FROM entries UNION ALL
                SELECT (SELECT min(type) FROM entries WHERE type > name) FROM types WHERE name IS NOT NULL)
            SELECT name FROM types WHERE name IS NOT NULL LIMIT {_MOST_TYPES + 1}"""
    ).fetchall()
    return [name for (name,) in found] if len(found) <= _MOST_TYPES else []
