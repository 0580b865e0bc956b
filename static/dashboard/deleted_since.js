// A view of an earlier day lacks the entries that were deleted after it. This says which.

import { get } from "./api.js";
import { h } from "./dom.js";
import { activeFilters, pickedTags } from "./filter_params.js";
import { day, entries } from "./format.js";
import { entryLink, gradually } from "./parts.js";

const MOST_FORGOTTEN = 2000;

export const loadForgotten = (signal) => get("/forgotten", { max_entries: MOST_FORGOTTEN }, signal);

/** Null if there are none. */
export async function deletedSince(hubs, signal) {
  const { as_of, entry_type, part_of, include_superseded } = activeFilters();
  if (!as_of) return null;
  const hubIds = hubs.find(({ id }) => id === part_of)?.version_ids ?? [part_of];
  const isLater = (moment) => moment?.slice(0, 10) > as_of.slice(0, 10);
  const heldThen = ({ valid_at, valid_until, forgotten_at }) =>
    isLater(forgotten_at) && !isLater(valid_at) && (include_superseded || !(valid_until?.slice(0, 10) < as_of));
  const matches = (entry) =>
    (!entry_type || entry.type.toLowerCase() === entry_type.toLowerCase()) &&
    (!part_of || entry.part_of.some((id) => hubIds.includes(id))) &&
    pickedTags().every((tag) => entry.tags.includes(tag));
  const gone = (await loadForgotten(signal)).entries.filter(heldThen).filter(matches);
  if (!gone.length) return null;
  const fate = gone.some(({ moved }) => moved) ? "deleted or moved away" : "deleted";
  const row = (entry) => [h("div.what", entryLink(entry)), h("small.muted", day(entry.forgotten_at))];
  return h(
    "details.notice.deleted-since",
    h("summary", `Not shown: ${entries(gone.length)} ${fate} since ${day(as_of)}`),
    h("div.stack", gradually(gone, row, 10)),
  );
}
