"""The whole memory as nodes and edges."""

from inkwell.domain.schema import Schema
from inkwell.index.catalog import Catalog, Scope
from inkwell.memory.replies import Reply, type_name


def graph(catalog: Catalog, schema: Schema, scope: Scope) -> Reply:
    """An edge to a version that is out of view leads to the version that is in it."""
    nodes = catalog.page(scope)
    heads = catalog.heads()
    in_view = {node.id for node in nodes}
    stand_ins = {
        heads[node.id]: node.id for node in sorted(nodes, key=lambda node: node.current) if node.id in heads
    }
    ids_by_row = {node.row: node.id for node in nodes}

    written = [(node.id, hub, "part_of", "part_of") for node in nodes for hub in node.part_of]
    written += [
        (ids_by_row[row], link.target, link.type, schema.edge(link.edge))
        for row, link in catalog.every_link()
        if row in ids_by_row
    ]
    edges = set()
    for source, named, link_type, edge in written:
        target = named if named in in_view else stand_ins.get(heads.get(named, ""))
        if target and target != source:
            edges.add((source, target, link_type, edge))
    return {
        "nodes": [
            {
                "id": node.id,
                "title": node.title,
                "type": type_name(schema, node.type),
                "tags": list(node.tags),
                **({} if node.current else {"superseded": True}),
            }
            for node in nodes
        ],
        "edges": [
            dict(zip(("source_id", "target_id", "type", "edge"), edge, strict=True)) for edge in sorted(edges)
        ],
    }
