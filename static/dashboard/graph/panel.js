// What the panel beside the graph holds: one entry, or a search's hits.

import { entryHref, href } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { filtersForList, versionParams } from "../filter_params.js";
import { count, day, joined } from "../format.js";
import { entryLink, prose, tagLinks, typeBadge } from "../parts.js";
import { canWrite, hasSpaces, isElsewhere, spaceLabel } from "../spaces.js";
import { byline, marks, rivals } from "../standing.js";
import { relationsOf } from "../views/relations.js";

const closeButton = (close) => h("button.quiet.small.push", { "aria-label": "Close", onclick: close }, "✕");

export const noticeAlone = (notice, close) => [h("div.row", closeButton(close)), notice];

/** The entry of a node, with the `successor` of an old version. */
export async function loadInspected({ id }, signal) {
  const entry = await get(`/entries/${id}/rendered`, versionParams(), signal);
  if (!entry.superseded_by) return entry;
  const { versions } = await get(`/entries/${id}/history`, {}, signal);
  const named = (id) => versions.find((version) => version.id === id && !version.forgotten_at);
  return { ...entry, successor: named(entry.superseded_by), current: named(entry.current_id) };
}

function succession({ successor, current }) {
  const link = ({ id, title }) => entryLink({ id, title });
  return h(
    "p.notice.warn",
    "Superseded by ",
    successor ? link(successor) : "a version that is no longer here",
    ".",
    current && current !== successor && [" The current version is ", link(current), "."],
  );
}

export function inspector(entry, { notice, close, viewButtons }) {
  const { as_of } = versionParams();
  return [
    h("div.row", typeBadge(entry.type), marks({ ...entry, superseded: entry.superseded_by }), closeButton(close)),
    notice,
    h("h2.large", entry.title),
    h(
      "div.row",
      h("a.button.small", { href: entryHref(entry.id, { as_of }) }, "Open"),
      canWrite() &&
        !entry.superseded_by &&
        h("a.button.small", { href: href(`/entries/${entry.id}/edit`) }, "Edit"),
      viewButtons,
    ),
    entry.superseded_by && succession(entry),
    rivals(entry, as_of),
    prose(entry, { as_of }),
    entry.tags.length > 0 && h("div.tags", tagLinks(entry.tags)),
    h("small.muted", [entry.author, entry.valid_at && `true since ${day(entry.valid_at)}`].filter(Boolean).join(" · ")),
    relationsOf(entry, { as_of }),
  ];
}

export function hitList({ results, confidence }) {
  const heading = !results.length
    ? "Nothing found"
    : confidence === "low"
      ? "Nothing convincing; the nearest"
      : count(results.length, "result");
  const items = results.map((hit) => {
    // The link names any other space itself.
    const here = hasSpaces() && !isElsewhere(hit.space) && spaceLabel(hit.space);
    const facts = joined(here, hit.hubs.join(", "), byline(hit));
    return h("li", entryLink(hit, versionParams()), h("small.muted", facts, " ", marks(hit)));
  });
  const all = results.length > 0 && h("a", { href: href("/entries", filtersForList()) }, "List all results");
  return [h("section.relations.hits", h("h3", heading), h("ul", items)), all];
}
