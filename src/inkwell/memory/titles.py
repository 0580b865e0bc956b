"""Entries by name, for completing a link and for showing an id as its title."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from inkwell.domain.text import fold
from inkwell.index.hubs import chains, hub_names
from inkwell.memory.elsewhere import found_elsewhere
from inkwell.memory.items import hub_titles_of, scope_of
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, named, type_name
from inkwell.memory.requests import HubsRequest, SearchRequest

_MOST_WORDS = 16


class TitleMatch(Named):
    tags: list[str]
    hubs: list[str]
    space: str


class TitleMatches(TypedDict):
    count: int
    results: list[TitleMatch]


class Hub(Named):
    version_ids: list[str]
    space: str


class Hubs(TypedDict):
    count: int
    total: int
    hubs: list[Hub]


def names_of(reading: Reading, ids: Iterable[str]) -> dict[str, Named]:
    """By the id asked for. The current version stands in for one that is gone; unknown ids are left out."""
    catalog, schema = reading.catalog, reading.schema
    heads = {id_: catalog.head(id_) for id_ in set(ids)}
    found = catalog.summaries({*heads, *heads.values()})
    own = {id_: entry for id_, head in heads.items() if (entry := found.get(id_) or found.get(head))}
    foreign = {id_: other.named for id_, other in found_elsewhere(reading, heads.keys() - own.keys()).items()}
    return {id_: named(schema, entry) for id_, entry in (own | foreign).items()}


def complete_title(reading: Reading, request: SearchRequest) -> TitleMatches:
    """Of all spaces in reach, like search. With `space`, of those to which all its readers can follow a link."""
    foreign = reading.space.ask_others(_matching, request, common=bool(request.space))
    results = _matching(reading, request) + [match for _, matches in foreign for match in matches]
    results = sorted(results, key=lambda match: len(fold(match["title"])))[: request.limit]
    return {"count": len(results), "results": results}


def _matching(reading: Reading, request: SearchRequest) -> list[TitleMatch]:
    words = fold(request.query).split()[:_MOST_WORDS]
    found = reading.catalog.titles_containing(words, scope_of(reading, request), request.limit)
    schema, hubs, space = reading.schema, hub_titles_of(reading, found), reading.space.name
    return [
        {**named(schema, entry), "tags": list(entry.tags), "hubs": list(hubs[entry.id]), "space": space}
        for entry in found
    ]


def list_hubs(reading: Reading, request: HubsRequest) -> Hubs:
    """All that an entry of this space may be part of. `max_hubs` counts for each space."""
    found = [_hubs(reading, request)]
    found += (hubs for _, hubs in reading.space.ask_others(_hubs, request, common=True))
    hubs = [hub for some in found for hub in some["hubs"]]
    return {"count": len(hubs), "total": sum(some["total"] for some in found), "hubs": hubs}


def _hubs(reading: Reading, request: HubsRequest) -> Hubs:
    catalog, schema, wanted = reading.catalog, reading.schema, fold(request.query)
    every = sorted(hub_names(catalog, schema.hub_types), key=lambda hub: hub.title_key)
    words, also = wanted.split()[:_MOST_WORDS], set(map(catalog.head, request.also))
    matching = [hub for hub in every if all(word in hub.title_key for word in words)] if words else every
    # The very title must not be cut off by the many that merely hold it.
    first = sorted(matching, key=lambda hub: hub.title_key != wanted)[: request.max_hubs or None]
    listed = also.union(hub.id for hub in first)
    versions = chains(catalog, list(listed))
    hubs: list[Hub] = [
        {
            "id": hub.id,
            "title": hub.title,
            "type": type_name(schema, hub.type),
            "version_ids": versions.get(hub.id, [hub.id]),
            "space": reading.space.name,
        }
        for hub in every
        if hub.id in listed
    ]
    return {"count": len(hubs), "total": len(matching), "hubs": hubs}
