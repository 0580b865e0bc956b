// The calls that change an entry. Each names the state that it expects, so a second one is refused.
// If what it asked for is so by then, as after a lost reply or a click in another tab, it answers `unchanged`.

import { apiOf } from "./api.js";
import { wasMovedOut } from "./whereabouts.js";

// No file is at this revision, so a call that names it fails once the entry is back.
export const STILL_DELETED = "forgotten";
export const NO_HISTORY = { versions: [], earlier_texts: [], events: [] };

const isAboutTheEntry = ({ code, reply }) => ["conflict", "not_found"].includes(code) && reply.argument !== "space";
const isLast = (version) => version?.current || (version?.expired && !version.superseded_by);
const saysTheSame = (one, other) => one && other && one.title === other.title && one.content === other.content;

/** Empty if there is no such entry, or no longer. */
export const historyOf = (id, api, signal) =>
  api
    .get(`/entries/${id}/history`, {}, signal)
    .catch((error) => (isAboutTheEntry(error) && error.code === "not_found" ? NO_HISTORY : Promise.reject(error)));

export function repeatable(api = apiOf()) {
  /** `isDone(version, history)` may answer with the version that the call would have made. */
  async function change(method, id, path, body, isDone) {
    try {
      return await api.send(method, `/entries/${id}${path}`, body);
    } catch (error) {
      if (!isAboutTheEntry(error)) throw error;
      const history = await historyOf(id, api).catch(() => Promise.reject(error));
      const version = history.versions.find((other) => other.id === id);
      const done = await isDone(version, history);
      if (!done) throw error;
      return { id: done.id ?? id, unchanged: true };
    }
  }

  return {
    bringBack: (id) => change("POST", id, "/undo", { if_revision: STILL_DELETED }, (now) => now && !now.forgotten_at),

    forget: (id, body) =>
      change("DELETE", id, "", body, (now, history) => {
        const meant = body.all_versions ? history.versions : [now].filter(Boolean);
        return !wasMovedOut(history, id) && meant.every((version) => version.forgotten_at && !body.purge);
      }),

    reinstate: (id, body) => change("POST", id, "/reinstate", body, isLast),

    restore: (id, body) =>
      change("POST", id, "/undo", body, (now, { earlier_texts, events: [last] }) => {
        const wanted = earlier_texts.find((text) => text.id === id && text.revision === body.revision);
        return last?.action === "restored" && last.before === body.if_revision && saysTheSame(now, wanted);
      }),

    supersedeWith({ id, revision }, text) {
      const { title, content, tags, part_of, type: entry_type, resource = "", asked_as = [] } = text;
      const fields = { title, content, tags, part_of, entry_type, resource, asked_as };
      return change("PATCH", id, "", { ...fields, supersede: true, if_revision: revision }, (_, { versions }) =>
        versions.find((next) => next.supersedes === id && isLast(next) && saysTheSame(next, text)),
      );
    },

    amend: ({ id, revision }, fields) =>
      change("PATCH", id, "", { ...fields, if_revision: revision }, (now) => {
        // An end is sent as a day, and read as that day's last moment.
        const has = (name) => String((name === "valid_until" ? now[name]?.slice(0, 10) : now[name]) ?? "");
        return isLast(now) && Object.entries(fields).every(([name, value]) => has(name) === String(value));
      }),

    retarget: ({ id, revision }) =>
      change("POST", id, "/retarget", { if_revision: revision }, async (now) => {
        if (!isLast(now)) return false;
        const { relations } = await api.get(`/entries/${id}`, { relations_limit: 100 });
        return relations.out.every((link) => [undefined, id].includes(link.current_id));
      }),

    // The server itself knows a verdict on a pair that stands already.
    judge: ({ id, revision, confirmed_at }, verdict, other) =>
      change(
        "POST",
        id,
        "/resolve",
        { verdict, other_id: other?.id, if_revision: revision, if_other_revision: other?.revision },
        (now, { events: [last] }) =>
          !other && last?.action === "resolved" && last.verdict === verdict && now?.confirmed_at !== confirmed_at,
      ),

    takeBack: (id, body) =>
      change("POST", id, "/resolve", { ...body, undo: true }, (_, { events }) => {
        const isIt = (event) => event.id === id && event.verdict === body.verdict && event.other_id === body.other_id;
        return events.find(isIt)?.action === "unresolved";
      }),
  };
}
