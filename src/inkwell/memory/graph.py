"""A memory as nodes and edges: whole, a neighbourhood, or hubs that stand for their members."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NotRequired

import numpy as np
from typing_extensions import TypedDict

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.schema import Schema
from inkwell.domain.text import fold
from inkwell.index import survey
from inkwell.index.activity import Progress, no_progress
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.numbers import Ints, Mask
from inkwell.index.scope import Scope
from inkwell.memory.graph_edges import Edges, edges_among, runs
from inkwell.memory.items import scope_of
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, type_name
from inkwell.memory.requests import GraphRequest
from inkwell.memory.writing import not_found


class Node(Named):
    tags: list[str]
    superseded: NotRequired[bool]
    expired: NotRequired[bool]
    folded: NotRequired[int]


class Edge(TypedDict):
    source_id: str
    target_id: str
    type: str
    edge: str


class Graph(TypedDict):
    nodes: list[Node]
    edges: list[Edge]


class GraphView(Graph):
    total: int
    collapsed: bool


def graph_view(reading: Reading, request: GraphRequest, progress: Progress = no_progress) -> GraphView:
    catalog, schema = reading.catalog, reading.schema
    if request.max_nodes < 0:
        raise InvalidArgument("max_nodes must not be negative. Leave it out for all.", argument="max_nodes")
    rows, added = _in_view(reading, request)
    edges = edges_among(reading, rows, added, progress)

    def having(column: str, values: Iterable[str]) -> Mask:
        return np.isin(rows, survey.rows_of(catalog, column, values))

    shown, folded = np.ones(len(rows), bool), np.zeros(len(rows), np.int64)
    if request.around:
        shown = _neighbourhood(edges, having("id", catalog.chain(request.around)), request.hops)
        edges = edges.among(shown)
    total = int(shown.sum())
    if collapsed := 0 < request.max_nodes < total:
        hubs = having("type", map(str.lower, schema.hub_types))
        shown, folded, edges = _collapse(edges, shown, hubs, hubs & having("id", request.expand), request)

    places = np.flatnonzero(shown)
    found = catalog.summaries_of_rows(rows[places].tolist())
    entries = {place: found[rows.item(place)] for place in places.tolist()}
    in_order = sorted(entries, key=lambda at: (added.get(entries[at].row, -1), fold(entries[at].title), at))
    ends = zip(edges.sources.tolist(), edges.targets.tolist(), edges.kinds.tolist(), strict=True)
    return {
        "nodes": [_node(schema, entries[place], folded.item(place)) for place in in_order],
        "edges": [
            _edge(entries[source], entries[target], *edges.names[kind]) for source, target, kind in ends
        ],
        "total": total,
        "collapsed": collapsed,
    }


def _in_view(reading: Reading, request: GraphRequest) -> tuple[Ints, dict[int, int]]:
    """The rows in the order of their ids; and of those that `with_hubs` added, the order among them."""
    catalog, scope = reading.catalog, scope_of(reading, request)
    rows = catalog.rows(scope)
    hubs = _named_hubs(catalog, scope) if len(rows) and request.with_hubs else []
    added = {hub.row: order for order, hub in enumerate(hubs) if hub.row not in rows}
    rows = np.append(rows, np.fromiter(added, np.int64))
    if request.around:
        versions = catalog.chain(request.around)
        if not catalog.summaries(versions):
            raise not_found(request.around)
        near = survey.rows_of(catalog, "id", survey.ids_around(catalog, versions, request.hops))
        rows = rows[np.isin(rows, near)]
    by_id = survey.rows_by_id(catalog)
    return by_id[np.isin(by_id, rows)], added


def _named_hubs(catalog: Catalog, scope: Scope) -> list[Summary]:
    """In the version of the scope's time. A hub is no member of itself, so the scope leaves it out."""
    then = Scope(include_superseded=scope.include_superseded, as_of=scope.as_of, known_at=scope.known_at)
    versions = (catalog.version_in(hub, then) for hub in scope.hubs)
    return list({hub.id: hub for hub in versions if hub}.values())


def _node(schema: Schema, entry: Summary, folded: int) -> Node:
    node = Node(id=entry.id, title=entry.title, type=type_name(schema, entry.type), tags=list(entry.tags))
    if entry.expired:
        node["expired"] = True
    if not entry.current:
        node["superseded"] = True
    if folded:
        node["folded"] = folded
    return node


def _edge(source: Summary, target: Summary, link_type: str, edge: str) -> Edge:
    return {"source_id": source.id, "target_id": target.id, "type": link_type, "edge": edge}


def _neighbourhood(edges: Edges, centre: Mask, hops: int) -> Mask:
    """The centre's hubs are shown but not followed, as they would lead to the whole project."""
    memberships, links = edges[edges.are_memberships], edges[~edges.are_memberships]
    reached = centre.copy()

    def follow_links(nodes: Mask) -> None:
        touching = links[nodes[links.sources] | nodes[links.targets]]
        reached[touching.sources] = reached[touching.targets] = True

    follow_links(centre)
    reached[memberships.sources[centre[memberships.targets]]] = True
    if hops > 1:
        follow_links(reached)
    reached[memberships.targets[centre[memberships.sources]]] = True
    return reached


def _collapse(
    edges: Edges, nodes: Mask, hubs: Mask, expanded: Mask, request: GraphRequest
) -> tuple[Mask, Ints, Edges]:
    """Keeps, while there is room: the expanded hubs, their members, other hubs, then entries in no hub.

    Returns the nodes that are kept, how many each has folded into it, and their edges.
    """
    size, never = len(nodes), 4
    homes = edges[edges.are_memberships & hubs[edges.targets] & ~hubs[edges.sources]]
    degree = np.bincount(edges.sources, minlength=size) + np.bincount(edges.targets, minlength=size)
    ranks = np.select([expanded, hubs, nodes], [0, 2, 3], never)
    ranks[homes.sources] = never
    ranks[homes.sources[expanded[homes.targets]]] = 1
    ranks[~nodes] = never
    kept = np.zeros(size, bool)
    kept[np.lexsort((-degree, ranks))[: request.max_nodes]] = True
    kept &= ranks < never

    left = homes[~kept[homes.sources]]
    members, first = np.unique(left.sources, return_index=True)
    stands_for = np.arange(size)
    stands_for[members] = left.targets[first]
    edges = _inherited(edges, kept, stands_for, request.max_folded_links or None)
    return kept, np.bincount(left.targets, minlength=size), edges


def _inherited(edges: Edges, kept: Mask, stands_for: Ints, most: int | None) -> Edges:
    """A hub takes over its folded members' links. Where those are too many, the most repeated stay."""
    edges = edges[kept[edges.sources] | ~edges.are_memberships]
    moved = replace(edges, sources=stands_for[edges.sources], targets=stands_for[edges.targets])
    drawn = kept[moved.sources] & kept[moved.targets] & (moved.sources != moved.targets)
    moved, is_own = moved[drawn], (kept[edges.sources] & kept[edges.targets])[drawn]
    if not drawn.any():
        return moved
    _, edge_of_kind = np.unique([edge for _, edge in edges.names], return_inverse=True)
    order, starts = runs(moved.sources, moved.targets, edge_of_kind[moved.kinds])
    repeats = np.diff(starts, append=len(order))
    stays = np.logical_or.reduceat(is_own[order], starts)
    inherited = np.flatnonzero(~stays)
    stays[inherited[np.argsort(-repeats[inherited], kind="stable")[:most]]] = True
    first, last = order[starts[stays]], order[(starts + repeats - 1)[stays]]
    return moved[last[np.argsort(first)]]
