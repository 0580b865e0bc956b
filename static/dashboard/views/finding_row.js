// One finding in a person's words, with its remedy: buttons, or the edit that a file needs.

import { href, redraw } from "../address.js";
import { get } from "../api.js";
import { bringBackButton, forgetButton, reinstateButton } from "../changes.js";
import { h } from "../dom.js";
import { actionButton, toast } from "../feedback.js";
import { count, day } from "../format.js";
import { entryLink } from "../parts.js";
import { NO_HISTORY, repeatable } from "../repeatable.js";
import { ruleOf } from "../schema.js";
import { canWrite } from "../spaces.js";
import { pairHref } from "../standing.js";
import { amending, endButtons, stillHoldsButton } from "../verdicts.js";

// Of the keys that a type may require, those that the editor has a field for.
const FIELDS = { tags: "Tags", resource: "Resource", part_of: "Part of", valid_until: "Valid until" };

export const editButton = (id) => h("a.button.small.quiet", { href: href(`/entries/${id}/edit`) }, "Edit");

const file = (path, line) => h("code", `entries/${path}${line ? `:${line}` : ""}`);
const nameOfLost = ({ title, moved }) => (moved ? `“${title}”, which was moved away` : `the deleted “${title}”`);
const listed = (items) => items.map((item, place) => [place > 0 && ", ", item]);

/**
 * By kind, each of these is optional: `subject` in place of the entry's link, `text` below it, `buttons`, and
 * `needing(entry)` for buttons that name the entry's revision. Edit is offered unless `edit` is false.
 */
const REMEDIES = {
  unreadable_file: ({ path, line, reason }) => ({ subject: file(path, line), text: reason, edit: false }),

  merge_conflict: ({ id, path, line, reason }, { names }) => ({
    subject: names[id] ? undefined : file(path, line),
    text: [reason, names[id] && [" ", file(path, line)]],
    // Only the current version can be edited.
    needing: names[id] && ((entry) => !entry.superseded_by && editButton(id)),
    edit: false,
  }),

  possible_secret({ id, kind, path }, { forgotten }) {
    const deleted = forgotten.get(id);
    const erase = (entry) => forgetButton("button.small", entry, redraw, { erase: true });
    const place = path === `history/${id}` ? "an earlier text" : "its text";
    const advice = `${place}. An edit leaves it in the history: copy what you need to a new entry, then erase this one.`;
    return {
      text: `${kind} in ${deleted ? "this deleted entry." : advice}`,
      buttons: deleted && erase(deleted),
      needing: !deleted && erase,
      edit: false,
    };
  },

  duplicate_id: ({ paths: [served, ...others] }) => ({
    text: [
      ["They see ", file(served), ". Delete ", listed(others.map((path) => file(path)))],
      [", or delete the line ", h("code", "id:"), " there to make it an entry of its own."],
    ],
    edit: false,
  }),

  broken_version_chain({ id, reason }, { files }) {
    if (/has no file/.test(reason)) {
      const text = "The file of the version after it is gone. Put that back, or make this one current.";
      return { text, needing: (entry) => reinstateButton(entry, NO_HISTORY, { afterwards: redraw }), edit: false };
    }
    const [before, after] = ["supersedes:", "superseded_by:"].map((key) => h("code", key));
    const mend = /itself/.test(reason)
      ? ["It names itself as another version. Delete the line ", before, " or ", after, " with its own id"]
      : ["Its versions fork or loop. If it is the one out of place, delete the lines ", before, " and ", after];
    return { text: [mend, " in ", file(files[id]), "."], edit: false };
  },

  dangling_link({ target_id }, { forgotten }) {
    const lost = forgotten.get(target_id);
    return {
      text: `links to ${lost ? nameOfLost(lost) : `kb://${target_id}, which no entry has`}`,
      buttons: lost && !lost.moved && bringBackButton(lost.id),
    };
  },

  link_to_superseded: ({ target_id, current_id }, { names }) => ({
    text: [`links to “${names[target_id]?.title}”, which is now `, names[current_id] && entryLink(names[current_id])],
    needing: retargetButton,
  }),

  type_outside_schema: ({ reason }) => ({ text: reason }),

  missing_required_field({ id, reason }, { files }) {
    const key = reason.match(/`(.+)`/)?.[1];
    if (Object.hasOwn(FIELDS, key)) return { text: `Fill in “${FIELDS[key]}”.` };
    const text = ["Add the line ", h("code", `${key}: …`), " below the first --- of ", file(files[id]), "."];
    return { text, edit: false };
  },

  missing_body_field: ({ reason }) => ({ text: reason }),
  part_of_dangling: wrongHub,
  part_of_target_not_membership: wrongHub,
  part_of_on_none_type: wrongHub,
  high_degree: ({ degree }) => ({ text: count(degree, "link") }),

  tag_type_collision: ({ tag }) => ({
    text: `tagged “${tag}”`,
    needing: (entry) => removeButton("Drop the tag", entry, "tags", tag),
  }),

  cleanup_candidate: () => ({ needing: stillHoldsButton }),
  disputed: pair,
  unjudged_pair: pair,
  expiring: ({ valid_until }) => ({ text: `valid until ${day(valid_until)}`, needing: endButtons }),
};

export function findingRow(kind, finding, context) {
  const { id } = finding;
  const { subject, text, link, buttons, needing, edit = true } = REMEDIES[kind]?.(finding, context) ?? {};
  const entry = context.forgotten.get(id) ?? context.names[id] ?? { id, title: id };
  const controls = h("div.row", link, canWrite() && [buttons, edit && editButton(id)]);
  if (canWrite() && needing) {
    get(`/entries/${id}`, { relations_limit: 1 }, context.signal).then(
      (whole) => controls.prepend(...[needing(whole)].flat().filter(Boolean)),
      () => null, // the row still leads to the entry
    );
  }
  return [h("div.what", subject ?? entryLink(entry), text && h("p.muted", text)), controls];
}

function pair({ id, other_id }, { names }) {
  return {
    text: ["and ", entryLink(names[other_id] ?? { id: other_id, title: other_id })],
    link: h("a.button.small", { href: pairHref(id, other_id) }, "Compare"),
    edit: false,
  };
}

function wrongHub({ target_id }, { names, forgotten }) {
  const [lost, present] = [forgotten.get(target_id), names[target_id]];
  const isItsOnlyHub = ({ type, part_of }) => ruleOf(type)?.membership === "required" && part_of.length === 1;
  return {
    text: ["part of ", present ? entryLink(present) : lost ? nameOfLost(lost) : "an entry that is gone"],
    buttons: !present && lost && !lost.moved && bringBackButton(lost.id),
    needing: (entry) => !isItsOnlyHub(entry) && removeButton("Take it out", entry, "part_of", target_id),
  };
}

function removeButton(label, entry, field, unwanted) {
  const amend = amending(entry);
  const rest = entry[field].filter((item) => item !== unwanted);
  return actionButton("button.small", label, () => amend({ [field]: rest }, `Changed “${entry.title}”.`));
}

function retargetButton(entry) {
  const { retarget } = repeatable();
  return actionButton("button.small", "Retarget", async () => {
    const { retargeted } = await retarget(entry);
    toast(retargeted ? `Retargeted ${count(retargeted, "link")}.` : "That was already done.");
    await redraw();
  });
}
