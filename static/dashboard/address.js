// The page's address, which holds all that is needed to show a view again.

import { queryString, session, spaceName } from "./api.js";
import { keepPlace, placeAt, storePlaces } from "./places.js";

/** In the shown space, unless `params` has another. The team's own goes without saying. */
export function href(path, params) {
  const space = params?.space ?? spaceName();
  return path + queryString({ ...params, space: space !== session.spaces[0].name && space });
}

export const entryHref = (id, params) => href(`/entries/${id}`, params);
export const params = () => Object.fromEntries(new URLSearchParams(location.search));

let page;
let step = history.state?.step ?? newStep(); // names the entry in the browser's history

function newStep() {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/**
 * `show({ again, back, place })` draws the view of the address, and settles once that is on the page.
 * `place()` tells where the visitor is in it, if it is there yet. `moved()` is called when the address changes.
 */
export function drawWith(given) {
  page = given;
  addEventListener("popstate", () => {
    leaveStep(history.state?.step ?? newStep());
    write("replaceState", location.href);
    page.show({ back: true, place: placeAt(step) });
  });
  addEventListener("pagehide", () => (leaveStep(step), storePlaces()));
  setParams({}); // names the team, as a colleague's first may be another
  page.show({ place: placeAt(step) });
}

function leaveStep(next) {
  const place = page.place();
  if (place) keepPlace(step, place);
  step = next;
}

function write(method, url) {
  history[method]({ step }, "", url);
  page.moved();
}

export function navigate(url, { replace = false } = {}) {
  const stays = new URL(url, location.href).href === location.href;
  leaveStep(newStep());
  write(replace || stays ? "replaceState" : "pushState", url);
  return page.show({});
}

export const redraw = () => page.show({ again: true, place: page.place() ?? placeAt(step) });

/** Notes a change within a view, without drawing it anew. With `asStep`, Back takes it back. */
export function setParams(changes, { asStep = false } = {}) {
  const url = href(location.pathname, { ...params(), ...changes });
  const adds = asStep && url !== href(location.pathname, params());
  if (adds) leaveStep(newStep());
  write(adds ? "pushState" : "replaceState", url);
}
