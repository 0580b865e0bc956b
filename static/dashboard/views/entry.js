// One entry: its text, its relations and its past.

import { entryHref, href, navigate } from "../address.js";
import { get, session } from "../api.js";
import { bringBackButton, forget } from "../changes.js";
import { h } from "../dom.js";
import { actionButton, toast } from "../feedback.js";
import { day } from "../format.js";
import { prose, tagLinks, typeBadge } from "../parts.js";
import { nothing } from "../states.js";
import { relationsOf } from "./relations.js";
import { timeline } from "./timeline.js";

export async function entryView({ id, params: { as_of }, signal }) {
  const history = await get(`/entries/${id}/history`, {}, signal);
  const version = history.versions.find((version) => version.id === id);
  if (version?.forgotten_at) return forgottenView(version, history);
  const entry = await get(`/entries/${id}/rendered`, { as_of, relations_limit: 100 }, signal).catch((error) =>
    as_of && error.code === "not_found" ? null : Promise.reject(error),
  );
  if (!entry) {
    const today = h("a", { href: entryHref(id) }, "See it as it is now");
    return { title: "Not known then", element: nothing(`Not known on ${day(as_of)}`, today) };
  }
  const current = history.versions.find((version) => version.current);
  const element = h(
    "div.page.entry",
    h(
      "article.stack",
      h("div.row", typeBadge(entry.type), actions(entry, current?.id === entry.id, as_of)),
      h("h1", entry.title),
      as_of && h("p.notice", `As it stood on ${day(as_of)}.`),
      current?.id !== entry.id &&
        h(
          "p.notice.warn",
          "This version has been superseded",
          current ? [" by ", h("a", { href: entryHref(current.id) }, current.title), "."] : ".",
        ),
      h("div.card", prose(entry, { as_of })),
      entry.tags.length > 0 && h("div.tags", tagLinks(entry.tags)),
    ),
    h("aside.stack", facts(entry), relationsOf(entry, { as_of })),
    timeline(history, entry.id),
  );
  return { title: entry.title, element };
}

function forgottenView(version, history) {
  const article = h(
    "article.stack",
    typeBadge(version.type),
    h("h1", version.title),
    h(
      "div.notice.warn.row",
      `Deleted on ${day(version.forgotten_at)}.`,
      session.can_write && bringBackButton(version.id),
    ),
  );
  return { title: version.title, element: h("div.page.entry", article, timeline(history, version.id)) };
}

function actions(entry, isCurrent, as_of) {
  const editHref = (params) => href(`/entries/${entry.id}/edit`, params);
  const inGraph = href("/", { around: entry.id, entry: entry.id, as_of, include_superseded: !isCurrent && !as_of });
  return h(
    "div.row.push",
    h("a.button.quiet", { href: inGraph }, "Show in graph"),
    session.can_write && [
      isCurrent && [
        h("a.button", { href: editHref(), title: "Correct this version" }, "Edit"),
        h(
          "a.button",
          { href: editHref({ supersede: "true" }), title: "The fact has changed: write a new version" },
          "Supersede",
        ),
      ],
      actionButton("button.danger", "Delete", async () => (await forget(entry)) && navigate(href("/entries"))),
    ],
  );
}

function facts({ id, author, valid_at, recorded_at, last_modified, resource, asked_as, properties = {} }) {
  const resourceLink =
    /^https?:\/\//i.test(resource) &&
    h("a", { href: resource, target: "_blank", rel: "noopener noreferrer" }, resource);
  const copy = actionButton("button.small", "Copy link", async () => {
    await navigator.clipboard.writeText(`kb://${id}`);
    toast(`Copied kb://${id}`);
  });
  const rows = [
    ["Author", author],
    ["True since", valid_at && day(valid_at)],
    ["Recorded", recorded_at && day(recorded_at)],
    ["File changed", day(last_modified)],
    ["Resource", resourceLink || resource],
    ["Asked as", asked_as?.map((question) => h("div", question))],
    ...Object.entries(properties).map(([name, value]) => [name, [value].flat().join(", ")]),
    ["Id", [h("code", id), navigator.clipboard && copy]],
  ];
  return h(
    "dl.facts",
    rows.map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
}
