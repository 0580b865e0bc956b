// The frame's links. They follow the space, and carry the filters between the graph and the list.

import { href, params } from "./address.js";
import { filtersForGraph, filtersForList } from "./filter_params.js";

// Hubs, tags, authors and selections belong to one memory. These mean the same in all.
const PORTABLE = ["q", "as_of", "include_superseded", "sort", "since", "days", "title"];

export const currentTab = () => document.querySelector("[data-tab][aria-current]");

/** What of this view holds at `path` in another space or team. */
export const portableTo = (path) =>
  Object.fromEntries(Object.entries(params()).filter(([name]) => path === location.pathname && PORTABLE.includes(name)));

export function aimTabs() {
  // A view's own tab starts it afresh.
  const carried = { "/": { entries: filtersForList }, "/entries": { graph: filtersForGraph } }[location.pathname];
  for (const link of document.querySelectorAll("[data-tab], .brand")) {
    link.href = href(link.pathname, carried?.[link.dataset.tab]?.());
  }
}
