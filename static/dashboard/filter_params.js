// The filters in the address, and what links to other views keep of them.

import { params } from "./address.js";

export const FILTERS = ["entry_type", "part_of", "tags", "as_of", "include_superseded"];

const only = (names) => Object.fromEntries(Object.entries(params()).filter(([name]) => names.includes(name)));
const withSearch = () => only([...FILTERS, "q", "search_in"]);

export const activeFilters = () => only(FILTERS);
export const timeFilters = () => only(["as_of", "include_superseded"]);
export const pickedTags = () => params().tags?.split(",") ?? [];

/** For a link to one entry. Among old versions, a day would lead to another version than the one that was picked. */
export const versionParams = () => (params().include_superseded ? {} : only(["as_of"]));

/** The graph picks types in its legend, and the list takes one. */
export function filtersForList() {
  const { types, sort } = params();
  return { entry_type: !types?.includes(",") && types, ...withSearch(), sort };
}

export function filtersForGraph() {
  const { entry_type, ...others } = withSearch();
  return { ...others, types: entry_type };
}
