// Every entry, a page at a time, or the results of a search.

import { entryHref, href, params, setParams } from "../address.js";
import { get } from "../api.js";
import { deletedSince } from "../deleted_since.js";
import { fill, h, latest, moveByArrows } from "../dom.js";
import { activeFilters, versionParams } from "../filter_params.js";
import { filterBar, loadChoices } from "../filters.js";
import { count, day, entries, joined } from "../format.js";
import { hubWithId, includeHubs } from "../hubs.js";
import { tagLinks, typeBadge } from "../parts.js";
import { marked, search } from "../search.js";
import { canWrite, hasSpaces, spaceBadge, titleWithSpace } from "../spaces.js";
import { byline, marks, remarks } from "../standing.js";
import { failure, nothing } from "../states.js";
import { notIndexedYet } from "../unfinished.js";
import { emptyMemory } from "../welcome.js";

const PAGE = 50;
const HITS = { step: 25, most: 100 };

export async function listView({ place, signal }) {
  const choices = await loadChoices(signal);
  const results = h("div.stack");
  let earlierCursors = place?.earlierCursors ?? [];

  async function load(signal) {
    results.ariaBusy = "true";
    try {
      fill(results, await Promise.all([deletedSince(choices.hubs, signal), params().q ? found(signal) : listed(signal)]));
    } catch (error) {
      if (signal.aborted) return;
      fill(results, failure(error, reload));
    }
    results.ariaBusy = null;
  }
  const reload = latest(load, 120, signal);

  async function listed(signal) {
    const { cursor, as_of, sort } = params();
    const page = await get("/entries", { ...activeFilters(), sort, cursor, limit: PAGE }, signal);
    if (!page.total) {
      if (page.unfinished) return notIndexedYet();
      return Object.keys(activeFilters()).length ? nothing("No entry matches", "Loosen a filter.") : emptyMemory();
    }
    await includeHubs(choices.hubChoice, page.entries.flatMap((entry) => entry.part_of), signal);
    for (const entry of page.entries) {
      entry.hubs = entry.part_of.map((id) => hubWithId(choices.hubs, id)).filter(Boolean).map(titleWithSpace);
    }
    async function turn(to, earlier) {
      setParams({ cursor: to }, { asStep: true });
      earlierCursors = earlier;
      await load(signal);
      results.querySelector("a.title")?.focus();
    }
    const before = earlierCursors;
    const back = h(
      "button",
      { disabled: !cursor, onclick: () => turn(before.at(-1), before.slice(0, -1)) },
      before.length || !cursor ? "Previous" : "First page",
    );
    const onward = h(
      "button",
      { disabled: !page.next_cursor, onclick: () => turn(page.next_cursor, [...before, cursor]) },
      "Next",
    );
    return [
      summary(entries(page.total), as_of && ` as of ${day(as_of)}`),
      h("ul.rows.results", page.entries.map(row)),
      (cursor || page.next_cursor) && h("nav.row.pager", { "aria-label": "Pages" }, back, onward),
    ];
  }

  async function found(signal) {
    const { q } = params();
    const limit = Math.min(HITS.most, Number.parseInt(params().hits, 10) || HITS.step);
    const reply = await search({ ...activeFilters(), q, limit }, signal);
    async function showMore() {
      setParams({ hits: limit + HITS.step });
      await load(signal);
      [...results.querySelectorAll("a.title")].slice(0, limit + 1).at(-1)?.focus();
    }
    const onward =
      limit < HITS.most && !reply.truncated
        ? h("button.quiet.small.more", { onclick: showMore }, "Show more")
        : h("p.muted", "A search ends here. Add a word or a filter to reach the others.");
    const write = canWrite() && !reply.unfinished && h("a", { href: href("/new", { title: q }) }, "Write it down");
    if (!reply.results.length && reply.unfinished) return notIndexedYet();
    if (!reply.results.length) return nothing("Nothing found", "Try other words, or loosen a filter. ", write);
    return [
      summary(
        count(reply.results.length, "result"),
        ", best first",
        reply.degraded && h("span.badge.warn.push", { title: reply.degraded }, shortfall(reply.degraded)),
      ),
      reply.confidence === "low" &&
        h("p.notice.warn", "Nothing answers this convincingly; these come nearest. ", write),
      h("ul.rows.results", reply.results.map(row)),
      (reply.results.length === limit || reply.truncated) && onward,
    ];
  }

  function filtered() {
    earlierCursors = [];
    setParams({ cursor: "", hits: "" });
    reload();
  }
  const bar = filterBar(choices, filtered, { sortable: true });
  await load(signal);
  const heading = h("h1.visually-hidden", "Entries");
  const element = h("div.page.stack", { onkeydown: moveByArrows("a.title") }, heading, bar, results);
  return { title: "Entries", element, place: () => ({ earlierCursors }) };
}

function shortfall(degraded) {
  if (degraded.startsWith("the space ")) return "Not all spaces searched";
  return /is being (built|checked)/.test(degraded) ? "May be incomplete" : "Keywords only";
}

const summary = (...parts) => h("p.summary.muted", { role: "status" }, parts);

function row(entry) {
  const { q, sort } = params();
  const link = entryHref(entry.id, { ...versionParams(), space: entry.space });
  const changer = "changed_by" in entry ? entry.changed_by : entry.author;
  const dated =
    sort === "changed" && entry.changed_at ? joined(`changed ${day(entry.changed_at)}`, changer) : byline(entry);
  return h(
    "li",
    typeBadge(entry.type),
    h(
      "div.what",
      h("a.title", { href: link }, marked(entry.title, q)),
      q && hasSpaces() && spaceBadge(entry.space),
      marks(entry),
      entry.snippet && h("p.muted", marked(entry.snippet, q)),
      remarks(entry),
    ),
    h("div.tags", tagLinks(entry.tags.slice(0, 2), entry.space)),
    h("span.hubs.muted", entry.hubs.join(", ")),
    h("span.byline.muted", { title: dated }, dated),
  );
}
