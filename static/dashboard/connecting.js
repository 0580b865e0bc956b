// How to point an agent at this memory: the line to copy, and where its key comes from.

import { session } from "./api.js";
import { h } from "./dom.js";

export function whereTheKeyIs({ key_from }) {
  const standIn = h("code", "YOUR_KEY");
  const teamKeys = `/admin/teams/${encodeURIComponent(session.team)}/keys`;
  const words = {
    personal: [h("a", { href: "/admin/connect" }, "Make your personal key"), ", and put it in the place of ", standIn, "."],
    team: [
      ["Put a key of the team in the place of ", standIn, ". The server printed the first when it first started; "],
      [h("a", { href: teamKeys }, "make another"), " in the console."],
    ],
    owner: ["Put a key in the place of ", standIn, ": the one that you logged in with, or one from the team's owner."],
    server: ["Put the key that you logged in with in the place of ", standIn, "."],
  }[key_from];
  return words && h("p", words);
}

export function copyable({ title, text }) {
  const source = h("pre", text);
  async function onclick() {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, so leave the text ready for the keyboard.
      getSelection().selectAllChildren(source);
      button.textContent = "Selected";
    }
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  }
  const button = h("button.small", { type: "button", title: `Copy the set-up for ${title}`, onclick }, "Copy");
  return h("div.copyable", source, button);
}
