"""What an entry's page shows around it: its hubs, its members, and its links page by page."""

from collections.abc import Iterable
from typing import Annotated, Literal

from typing_extensions import TypedDict

from inkwell.domain.request import about
from inkwell.index.catalog import Summary
from inkwell.index.scope import CURRENT, Scope
from inkwell.memory.arguments import Id, clamped
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.reading import Reading
from inkwell.memory.relations import Relation, Relations
from inkwell.memory.replies import Named, named
from inkwell.memory.requests import RecallRequest, TimedRequest
from inkwell.memory.titles import names_of
from inkwell.memory.writing import not_found

_SAMPLE = 5
_PAGE = 100


class LinksRequest(TimedRequest):
    entry_id: Id
    direction: Annotated[Literal["in", "out"], about("Its backlinks, or its own links")] = "in"
    offset: Annotated[int, clamped(0, 10**9), about("How many to pass over")] = 0


class Located(Named):
    space: str


class Members(TypedDict):
    count: int
    sample: list[Located]


class Links(TypedDict):
    total: int
    links: list[Relation]
    names: dict[str, Named]


class Surroundings(TypedDict):
    hubs: dict[str, Located]  # by the id in `part_of`
    members: dict[str, Members]  # by type
    backlinks: Links


def surroundings(reading: Reading, entry_id: str, request: RecallRequest) -> Surroundings:
    entry, scope = _summary(reading, entry_id), Scope(as_of=request.as_of, known_at=request.known_at)
    relations = Relations(reading, scope)
    members: dict[str, Members] = {}
    for space, name, (total, first) in relations.members(entry, _SAMPLE):
        group = members.setdefault(name, {"count": 0, "sample": []})
        group["count"] += total
        group["sample"] += [_located(reading, one, space) for one in first[: _SAMPLE - len(group["sample"])]]
    return {
        "hubs": hubs_in_view(reading, entry.part_of, scope),
        "members": dict(sorted(members.items())),
        "backlinks": _page(reading, relations.links(entry, "in"), 0, request.relations_limit),
    }


def links(reading: Reading, request: LinksRequest) -> Links:
    relations = Relations(reading, Scope(as_of=request.as_of, known_at=request.known_at))
    found = relations.links(_summary(reading, request.entry_id), request.direction)
    return _page(reading, found, request.offset, _PAGE)


def hubs_in_view(reading: Reading, ids: Iterable[str], scope: Scope = CURRENT) -> dict[str, Located]:
    """A member names the version that it joined, and follows the hub to its successors."""
    catalog, wanted = reading.catalog, set(ids)
    hubs = {
        id_: _located(reading, foreign.head, foreign.space)
        for id_, foreign in found_elsewhere(reading, wanted).items()
    }
    for id_ in wanted - hubs.keys():
        head = catalog.head(id_)
        present = catalog.summaries([head, id_])
        if hub := catalog.version_in(id_, scope) or present.get(head) or present.get(id_):
            hubs[id_] = _located(reading, hub, reading.space.name)
    return hubs


def _summary(reading: Reading, entry_id: str) -> Summary:
    if entry := reading.catalog.summaries([entry_id]).get(entry_id):
        return entry
    raise not_found(entry_id)


def _located(reading: Reading, entry: Summary, space: str) -> Located:
    return {**named(reading.schema, entry), "space": space}


def _page(reading: Reading, found: list[Relation], offset: int, limit: int) -> Links:
    shown = found[offset : offset + limit]
    return {"total": len(found), "links": shown, "names": names_of(reading, (link["id"] for link in shown))}
