// The number beside Review in the navigation: the pairs and ends that wait for someone.

import { get, spaceName, writes } from "./api.js";
import { fill, h } from "./dom.js";

const FRESH_MS = 60_000; // counting compares many entries, so browsing does not ask at every step
const tab = document.querySelector("[data-tab=review]");
let counted = {}; // also while the reply is on its way

export async function loadAgenda(signal) {
  const asked = { at: performance.now(), writes: writes.count, space: spaceName() };
  counted = asked;
  try {
    const agenda = await get("/agenda", {}, signal);
    if (counted === asked) show(agenda.pairs_total + agenda.expiring_total);
    return agenda;
  } catch (error) {
    if (counted === asked) counted = { space: asked.space };
    throw error;
  }
}

function show(total) {
  const figure = total > 99 ? "99+" : total;
  fill(tab, "Review", total > 0 && [" ", h("span.badge.warn", figure)]);
  tab.ariaLabel = total ? `Review, ${figure} waiting` : null;
}

/** The count outlives the view that asked for it: the server would go on with it anyway. */
export function countWaiting() {
  if (counted.space !== spaceName()) {
    counted = {};
    show(0);
  }
  if (counted.writes === writes.count && performance.now() - counted.at < FRESH_MS) return;
  loadAgenda().catch(() => null); // Review itself says what is wrong
}
