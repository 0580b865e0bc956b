// The graph route's reply as nodes, edges and clusters that refer to each other.

import { isHub, typeNames } from "../schema.js";

export const isHollow = ({ superseded, expired }) => superseded || expired;

export function buildModel(reply) {
  const nodes = reply.nodes.map((node, number) => ({
    ...node,
    number,
    hub: isHub(node.type),
    neighbours: new Set(),
    links: 0,
    x: 0,
    y: 0,
  }));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const edges = reply.edges.map(({ source_id, target_id, edge }) => ({
    source: byId.get(source_id),
    target: byId.get(target_id),
    kind: edge,
  }));
  const clusters = new Map(nodes.filter((node) => node.hub).map((hub) => [hub, { id: hub.id, hub, members: [] }]));
  const loose = { id: "", members: [] };

  for (const edge of edges) {
    const { source, target } = edge;
    source.neighbours.add(target);
    target.neighbours.add(source);
    // An entry in several hubs sits with the first; its other memberships cross over like links.
    edge.spoke = edge.kind === "part_of" && target.hub && !source.hub && !source.cluster;
    if (edge.spoke) source.cluster = clusters.get(target);
    else (source.links++, target.links++);
  }
  const order = typeNames();
  for (const node of nodes.toSorted((a, b) => order.indexOf(a.type) - order.indexOf(b.type))) {
    node.cluster ??= clusters.get(node) ?? loose;
    if (!node.hub) node.cluster.members.push(node);
  }
  for (const node of nodes) node.size = sizeOf(node);
  return {
    nodes,
    edges,
    byId,
    clusters: [...clusters.values(), ...(loose.members.length ? [loose] : [])],
    byImportance: nodes.toSorted((a, b) => b.size - a.size),
  };
}

function sizeOf(node) {
  if (!node.hub) return 4 + Math.min(3.5, 1.1 * Math.sqrt(node.links));
  if (node.folded && !node.cluster.members.length) return 14 + Math.min(60, Math.sqrt(node.folded));
  return 9 + 0.5 * Math.min(40, Math.sqrt(node.cluster.members.length));
}

/** What the worker needs. Clusters start where they were `before`; with `exactly`, an unchanged graph stays as it was. */
export function layoutInput({ nodes, clusters, edges }, { before, exactly, aspect }) {
  const starts = new Map(before?.discs);
  const places = new Map(exactly && before.places ? before.places : []);
  const unchanged =
    places.size === nodes.length &&
    nodes.every(({ id }) => places.has(id)) &&
    clusters.every(({ id, members }) => starts.get(id)?.members === members.length);
  return {
    aspect,
    places: unchanged && nodes.map(({ id }) => places.get(id)),
    links: edges.filter((edge) => !edge.spoke).map(({ source, target }) => [source.number, target.number]),
    clusters: clusters.map(({ id, hub, members }) => ({
      hub: hub?.number,
      members: members.map((node) => node.number),
      least: 2 * (hub?.size ?? 0),
      start: starts.get(id),
    })),
  };
}
