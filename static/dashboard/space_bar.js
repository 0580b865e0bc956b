// The strip that chooses the space, and the button that writes to it.

import { href, navigate, params } from "./address.js";
import { session, spaceName } from "./api.js";
import { fill, h, openOnKeys } from "./dom.js";
import { canWrite, hasSpaces, shownSpace, spaceOptions, writableSpaces } from "./spaces.js";
import { currentTab, portableTo } from "./tabs.js";

const bar = document.getElementById("space-bar");
const writing = document.getElementById("writing");
const switcher = h("select.small", { id: "space", onkeydown: openOnKeys, onchange: switchSpace });
const note = h("p.muted");
fill(bar, h("label.muted", { for: "space" }, "Space"), switcher, note);
let drawn;

function switchSpace() {
  const space = switcher.value;
  const path = location.pathname === "/new" ? "/new" : currentTab().pathname;
  // A search of all spaces would look the same after the switch.
  navigate(href(path, { ...portableTo(path), space, search_in: params().q && space }));
}

function describe({ kind, can_write }) {
  const whose = {
    personal: "Only you can read this.",
    team: "Your team's memory.",
    shared: "Shared with your team.",
  }[kind];
  return can_write ? whose : `${whose} Read only.`;
}

export function drawSpaceBar() {
  const state = JSON.stringify([spaceName(), session.spaces]);
  if (state === drawn) return; // the list may be open
  drawn = state;
  const shown = shownSpace();
  bar.hidden = !hasSpaces() && Boolean(shown);
  fill(switcher, spaceOptions(session.spaces, spaceName()));
  fill(note, shown ? describe(shown) : "Not in your reach.");
  const target = canWrite() ? shown : writableSpaces()[0];
  const newEntry = target && h("a.button.primary.small", { href: href("/new", { space: target.name }) }, "New entry");
  fill(writing, newEntry ?? h("span.badge", "Read only"));
}
