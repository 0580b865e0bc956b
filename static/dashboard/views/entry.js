// One entry: its text, its relations and its past.

import { entryHref, href, navigate } from "../address.js";
import { ApiError, get } from "../api.js";
import { bringBackButton, forgetButton, reinstateButton } from "../changes.js";
import { h } from "../dom.js";
import { actionButton, toast } from "../feedback.js";
import { day, joined } from "../format.js";
import { moveButton } from "../move.js";
import { prose, tagLinks, typeBadge } from "../parts.js";
import { historyOf } from "../repeatable.js";
import { canWrite, hasSpaces, readersOf, spaceLabel, spaceNamed } from "../spaces.js";
import { marks, rivals } from "../standing.js";
import { nothing } from "../states.js";
import { endButtons, stillHoldsButton } from "../verdicts.js";
import { wasMovedOut } from "../whereabouts.js";
import { relationsOf } from "./relations.js";
import { headOf, timeline } from "./timeline.js";

const NOT_FOUND = "No entry has the id in this address. It may have been erased, or be in a space that you cannot read.";

export async function entryView({ id, params: { as_of }, signal }) {
  const history = await historyOf(id, { get }, signal);
  if (!history.versions.length) throw new ApiError({ code: "not_found", error: NOT_FOUND });
  const version = history.versions.find((version) => version.id === id);
  if (version?.forgotten_at) return forgottenView(version, history, signal);
  const entry = await get(`/entries/${id}/rendered`, { as_of, relations_limit: 100 }, signal).catch((error) =>
    error.code === "not_found" && error.reply.id ? null : Promise.reject(error),
  );
  if (!entry && !(version && as_of)) {
    const head = headOf(history);
    const onward = head && h("a", { href: entryHref(head.id) }, `See the current one: ${head.title}`);
    return { title: "Gone", element: nothing("This version is gone", onward) };
  }
  if (!entry) {
    const today = h("a", { href: entryHref(id) }, "See it as it is now");
    return { title: "Not known then", element: nothing(`Not known on ${day(as_of)}`, today) };
  }
  const head = headOf(history);
  const isHead = head?.id === entry.id;
  const element = h(
    "div.page.entry",
    h(
      "article.stack",
      h("div.row", typeBadge(entry.type), marks({ pinned: entry.pinned }), actions(entry, isHead, as_of)),
      h("h1", entry.title),
      as_of && pastNotice(entry, history, as_of),
      entry.merge_conflict && conflictNotice(),
      isHead ? endNotice(entry) : supersededNotice(entry, history),
      rivals(entry, as_of),
      h("div.card", prose(entry, { as_of })),
      entry.tags.length > 0 && h("div.tags", tagLinks(entry.tags)),
    ),
    h("aside.stack", facts(entry, as_of), relationsOf(entry, { as_of })),
    await timeline(history, entry.id, signal),
  );
  return { title: entry.title, element };
}

function pastNotice({ id }, history, as_of) {
  const edit = history.events.find((event) => event.id === id && ["updated", "restored"].includes(event.action));
  const since = edit && edit.at.slice(0, 10) > as_of.slice(0, 10);
  const correction = since && ` Its text was corrected later, on ${day(edit.at)}; the timeline has the earlier one.`;
  return h(
    "div.notice.row",
    h("p", `The version that held on ${day(as_of)}.`, correction),
    h("a.push", { href: entryHref(headOf(history)?.id ?? id) }, "See it as it is now"),
  );
}

const conflictNotice = () =>
  h(
    "p.notice.bad",
    "Its file holds both sides of a git merge. ",
    h("a", { href: href("/doctor") }, "Health says how to mend it."),
  );

function endNotice(entry) {
  if (!entry.valid_until) return null;
  const end = day(entry.valid_until);
  return h(
    entry.expired ? "div.notice.warn.row" : "div.notice.row",
    entry.expired ? `Expired on ${end}. Agents no longer find it.` : `Valid until ${end}.`,
    canWrite() && h("div.row.push", endButtons(entry)),
  );
}

