// Picks the view for the address, and shows it with its loading and error states.

import { watchActivity } from "./activity.js";
import { drawWith, navigate, params, redraw, setParams } from "./address.js";
import { refreshSession, session, spaceName } from "./api.js";
import { fill, openOnKeys } from "./dom.js";
import { spaceToEditIn } from "./editor/space.js";
import { editorView } from "./editor/view.js";
import { graphView } from "./graph/view.js";
import { loadSchema } from "./schema.js";
import { drawSpaceBar } from "./space_bar.js";
import { isElsewhere, spaceLabel } from "./spaces.js";
import { failure, loading } from "./states.js";
import { aimTabs, currentTab, portableTo } from "./tabs.js";
import { isUnfinished, presumeWhole } from "./unfinished.js";
import { connectView } from "./views/connect.js";
import { entryView } from "./views/entry.js";
import { healthView } from "./views/health.js";
import { listView } from "./views/list.js";
import { reviewView } from "./views/review.js";
import { usageView } from "./views/usage.js";
import { countWaiting } from "./waiting.js";
import { markExample } from "./welcome.js";
import { spaceToShow } from "./whereabouts.js";

// A view is `async ({ id, params, place, signal }) => ({ title, element })`; the signal ends when it is left.
// It may add `place()`, whose result it is given on a return, and `stepTo(place)`, true if it has followed Back itself.
// A fourth item takes the same, and finds the space of the entry that the address names.
const ROUTES = [
  [/^\/$/, "graph", graphView, ({ params, signal }) => spaceToShow(params.around ?? params.entry, signal)],
  [/^\/entries$/, "entries", listView],
  [/^\/entries\/([^/]+)$/, "entries", entryView, ({ id, signal }) => spaceToShow(id, signal)],
  [/^\/(?:new|entries\/([^/]+)\/edit)$/, "entries", editorView, spaceToEditIn],
  [/^\/review$/, "review", reviewView],
  [/^\/doctor$/, "health", healthView],
  [/^\/usage$/, "usage", usageView],
  [/^\/connect$/, "connect", connectView],
];
const main = document.getElementById("main");
const routeOf = (path) => ROUTES.find(([pattern]) => pattern.test(path));
let leaving, shownAt;
let shown = null; // the view of the address, once it is on the page

async function show({ again: afterChange, back, place }) {
  if (back && shown?.stepTo?.(place)) return;
  shown = null;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const route = routeOf(location.pathname);
  const [, tab] = route;
  for (const link of document.querySelectorAll("[data-tab]")) {
    link.ariaCurrent = link.dataset.tab === tab ? "page" : null;
  }
  drawSpaceBar();
  watchActivity();
  presumeWhole();
  main.ariaBusy = "true";
  // Drawn again after a change, a view stays in sight and keeps its place.
  const again = afterChange || shownAt === location.href;
  const slow = setTimeout(() => signal.aborted || again || fill(main, loading()), 200);
  const view = await load(route, place, signal).catch((error) => ({
    title: "Not available",
    element: signal.aborted || failure(error, redraw),
  }));
  clearTimeout(slow);
  if (signal.aborted) return;
  drawSpaceBar();
  const otherSpace = spaceName() !== session.spaces[0].name && spaceLabel(spaceName());
  document.title = [view.title, otherSpace, session.team, "Inkwell"].filter(Boolean).join(" · ");
  const scrollTop = again && !back ? main.scrollTop : (place?.scrollTop ?? 0);
  const rowNow = again && followFocusedRow();
  Object.assign(fill(main, view.element), { ariaBusy: null, scrollTop });
  [shown, shownAt] = [view, location.href];
  const followed = !again && place?.link && main.querySelector(`a[href="${CSS.escape(place.link)}"]`);
  ((rowNow && rowNow()) || followed || main.querySelector("[data-focus]") || main).focus({ preventScroll: true });
  if (!isUnfinished()) countWaiting(); // a part would give a wrong figure, and slowly
  markExample(signal);
}

function placeInView() {
  const link = document.activeElement.closest("#main a")?.getAttribute("href");
  return shown && { scrollTop: main.scrollTop, link, ...shown.place?.() };
}

async function load([pattern, , view, findSpace], place, signal) {
  const id = location.pathname.match(pattern)[1];
  // The page came with a fresh session. Later, this tab must not show its person's drafts to the next one.
  if (shownAt && session.team && !(await refreshSession(signal))) {
    location.reload();
    return { element: loading() };
  }
  const space = await findSpace?.({ id, params: params(), signal });
  signal.throwIfAborted();
  if (isElsewhere(space)) setParams({ space });
  await loadSchema(signal);
  return view({ id, params: params(), place, signal });
}

/** A way to find the row that takes the focused one's place, so that a list can be worked through by keyboard. */
function followFocusedRow() {
  const row = document.activeElement.closest("[data-list] > li");
  if (!row) return null;
  const { children, dataset } = row.parentElement;
  const place = [...children].indexOf(row);
  return () => {
    const rows = main.querySelectorAll(`[data-list="${dataset.list}"] > li`);
    return rows.length > 0 && Object.assign(rows[Math.min(place, rows.length - 1)], { tabIndex: -1 });
  };
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (link.matches(".skip")) main.focus();
  else if (link.target || link.origin !== location.origin || !routeOf(link.pathname)) return;
  else navigate(link.href);
  event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const search = main.querySelector("[type=search]");
  if (event.key !== "/" || !search || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
  search.select();
});

const switcher = document.getElementById("team");
switcher?.addEventListener("keydown", openOnKeys);
switcher?.addEventListener("change", () => {
  const [team, { pathname }] = [switcher.value, currentTab()];
  // This page shows its own team until the next has loaded, and again after Back.
  switcher.value = session.team;
  location.assign(`${pathname}?${new URLSearchParams({ team, ...portableTo(pathname) })}`);
});

drawWith({ show, place: placeInView, moved: aimTabs });
