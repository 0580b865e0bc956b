// Why a save failed, with a way on.

import { entryHref } from "../address.js";
import { diffView } from "../diff.js";
import { h } from "../dom.js";
import { mentioned, namesOf } from "../names.js";
import { inPlainWords, isOutOfReach, isReadOnly } from "../refusals.js";
import { hasSpaces, spaceLabel } from "../spaces.js";
import { holderOf, wasMovedOut } from "../whereabouts.js";
import { argumentsOf } from "./draft.js";

/** `saveWith(changes)` changes the draft and saves again. */
export async function explain(error, { draft, entry, supersede, space, api }, saveWith, signal) {
  const saveAs = (label, changes) => h("button.small", { type: "button", onclick: () => saveWith(changes) }, label);
  if (error.code === "unauthorized") {
    return h(
      "p.notice.bad",
      "Your login has ended, and your draft is kept. ",
      h("a", { href: "/login", target: "_blank" }, "Log in again"),
      ", then save.",
    );
  }
  if (error.code === "unreachable") {
    const text = "The server did not answer. Your draft is kept, and trying again will not store it twice.";
    return h("div.notice.bad.row", text, saveAs("Try again", {}));
  }
  if (error.code === "team_gone") return h("p.notice.bad", `${error.message} Copy your text before you leave this page.`);
  const holder = draft.entry_id && hasSpaces() && (await holderOf(draft.entry_id, signal, space).catch(() => null));
  if (isOutOfReach(error) || (isReadOnly(error) && (!holder || holder === space))) {
    return h("p.notice.bad", "You may no longer write to this space. Your draft is kept.");
  }
  const saveAsNew = saveAs("Save as a new entry", { entry_id: "", if_revision: "", draft_id: "", unanswered: [] });
  if (holder && holder !== space) {
    return h(
      "div.notice.bad.row",
      `This entry was moved to ${spaceLabel(holder)} meanwhile. Your draft stays in ${spaceLabel(space)}.`,
      h("a", { href: entryHref(draft.entry_id, { space: holder }), target: "_blank" }, "Open the entry"),
      saveAsNew,
    );
  }
  const goneId = error.reply?.id;
  if (goneId) {
    const past = await api.get(`/entries/${goneId}/history`, {}, signal).catch(() => null);
    const deed = past && wasMovedOut(past, goneId) ? "moved this entry away" : "deleted this entry";
    return h("div.notice.bad.row", error.reply.for_people ?? `Someone ${deed} meanwhile.`, saveAsNew);
  }
  const { theirs } = error;
  if (!theirs) return h("p.notice.bad", inPlainWords(error));
  const { valid_at, valid_until = theirs.valid_until, ...sent } = argumentsOf(draft, entry, supersede);
  const mine = { ...sent, id: theirs.id, type: draft.entry_type, valid_at: valid_at || theirs.valid_at, valid_until };
  const names = await namesOf([theirs, mine].flatMap(mentioned)).catch(() => ({}));
  return h(
    "div.notice.bad.stack",
    h("p", "Someone changed this entry meanwhile. Your draft is kept; this is what it would do to their text:"),
    diffView(theirs, mine, names),
    h(
      "div.row",
      saveAs("Save mine over theirs", { entry_id: theirs.id, if_revision: theirs.revision }),
      saveAsNew,
      h("a", { href: entryHref(theirs.id), target: "_blank" }, "Open theirs"),
    ),
  );
}
