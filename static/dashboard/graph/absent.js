// What became of an entry that a link names and the graph lacks.

import { entryHref, params } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { day } from "../format.js";
import { ifFound, wasMovedOut } from "../whereabouts.js";

/** A `notice`, and the `node` of another of its versions if `byId` has one. */
export async function traceEntry(id, byId, signal) {
  const history = await ifFound(get(`/entries/${encodeURIComponent(id)}/history`, {}, signal));
  const asked = history?.versions.find((version) => version.id === id.toLowerCase());
  const say = (...words) => h("p.notice.warn", { role: "status" }, words);
  if (!asked) return { notice: say("The entry that this link names is not here. It may have been erased.") };
  const shown = byId.has(asked.id) ? asked : history.versions.findLast((version) => byId.has(version.id));
  if (shown === asked) return { node: byId.get(asked.id) };
  const instead = shown && (shown.current ? " This is the current version." : " This is another version of it.");
  const link = h("a", { href: entryHref(asked.id) }, asked.title);
  return { node: byId.get(shown?.id), notice: say("“", link, `” ${fateOf(asked, history)}.`, instead) };
}

function fateOf({ id, current, expired, forgotten_at }, history) {
  if (forgotten_at) return `was ${wasMovedOut(history, id) ? "moved away" : "deleted"} on ${day(forgotten_at)}`;
  if (params().as_of) return `is not in this view of ${day(params().as_of)}`;
  if (expired) return "has expired";
  return current ? "is outside this view: filtered out, or folded into its hub" : "has been superseded";
}
