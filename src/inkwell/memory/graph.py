"""A memory as nodes and edges: whole, a neighbourhood, or hubs that stand for their members."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NotRequired

from typing_extensions import TypedDict

from inkwell.domain.errors import InvalidArgument
from inkwell.domain.schema import Schema
from inkwell.index.catalog import Catalog, Summary
from inkwell.index.scope import Scope
from inkwell.memory.items import scope_of
from inkwell.memory.reading import Reading
from inkwell.memory.replies import Named, type_name
from inkwell.memory.requests import GraphRequest
from inkwell.memory.writing import not_found

_MEMBERSHIP = "part_of"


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


def graph_view(reading: Reading, request: GraphRequest) -> GraphView:
    catalog, schema = reading.catalog, reading.schema
    if request.max_nodes < 0:
        raise InvalidArgument("max_nodes must not be negative. Leave it out for all.", argument="max_nodes")
    scope = scope_of(reading, request)
    entries = catalog.page(scope)
    if entries and request.with_hubs:
        entries += [hub for hub in _named_hubs(catalog, scope) if hub not in entries]
    view = _whole(catalog, schema, entries)
    if request.around:
        versions = catalog.chain(request.around)
        if not catalog.summaries(versions):
            raise not_found(request.around)
        view = _neighbourhood(view, versions, request.hops)
    total = len(view["nodes"])
    collapsed = 0 < request.max_nodes < total
    if collapsed:
        view = _collapse(view, schema, request.expand, request.max_nodes)
    return {**view, "total": total, "collapsed": collapsed}


def _named_hubs(catalog: Catalog, scope: Scope) -> list[Summary]:
    """In the version of the scope's time. A hub is no member of itself, so the scope leaves it out."""
    then = Scope(include_superseded=scope.include_superseded, as_of=scope.as_of, known_at=scope.known_at)
    versions = (catalog.version_in(hub, then) for hub in scope.hubs)
    return list({hub.id: hub for hub in versions if hub}.values())


def _whole(catalog: Catalog, schema: Schema, nodes: list[Summary]) -> Graph:
    """An edge to a version that is out of view leads to the version that is in it."""
    heads = catalog.heads()
    in_view = {node.id for node in nodes}
    stand_ins = {
        heads[node.id]: node.id for node in sorted(nodes, key=lambda node: node.current) if node.id in heads
    }
    ids_by_row = {node.row: node.id for node in nodes}

    written = [(node.id, hub, _MEMBERSHIP, _MEMBERSHIP) for node in nodes for hub in node.part_of]
    written += [
        (ids_by_row[row], link.target, link.type, schema.edge(link.edge))
        for row, link in catalog.every_link()
        if row in ids_by_row
    ]
    edges = set()
    for source, linked, link_type, edge in written:
        target = linked if linked in in_view else stand_ins.get(heads.get(linked, ""))
        if target and target != source:
            edges.add((source, target, link_type, edge))
    return {
        "nodes": [_node(schema, node) for node in nodes],
        "edges": [Edge(source_id=s, target_id=t, type=kind, edge=edge) for s, t, kind, edge in sorted(edges)],
    }


def _node(schema: Schema, entry: Summary) -> Node:
    node = Node(id=entry.id, title=entry.title, type=type_name(schema, entry.type), tags=list(entry.tags))
    if entry.expired:
        node["expired"] = True
    return node if entry.current else node | {"superseded": True}


def _neighbourhood(view: Graph, centre: Collection[str], hops: int) -> Graph:
    """The centre's hubs are shown but not followed, as they would lead to the whole project."""
    memberships = [_ends(edge) for edge in view["edges"] if edge["edge"] == _MEMBERSHIP]
    links = [_ends(edge) for edge in view["edges"] if edge["edge"] != _MEMBERSHIP]

    def linked_with(ids: Collection[str]) -> set[str]:
        return {end for ends in links if ends[0] in ids or ends[1] in ids for end in ends}

    reached = {*centre, *linked_with(centre), *(member for member, hub in memberships if hub in centre)}
    if hops > 1:
        reached |= linked_with(reached)
    reached |= {hub for member, hub in memberships if member in centre}
    return {
        "nodes": [node for node in view["nodes"] if node["id"] in reached],
        "edges": [edge for edge in view["edges"] if reached.issuperset(_ends(edge))],
    }


def _collapse(view: Graph, schema: Schema, expand: Collection[str], most: int) -> Graph:
    """Keeps, while there is room: the expanded hubs, their members, other hubs, then entries in no hub."""
    hubs = {node["id"] for node in view["nodes"] if node["type"] in schema.hub_types}
    homes: dict[str, list[str]] = defaultdict(list)
    degree: Counter[str] = Counter()
    for edge in view["edges"]:
        degree.update(_ends(edge))
        if edge["edge"] == _MEMBERSHIP and edge["target_id"] in hubs and edge["source_id"] not in hubs:
            homes[edge["source_id"]].append(edge["target_id"])

    ranks = {hub: 0 if hub in expand else 2 for hub in hubs}
    ranks |= {member: 1 for member, own in homes.items() if any(hub in expand for hub in own)}
    ranks |= {node["id"]: 3 for node in view["nodes"] if node["id"] not in hubs and node["id"] not in homes}
    kept = set(sorted(ranks, key=lambda id_: (ranks[id_], -degree[id_], id_))[:most])
    folded = Counter(hub for member, own in homes.items() if member not in kept for hub in own)

    edges = {}
    for edge in view["edges"]:
        source, target = (end if end in kept or end not in homes else homes[end][0] for end in _ends(edge))
        inherited_membership = edge["edge"] == _MEMBERSHIP and source != edge["source_id"]
        if source != target and {source, target} <= kept and not inherited_membership:
            edges[source, target, edge["edge"]] = edge | {"source_id": source, "target_id": target}
    return {
        "nodes": [
            node | {"folded": folded[node["id"]]} if folded[node["id"]] else node
            for node in view["nodes"]
            if node["id"] in kept
        ],
        "edges": list(edges.values()),
    }


def _ends(edge: Edge) -> tuple[str, str]:
    return edge["source_id"], edge["target_id"]
