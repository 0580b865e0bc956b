// The number beside Review in the navigation: the pairs and ends that wait for someone.

import { get, spaceName, writes } from "./api.js";
import { fill, h } from "./dom.js";

const FRESH_MS = 60_000; // counting reads the whole memory, so browsing does not ask at every step
const tab = document.querySelector("[data-tab=review]");
let counted = {};

export async function loadAgenda(signal) {
  const asked = { at: performance.now(), writes: writes.count, space: spaceName() };
  const agenda = await get("/agenda", {}, signal);
  const total = agenda.pairs_total + agenda.expiring_total;
  const figure = total > 99 ? "99+" : total;
  fill(tab, "Review", total > 0 && [" ", h("span.badge.warn", figure)]);
  tab.ariaLabel = total ? `Review, ${figure} waiting` : null;
  counted = asked;
  return agenda;
}

export function countWaiting(signal) {
  if (counted.space !== spaceName()) {
    counted = {};
    fill(tab, "Review").ariaLabel = null;
  }
  if (counted.writes === writes.count && performance.now() - counted.at < FRESH_MS) return;
  loadAgenda(signal).catch(() => null); // Review itself says what is wrong
}
