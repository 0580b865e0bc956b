// Keeps an unsaved edit of the schema, with the version that it began from, so that saving it later still conflicts.

import { draftStore } from "../drafts.js";

const box = document.querySelector("textarea.schema");
const { expected } = box.form.elements;
const { team, author, state } = box.dataset;
const drafts = draftStore("schema", author, team);
const note = document.getElementById("draft");

function keep() {
  if (state !== "refused" && box.value === box.defaultValue) drafts.clear();
  else drafts.save({ text: box.value, version: expected.value });
}

if (state === "refused") {
  keep();
} else if (state === "saved" || drafts.kept?.text === box.defaultValue) {
  drafts.clear();
} else if (drafts.kept) {
  box.value = drafts.kept.text;
  expected.value = drafts.kept.version;
  note.hidden = false;
}

box.addEventListener("input", keep);
for (const link of document.querySelectorAll("[data-discard]")) link.addEventListener("click", () => drafts.clear());
