// Long jobs on the memory: in a bar below every view, or in place of the spinner while a view waits.

import { get, spaceName } from "./api.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";

const [FIRST_MS, BUSY_MS, IDLE_MS] = [700, 1500, 15_000];
// Each request keeps the login alive, so a page that nobody uses stops asking.
const ATTENTIVE_MS = 120_000;
const bar = document.getElementById("activity-bar");
let timer, asking, shownSpace, lookedAt;

/** Call when a view is opened. */
export function watchActivity() {
  if (shownSpace !== spaceName()) draw([]);
  shownSpace = spaceName();
  lookedAt = performance.now();
  askIn(FIRST_MS);
}

function askIn(delay) {
  clearTimeout(timer);
  asking?.abort();
  if (!document.hidden) timer = setTimeout(ask, delay);
}

async function ask() {
  asking = new AbortController();
  const { signal } = asking;
  const reply = await get("/activity", {}, signal).catch(() => null);
  if (signal.aborted) return;
  draw(reply?.jobs ?? []);
  if (!reply) return; // the view says what is wrong
  const isAttentive = performance.now() - lookedAt < ATTENTIVE_MS;
  if (reply.jobs.length || (isAttentive && spinner())) askIn(BUSY_MS);
  else if (isAttentive) askIn(IDLE_MS);
}

const spinner = () => document.querySelector("#main > .loading, .cover > .loading");

function draw(jobs) {
  const waiting = spinner();
  bar.hidden = !jobs.length || Boolean(waiting);
  fill(bar, !waiting && jobs.map(line));
  if (!waiting) return;
  waiting.querySelector(".jobs")?.remove();
  // A screen reader would read out every figure.
  if (jobs.length) waiting.append(h("div.jobs", { "aria-live": "off" }, jobs.map(line)));
}

function line({ stage, done, total }) {
  const meter = h("progress", { "aria-label": stage, max: total || null });
  if (total) meter.value = done;
  return h("div.job", h("span", stage), meter, total > 0 && h("span", `${number(done)} of ${number(total)}`));
}

document.addEventListener("visibilitychange", watchActivity);
