// A draft holds the form's values as they were typed. These turn an entry into one, and one into a call.

import { today } from "../format.js";
import { isHub, ruleOf, typeNames } from "../schema.js";

const dayOf = (timestamp) => timestamp?.slice(0, 10) ?? "";
const listOf = (text, separator) =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

export function blankDraft(title = "", hubs) {
  // Most types need a hub, so a memory without one starts there.
  const entry_type = typeNames().find((type) => isHub(type) === !hubs.length) ?? typeNames()[0];
  const empty = { part_of: [], tags: "", asked_as: "", resource: "", valid_at: "", valid_until: "", pinned: false };
  return { title, entry_type, content: ruleOf(entry_type).template, ...empty };
}

export function draftOf(entry, supersede) {
  return {
    entry_id: entry.id,
    if_revision: entry.revision,
    entry_type: entry.type,
    title: entry.title,
    content: entry.content,
    part_of: entry.part_of,
    resource: entry.resource ?? "",
    tags: entry.tags.join(", "),
    asked_as: entry.asked_as?.join("\n") ?? "",
    valid_at: supersede ? "" : dayOf(entry.valid_at),
    valid_until: supersede && entry.expired ? "" : dayOf(entry.valid_until),
    pinned: Boolean(entry.pinned),
  };
}

/** `remember`'s arguments, for a draft of this entry or of none. */
export function argumentsOf({ draft_id, unanswered, ...draft }, entry, supersede) {
  const stored = entry ? draftOf(entry, supersede) : {};
  const tags = draft.tags === stored.tags ? entry.tags : listOf(draft.tags, ","); // a stored tag may hold a comma
  const all = { ...draft, tags, asked_as: listOf(draft.asked_as, "\n") };
  if (!draft.entry_id) return all;
  // What was left alone is left out: a day would cut a stored time short, and a stored type may be undeclared.
  const isDefault = draft.valid_at === (stored.valid_at ?? "") || (supersede && draft.valid_at === today());
  return {
    ...all,
    // With no day of its own, a fact is true since it was written.
    valid_at: isDefault ? "" : draft.valid_at || entry.recorded_at || new Date().toISOString(),
    valid_until: draft.valid_until === stored.valid_until ? undefined : draft.valid_until,
    entry_type: draft.entry_type === stored.entry_type && !ruleOf(entry.type) ? "" : draft.entry_type,
    supersede,
  };
}

/** Whether the entry is what saving the draft makes, once the server has tidied it. */
export function isStoredAs(draft, entry) {
  const line = (text) => text.trim().replace(/\s+/g, " ");
  const tag = (text) => line(text).toLowerCase().normalize().replace(/^[# ]+/, "");
  const set = (items) => [...new Set(items)].filter(Boolean).sort();
  const essence = (one) =>
    JSON.stringify([
      [line(one.title), one.content.trim(), one.entry_type, line(one.resource), one.pinned],
      [set(one.part_of), set(listOf(one.tags, ",").map(tag)), set(listOf(one.asked_as, "\n").map(line))],
      [one.valid_at || dayOf(entry.recorded_at), one.valid_until],
    ]);
  return essence(draft) === essence(draftOf(entry, false));
}
