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

/** Makes an edit this tab's: its own, or else one that another tab left. Those that are stored by now go. */
function findUnsaved() {
  for (const draft of [drafts.kept, ...drafts.others()].filter(Boolean)) {
    drafts.take(draft);
    if (draft.text !== box.defaultValue) return true;
    drafts.clear();
  }
  return false;
}

if (state === "refused") {
  keep();
} else if (state === "saved") {
  drafts.clear();
} else if (findUnsaved()) {
  box.value = drafts.kept.text;
  expected.value = drafts.kept.version;
  note.hidden = false;
}

box.addEventListener("input", keep);
for (const link of document.querySelectorAll("[data-discard]")) link.addEventListener("click", () => drafts.clear());
