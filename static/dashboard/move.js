// Moving an entry to another space: who will read it, what stays behind, and the hub that it needs there.

import { entryHref, navigate } from "./address.js";
import { ApiError, apiOf, spaceName } from "./api.js";
import { fill, h } from "./dom.js";
import { actionButton, confirmed, toast } from "./feedback.js";
import { hubField, loadHubs } from "./hubs.js";
import { readersOf, spaceLabel, spaceNamed, spaceOptions, writableSpaces } from "./spaces.js";
import { holderOf } from "./whereabouts.js";

// Whoever reads a space also reads those of a later kind.
const KINDS = ["personal", "team", "shared"];
const width = (name) => KINDS.indexOf(spaceNamed(name)?.kind);
const isReadableFrom = (from, space) => space === from || width(space) > width(from);

export function moveButton(entry) {
  const destinations = writableSpaces().filter(({ name }) => name !== entry.space);
  if (!destinations.length) return null;
  return actionButton("button", "Move to…", async () => {
    const destination = await askWhere(entry, destinations);
    const outcome = destination && (await move(entry, destination));
    if (!outcome) return;
    toast(outcome, { long: true });
    const isStillShown = location.pathname === `/entries/${entry.id}` && spaceName() === entry.space;
    if (isStillShown) await navigate(entryHref(entry.id, { space: destination }), { replace: true });
  });
}

async function askWhere(entry, destinations) {
  const consequences = h("div.stack", { "aria-live": "polite" });
  const explain = () => fill(consequences, consequencesOf(entry, choice.value));
  const choice = h("select", { onchange: explain }, spaceOptions(destinations));
  explain();
  const body = [h("p.wrap", `“${entry.title}”`), h("label.field", h("span", "Move to"), choice), consequences];
  return (await confirmed("Move this entry?", body, "Move")) && choice.value;
}

function consequencesOf({ space, relations }, destination) {
  const source = spaceLabel(space);
  const hidden = relations.out.filter((link) => !isReadableFrom(destination, link.space ?? space));
  const titles = [...new Set(hidden.map(({ title }) => `“${title}”`))].join(", ");
  return [
    h("p.notice.wrap", "Who will be able to read it: ", h("strong", readersOf(destination)), "."),
    h(
      "p.wrap",
      `Only its present text moves. Old versions and earlier texts stay in ${source}.`,
      !isReadableFrom(space, destination) &&
        ` Agents of ${source} may no longer find it, but its readers can still see the text in the history.`,
    ),
    titles && h("p.notice.warn.wrap", `Not all of its new readers can follow its links to ${titles}.`),
  ];
}

/** What to tell the user, or nothing if they cancelled. */
async function move(entry, destination, part_of) {
  const { id, revision, space } = entry;
  const label = spaceLabel(destination);
  try {
    const reply = await apiOf(destination).send("PATCH", `/entries/${id}`, { if_revision: revision, part_of });
    const rivals = (reply.same_subject ?? []).map(({ title }) => `“${title}” is on the same subject.`);
    return [...new Set([`Moved to ${label}.`, ...reply.warnings, ...rivals.slice(0, 1)])].join(" ");
  } catch (error) {
    const argument = error.reply?.argument;
    if (argument === "part_of") {
      const hubs = await askForHubs(entry, destination);
      return hubs && move(entry, destination, hubs);
    }
    if (argument === "entry_type") throw refused(`${label} has no type “${entry.type}”. Edit the entry's type first.`);
    if (error.code !== "conflict") throw error;
    if ((await holderOf(id, undefined, space)) === destination) return `It is already in ${label}.`;
    throw error;
  }
}

const refused = (reason) => new ApiError({ code: "refused", error: `Nothing was moved. ${reason}` });

async function askForHubs({ type, part_of }, destination) {
  const api = apiOf(destination);
  const [hubChoice, { types }] = await Promise.all([loadHubs(api, part_of), api.get("/schema")]);
  const [label, membership] = [spaceLabel(destination), types[type]?.membership];
  const offered = membership === "none" ? [] : hubChoice.hubs;
  const kept = part_of.filter((id) => offered.some((hub) => hub.version_ids.includes(id)));
  const required = membership === "required" && !kept.length;
  if (required && !offered.length) throw refused(`It needs a hub, and ${label} has none. Move or write one first.`);
  const option = ({ id, title, space }) =>
    h("option", { value: id }, space === destination ? title : `${title} (${spaceLabel(space)})`);
  let chosen = "";
  const choice =
    hubChoice.isPartial && offered.length
      ? hubField(hubChoice, { required }, (id) => (chosen = id))
      : h(
          "select",
          { required, onchange: ({ target }) => (chosen = target.value) },
          h("option", { value: "" }, required ? "Choose a hub…" : kept.length ? "Only its other hubs" : "No hub"),
          offered.filter((hub) => !hub.version_ids.some((id) => kept.includes(id))).map(option),
        );
  const reason = part_of.length ? `It cannot keep all its hubs in ${label}.` : `In ${label}, it needs a hub.`;
  const body = [
    h("p.wrap", `${reason} An entry can only be part of a hub that all its readers see.`),
    h("label.field", h("span", "Part of"), choice),
  ];
  return (await confirmed("Choose its hub", body, "Move")) && [...kept, chosen].filter(Boolean);
}
