// While a large index is built, a view has only a part of the entries, and must not pass for the whole.

import { redraw } from "./address.js";
import { partialReplies } from "./api.js";
import { fill, h } from "./dom.js";

const bar = document.getElementById("unfinished-bar");

/** Call when a view is opened. */
export function presumeWhole() {
  bar.hidden = true;
}

export const isUnfinished = () => !bar.hidden;

/** In place of any word that there is nothing. */
export const notIndexedYet = () =>
  h("div.state", h("h2", "Nothing indexed here yet"), h("p", "The files are safe, and are being read."));

fill(
  bar,
  h("span", "The index is being built, so entries may be missing here."),
  h("button.small.push", { onclick: () => redraw() }, "Look again"),
);
partialReplies.addEventListener("reply", () => {
  bar.hidden = false;
});
