// Sends a draft so that it is stored once, even if the reply to an earlier attempt was lost.

import { randomId } from "../../drafts.js";
import { h } from "../dom.js";
import { confirmed } from "../feedback.js";
import { entryLink } from "../parts.js";
import { argumentsOf, isStoredAs } from "./draft.js";

// After these, nobody knows whether the write took place.
const OPEN_ENDED = ["unreachable", "internal_error"];
const MOST_UNANSWERED = 5;

/** The server's reply, or nothing if the user thought better of it. A conflict carries the entry as `theirs`. */
export async function saveDraft({ draft, entry, supersede, store, api }, signal) {
  async function attempt(values) {
    const { unanswered: before = [], ...sent } = draft;
    // Noted first, since the tab may close before the reply.
    draft.unanswered = [sent, ...before].slice(0, MOST_UNANSWERED);
    if (!values.entry_id) draft.draft_id ||= randomId();
    store.save(draft);
    try {
      // Forced, since a new entry must never overwrite one that happens to have its title.
      return await (values.entry_id
        ? api.send("POST", "/entries", values, signal)
        : api.send("POST", "/drafts", { ...values, draft_id: draft.draft_id, force: true }, signal));
    } catch (error) {
      if (OPEN_ENDED.includes(error.code)) throw error;
      draft.unanswered = before;
      store.save(draft);
      // The version before began later on the chosen day, and only a day can be typed.
      const earliest = error.reply?.earliest;
      if (earliest?.slice(0, 10) !== values.valid_at || !earliest) throw error;
      return attempt({ ...values, valid_at: earliest });
    }
  }

  const values = argumentsOf(draft, entry, supersede);
  // After a lost reply, the twin might be this very entry.
  const mayBeKnown = !draft.entry_id && !draft.unanswered?.length;
  if (mayBeKnown && !(await isWantedDespiteTwins(values, api, signal))) return null;
  try {
    return await attempt(values);
  } catch (error) {
    if (!error.reply?.current_id) throw error;
    const theirs = await api.get(`/entries/${error.reply.current_id}`, {}, signal);
    const action = !draft.entry_id ? "created" : supersede ? "superseded" : "updated";
    const mayBeMine = action !== "superseded" || theirs.id !== draft.entry_id;
    if (mayBeMine && isStoredAs(draft, theirs)) return { id: theirs.id, action, warnings: [] };
    if (!(mayBeMine && draft.unanswered.some((sent) => isStoredAs(sent, theirs)))) throw Object.assign(error, { theirs });
    // An earlier attempt arrived. What was typed since corrects it.
    const correction = { ...draft, entry_id: theirs.id, if_revision: theirs.revision };
    return { ...(await attempt(argumentsOf(correction, theirs, false))), action };
  }
}

async function isWantedDespiteTwins(values, { send }, signal) {
  const { possible_duplicates: twins } = await send("POST", "/preview", values, signal);
  const list = h(
    "div.relations",
    h(
      "ul",
      twins.map((twin) => h("li", entryLink(twin))),
    ),
  );
  for (const link of list.querySelectorAll("a")) link.target = "_blank";
  return !twins.length || confirmed("This may be known already", list, "Create anyway");
}
