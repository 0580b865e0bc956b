// Judging entries and changing single fields, such as their ends.
// Each call names the revisions that were seen, and offers its Undo.

import { redraw, setParams } from "./address.js";
import { h } from "./dom.js";
import { actionButton, confirmed, toast } from "./feedback.js";
import { day, joined, moment, today } from "./format.js";
import { repeatable } from "./repeatable.js";

const USUAL_EXTENSION_MS = 30 * 86_400_000;
const OUTCOMES = {
  replaces: (kept, other) => `${nameOf(kept, other)} replaces ${nameOf(other, kept)}.`,
  same: (kept, other) => `Kept ${nameOf(kept, other)}. Links to the other now lead to it.`,
  both_hold: () => "Both hold. The pair returns only if a text changes.",
  still_holds: (kept) => `“${kept.title}” still holds.`,
};

/** Two of one title are told apart by when and by whom they were written. */
function nameOf({ title, recorded_at, author }, other) {
  const origin = title === other.title && joined(recorded_at && moment(recorded_at), author);
  return origin ? `“${title}” (${origin})` : `“${title}”`;
}

async function done({ unchanged }, text, undo) {
  const action = actionButton("button.small", "Undo", async () => {
    toast((await undo()).unchanged ? "That was already undone." : "Undone.");
    await redraw();
  });
  toast(unchanged ? "That was already done." : text, { action: unchanged ? undefined : action });
  await redraw();
}

export function verdictButton(label, verdict, kept, other, selector = "button.small") {
  const { judge, takeBack } = repeatable();
  return actionButton(selector, label, async () => {
    const reply = await judge(kept, verdict, other);
    setParams({ pair: "" });
    await done(reply, OUTCOMES[verdict](kept, other), () =>
      takeBack(kept.id, { verdict, other_id: other?.id, if_revision: reply.revision }),
    );
  });
}

export const stillHoldsButton = (entry, selector) => verdictButton("Still holds", "still_holds", entry, null, selector);

/** A way to change some of an entry's fields in place. */
export function amending(entry) {
  const { amend, restore } = repeatable();
  return async (fields, outcome) => {
    const reply = await amend(entry, fields);
    await done(reply, outcome, () => restore(entry.id, { revision: entry.revision, if_revision: reply.revision }));
  };
}

/** For an entry with a `valid_until`. */
export function endButtons(entry) {
  const { title, valid_until } = entry;
  const amend = amending(entry);
  const endAt = (end) =>
    amend({ valid_until: end }, end ? `“${title}” holds until ${day(end)}.` : `“${title}” has no end now.`);

  async function extend() {
    const usual = new Date(Math.max(Date.parse(valid_until), Date.now()) + USUAL_EXTENSION_MS);
    const value = usual.toISOString().slice(0, 10);
    const input = h("input", { type: "date", required: true, min: today(), max: "9999-12-31", value });
    const body = [h("p.wrap", title), h("label.field", h("span", "Valid until"), input)];
    if (await confirmed("Extend this entry?", body, "Extend")) await endAt(input.value);
  }

  return [actionButton("button.small", "Extend…", extend), actionButton("button.small", "No end", () => endAt(""))];
}
