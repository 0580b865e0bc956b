// All that was done to an entry and its other versions, newest first, each with what it changed.

import { entryHref, navigate } from "../address.js";
import { reinstateButton } from "../changes.js";
import { diffView } from "../diff.js";
import { fill, h } from "../dom.js";
import { subjectOf, verbOf, whoAndWhen } from "../events.js";
import { actionButton, confirmed, toast } from "../feedback.js";
import { mentioned, namesOf } from "../names.js";
import { section } from "../parts.js";
import { repeatable } from "../repeatable.js";
import { canWrite } from "../spaces.js";
import { wasMovedOut } from "../whereabouts.js";

/** The version that can be changed: the last, though it may have expired. */
export const headOf = ({ versions }) =>
  versions.findLast((version) => version.current || (version.expired && !version.superseded_by));

export async function timeline(history, shownId, signal) {
  const { versions, earlier_texts, events } = history;
  const calls = repeatable();
  const texts = [...versions, ...earlier_texts];
  const head = headOf(history);
  const judged = events.filter((event) => event.verdict || event.action === "reinstated");
  const ids = [...judged.flatMap(({ id, other_id }) => [id, other_id]), ...texts.flatMap(mentioned)];
  const names = await namesOf(ids, signal);
  const versionOf = (id) => versions.find((version) => version.id === id);
  const textOf = (id, revision) => texts.find((text) => text.id === id && text.revision === revision);
  const titleOf = (id) => (versionOf(id) ?? names[id])?.title;
  // Several lines of versions may meet in one entry, so a step says whose it is.
  const isMerged = versions.some((version) => version.judged_as);

  function step(event, place) {
    const after = textOf(event.id, event.after);
    const before = event.action === "superseded" ? versionOf(event.other_id) : textOf(event.id, event.before);
    const text = after ?? before;
    const version = versionOf(event.id);
    const isLatest = event === events.find((other) => other.id === event.id && other.after);
    const heading = [
      h("strong", verbOf(event)),
      h("span.muted", whoAndWhen(event, after)),
      isLatest && version?.current && h("span.badge.good", "current"),
      isLatest && version?.forgotten_at && !wasMovedOut(history, event.id) && h("span.badge.bad", "deleted"),
    ];
    const subject =
      (event.verdict ? event.other_id : event.action === "reinstated") &&
      subjectOf(event, titleOf(event.id), titleOf(event.other_id));
    if (subject || !text) return h("li", h("div.step", heading), subject && h("p.wrap", subject));
    const body = h("div.stack");
    const draw = () =>
      fill(
        body,
        diffView(before, after, names),
        h(
          "div.row",
          canWrite() && [
            head && text !== head && actionButton("button.small", "Restore this text", () => restore(text, head, calls)),
            isLatest && version && event.id !== shownId && reinstateButton(version, history),
          ],
          event.id !== shownId && h("a.button.small.quiet", { href: entryHref(event.id) }, "Open this version"),
        ),
      );
    const summary = h("summary.step", heading, isMerged && event.id !== shownId && h("span.wrap", text.title));
    const open = place === 0 && events.length > 1;
    return h("li", h("details", { open, ontoggle: ({ target }) => target.open && draw() }, summary, body));
  }

  return section(
    "Timeline",
    h("span.muted", "Times are in UTC.", history.truncated && " The oldest steps or texts are left out."),
    h("ol.timeline", events.map(step)),
  );
}

async function restore(text, current, calls) {
  const sameVersion = text.id === current.id;
  const how = sameVersion
    ? "It replaces the present text, which stays in the timeline."
    : "It becomes a new version, which supersedes the current one.";
  if (!(await confirmed("Restore this text?", h("p", how), "Restore"))) return;
  const { id, unchanged } = sameVersion
    ? await calls.restore(current.id, { revision: text.revision, if_revision: current.revision })
    : await calls.supersedeWith(current, text);
  toast(unchanged ? "That text is already back." : "Restored.");
  await navigate(entryHref(id), { replace: true });
}