function supersededNotice(entry, history) {
  const head = headOf(history);
  const last = history.versions.at(-1);
  const link = head
    ? h("a", { href: entryHref(head.id) }, head.title)
    : wasMovedOut(history, last.id) && h("a", { href: entryHref(last.id) }, "a version that was moved away");
  const lead = { same: "This was merged into ", replaces: "This has been replaced by " }[entry.judged_as];
  const judge = entry.judged_at && ` (${joined(day(entry.judged_at), entry.judged_by)})`;
  return h(
    "div.notice.warn.row",
    h("p", lead ?? "This version has been superseded by ", link || "a version that was deleted", judge, "."),
    canWrite() && h("div.push", reinstateButton(entry, history)),
  );
}

async function forgottenView(version, history, signal) {
  const moved = wasMovedOut(history, version.id);
  const deed = moved ? "moved_out" : "forgotten";
  const by = history.events.find(({ id, action }) => id === version.id && action === deed)?.by;
  const before = history.versions.find(({ id }) => id === version.supersedes);
  const article = h(
    "article.stack",
    typeBadge(version.type),
    h("h1", version.title),
    h(
      "div.notice.warn.row",
      `${moved ? "Moved to another space" : "Deleted"} on ${day(version.forgotten_at)}${by ? ` by ${by}` : ""}.`,
      canWrite() &&
        h(
          "div.row.push",
          bringBackButton(version.id, moved ? "Bring back a copy" : "Bring back"),
          before?.superseded_by === version.id &&
            reinstateButton(before, history, { label: "Make the version before current" }),
          forgetButton("button.small.danger", version, () => navigate(href("/doctor"))),
        ),
    ),
  );
  return { title: version.title, element: h("div.page.entry", article, await timeline(history, version.id, signal)) };
}

function actions(entry, isCurrent, as_of) {
  const editHref = (params) => href(`/entries/${entry.id}/edit`, params);
  const inGraph = href("/", {
    around: entry.id,
    entry: entry.id,
    as_of,
    include_superseded: (!isCurrent || entry.expired) && !as_of,
  });
  return [
    h("a.button.quiet.push", { href: inGraph }, "Show in graph"),
    canWrite() &&
      h(
        "div.row",
        isCurrent && [
          !entry.expired && stillHoldsButton(entry, "button"),
          h("a.button", { href: editHref(), title: "Correct this version" }, "Edit"),
          h(
            "a.button",
            { href: editHref({ supersede: "true" }), title: "The fact has changed: write a new version" },
            "Supersede",
          ),
          moveButton(entry),
        ],
        forgetButton("button.danger", entry, () => navigate(href("/entries"))),
      ),
  ];
}

const spaceInWords = (name) => `${spaceNamed(name)?.kind === "shared" ? "Shared from " : ""}${spaceLabel(name)}`;

function copyButton(label, text) {
  return actionButton("button.small", label, async () => {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${text}`);
  });
}

function facts(entry, as_of) {
  const { id, author, valid_at, recorded_at, last_modified, resource, asked_as, properties = {} } = entry;
  const resourceLink =
    /^https?:\/\//i.test(resource) &&
    h("a", { href: resource, target: "_blank", rel: "noopener noreferrer" }, resource);
  const address = location.origin + entryHref(id, { as_of });
  const rows = [
    ["Space", hasSpaces() && spaceInWords(entry.space)],
    ["Readers", hasSpaces() && readersOf(entry.space)],
    ["Author", author],
    ["True since", valid_at && day(valid_at)],
    ["Valid until", entry.valid_until && day(entry.valid_until)],
    ["Confirmed", entry.confirmed_at && joined(day(entry.confirmed_at), entry.confirmed_by)],
    ["Recorded", recorded_at && day(recorded_at)],
    ["File changed", day(last_modified)],
    ["Resource", resourceLink || resource],
    ["Asked as", asked_as?.map((question) => h("div", question))],
    ...Object.entries(properties).map(([name, value]) => [name, [value].flat().join(", ")]),
    ["This page", navigator.clipboard && copyButton("Copy link", address)],
    ["In an entry", [h("code", `kb://${id}`), navigator.clipboard && copyButton("Copy kb:// link", `kb://${id}`)]],
  ];
  return h(
    "dl.facts",
    rows.map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
}
