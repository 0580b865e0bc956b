// Deleting, erasing and bringing back, which several views offer. Each call names the state that it expects.

import { discardDraftsOf } from "../drafts.js";
import { entryHref, navigate, redraw } from "./address.js";
import { ApiError, apiOf } from "./api.js";
import { h } from "./dom.js";
import { actionButton, confirmed, toast } from "./feedback.js";
import { entries } from "./format.js";
import { historyOf, repeatable, STILL_DELETED } from "./repeatable.js";
import { wasMovedOut } from "./whereabouts.js";

const NOT_REACHED = "what other entries quote of it, backups, exports, version control and logs";

/** Deletes an entry, or erases one that is deleted. `then` runs if it went. */
export function forgetButton(selector, entry, then, { erase = Boolean(entry.forgotten_at) } = {}) {
  const api = apiOf();
  return actionButton(selector, erase ? "Erase" : "Delete", async () => (await forget(entry, erase, api)) && then());
}

export const leftBehind = ({ incoming = [] }) =>
  incoming.length ? `Health lists what still leads to it, in ${entries(incoming.length)}.` : "";

/** Asks first. True if the entry went. One that is deleted already can only be erased. */
async function forget({ id, title, revision, forgotten_at }, erase, api) {
  const { versions, events } = await historyOf(id, api);
  const now = versions.find((version) => version.id === id);
  const isLeftover = wasMovedOut({ events }, id);
  // A purge would go through, and erase only what the move left behind.
  if (isLeftover && !forgotten_at) throw new ApiError({ code: "conflict", error: "It was moved meanwhile." });
  if (!now || (now.forgotten_at && !erase)) {
    if (!now) discardDraftsOf([id]);
    toast(now ? "It is already deleted." : "It is already gone.");
    return true;
  }
  const setAside = events.filter(({ action }) => action === "reinstated").map(({ other_id }) => other_id);
  const everyId = [...new Set([...versions.map((version) => version.id), ...setAside])];
  const purge = h("input", { type: "checkbox", checked: erase });
  const all = h("input", { type: "checkbox" });
  const body = [
    erase
      ? h("p.wrap", `The text of “${title}” goes for good, with its history and its drafts in this browser.`)
      : h("p.wrap", `Agents will no longer find “${title}”. Health lists it, to bring back.`),
    isLeftover && h("p", "This erases what the move left here. The entry stays in the space that it went to."),
    everyId.length > 1 && h("label.check", all, `All ${everyId.length} versions, not only this one`),
    !erase && h("label.check", purge, "Erase its text for good, history and drafts included"),
  ];
  const verb = erase ? "Erase" : "Delete";
  if (!(await confirmed(`${verb} this entry?`, body, verb))) return false;
  const meant = all.checked ? everyId : [id];
  const if_revision = forgotten_at ? STILL_DELETED : revision;
  const reply = await repeatable(api)
    .forget(id, { purge: purge.checked, all_versions: all.checked, if_revision })
    .catch((error) => {
      // It may have gone through, and a second try no longer learns which versions there were.
      if (purge.checked && error.code === "unreachable") discardDraftsOf(meant);
      throw error;
    });
  const gone = reply.versions ?? meant;
  if (purge.checked) discardDraftsOf(gone);
  if (reply.unchanged) {
    toast(purge.checked ? "It is already gone." : "It is already deleted.");
  } else if (purge.checked) {
    const others = reply.other_versions.length ? "its other versions, " : "";
    toast(`Erased. Not reached: ${others}${NOT_REACHED}. ${leftBehind(reply)}`, { long: true });
  } else {
    toast(`Deleted. ${leftBehind(reply)}`, { action: bringBackButton(gone, "Undo", api) });
  }
  return true;
}

export function bringBackButton(ids, label = "Bring back", api = apiOf()) {
  return actionButton("button.small", label, async () => {
    const replies = [];
    for (const id of [ids].flat()) replies.push(await repeatable(api).bringBack(id));
    toast(replies.every((reply) => reply.unchanged) ? "It is already back." : "Brought back.");
    await redraw();
  });
}

/** For an old version that can be current again: one retired by a verdict, or the one before the last. */
export function reinstateButton(version, { versions, events }, { label = "Make current again", afterwards } = {}) {
  const { reinstate } = repeatable();
  const after = ({ id, superseded_by }) => superseded_by ?? versions.find((other) => other.supersedes === id)?.id;
  const in_place_of = after(version);
  if (!in_place_of || version.forgotten_at || wasMovedOut({ events }, in_place_of)) return null;
  const later = new Set();
  for (let next = version; next && !later.has(next); next = versions.find(({ id }) => id === after(next))) {
    later.add(next);
  }
  const present = version.judged_as ? [] : [...later].slice(1).filter((other) => !other.forgotten_at);
  if (present.some(({ id }) => id !== in_place_of)) return null;
  const [mistaken] = present;
  return actionButton("button.small", label, async () => {
    if (mistaken) {
      const body = h(
        "p.wrap",
        `The version after it, “${mistaken.title}”, is deleted. Health lists it, to bring back.`,
      );
      if (!(await confirmed("Make this version current again?", body, "Make current"))) return;
    }
    const if_other_revision = mistaken?.revision ?? STILL_DELETED;
    const { unchanged } = await reinstate(version.id, { in_place_of, if_other_revision });
    toast(unchanged ? "It is already current." : "It is current again.");
    await (afterwards ? afterwards() : navigate(entryHref(version.id), { replace: true }));
  });
}
