// The hubs to choose from. Where they are too many for a list, they are looked up as their title is typed.

import { fill, h, latest } from "./dom.js";
import { number } from "./format.js";
import { titleWithSpace } from "./spaces.js";

export const ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const MOST_LISTED = 500;
const MOST_OFFERED = 30;
const MOST_NAMED = 64;

/** `hubs` has the first ones, and those with these ids. Only if `isPartial` are there more. */
export async function loadHubs(api, ids, signal) {
  const { hubs, total } = await api.get("/hubs", { max_hubs: MOST_LISTED, also: named(ids) }, signal);
  return { api, hubs, total, isPartial: total > hubs.length };
}

const named = (ids) => ids.filter((id) => ID.test(id)).slice(0, MOST_NAMED).join(",");

export const hubWithId = (hubs, id) => hubs.find((hub) => hub.version_ids.includes(id));

/** Adds the hubs with these ids to the choice, where it lacks them. */
export async function includeHubs({ api, hubs, isPartial }, ids, signal) {
  const lacking = isPartial ? [...new Set(ids)].filter((id) => !hubWithId(hubs, id)) : [];
  for (let start = 0; start < lacking.length; start += MOST_NAMED) {
    const reply = await api.get("/hubs", { max_hubs: 1, also: named(lacking.slice(start)) }, signal);
    hubs.push(...reply.hubs.filter((hub) => !hubWithId(hubs, hub.id)));
  }
}

/** A text field and its offers. `choose` gets the id of the hub that was picked, or "" if the field was emptied. */
export function hubField({ api, hubs, total }, attributes, choose, viewSignal = new AbortController().signal) {
  const offers = h("datalist", { id: "hub-offers" });
  const offered = new Map();
  let settled;

  function settle() {
    const hub = offered.get(field.value.trim().toLowerCase());
    field.setCustomValidity(hub || !field.value.trim() ? "" : "Pick one of the hubs that are offered.");
    if (hub && !hubWithId(hubs, hub.id)) hubs.push(hub);
    if ((!hub && field.value.trim()) || field.value === settled) return;
    settled = field.value;
    choose(hub?.id ?? "");
  }

  async function lookUp(signal) {
    const reply = await api.get("/hubs", { q: field.value, max_hubs: MOST_OFFERED }, signal).catch(() => null);
    if (!reply) return;
    const options = reply.hubs.map((hub) => {
      const hasNamesake = reply.hubs.some((other) => other !== hub && titleWithSpace(other) === titleWithSpace(hub));
      const value = hasNamesake ? `${titleWithSpace(hub)} · ${hub.id.slice(0, 8)}` : titleWithSpace(hub);
      offered.set(value.toLowerCase(), hub);
      return h("option", { value });
    });
    fill(offers, options);
  }

  /** A title may be typed out before its offer has arrived. */
  async function pick() {
    if (field.value.trim() && !offered.has(field.value.trim().toLowerCase())) await lookUp(viewSignal);
    settle();
  }

  const offer = latest(lookUp, 120, viewSignal);
  const field = h("input.hub-field", {
    list: offers.id,
    placeholder: `${number(total)} hubs`,
    maxlength: 600,
    autocomplete: "off",
    ...attributes,
    onfocus: () => offer(0),
    oninput: () => offer(),
    onkeydown(event) {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault(); // it picks a hub, and must not send the form around it
      pick();
    },
    onchange: pick,
  });
  return [field, offers];
}
