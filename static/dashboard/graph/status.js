// The line that says what the graph shows.

import { href, params } from "../address.js";
import { h } from "../dom.js";
import { filtersForList, timeFilters } from "../filter_params.js";
import { count, entries, number } from "../format.js";

export const wholeGraphLink = () => h("a.button.small", { href: href("/", timeFilters()) }, "Show the whole graph");

export function describe({ nodes, edges, total, collapsed }) {
  const links = edges.filter((edge) => edge.edge !== "part_of").length;
  return [
    collapsed
      ? `${number(nodes.length)} of ${entries(total)} · double-click a hub to expand it`
      : `${entries(total)} · ${count(links, "link")}`,
    collapsed && h("a.button.small", { href: href("/entries", filtersForList()) }, "List them"),
    params().around && wholeGraphLink(),
  ];
}
