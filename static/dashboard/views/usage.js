// What agents ask of the memory, and what they do not find.

import { href, redraw } from "../address.js";
import { apiOf, get, session } from "../api.js";
import { h } from "../dom.js";
import { actionButton, toast } from "../feedback.js";
import { count, day, number } from "../format.js";
import { entryLink, gradually, section } from "../parts.js";
import { canWrite, shownSpace } from "../spaces.js";
import { nothing } from "../states.js";
import { callsChart } from "./calls_chart.js";

const SPANS = [7, 30, 90];

export async function usageView({ params, signal }) {
  if (shownSpace()?.kind === "shared") return { title: "Usage", element: notShared(shownSpace().name) };
  const usage = await get("/analytics", { days: params.days }, signal);
  const searches = usage.calls.reduce((sum, { tools }) => sum + (tools.search ?? 0), 0);
  const spans = SPANS.map((days) =>
    h("a", { href: href("/usage", { days }), "aria-current": days === usage.days && "true" }, `${days} days`),
  );
  const list = (items, draw, empty, name) =>
    items.length ? gradually(items, draw, 8, name) : h("p.card.empty", empty);
  const element = h(
    "div.page.report",
    h(
      "header.heading",
      h("h1", "Usage"),
      h("span.muted", "Looking around here is not counted."),
      h("nav.segments.push", { "aria-label": "Period" }, spans),
    ),
    h(
      "dl.figures",
      figure("Calls", usage.total_calls, `${number(usage.total_errors)} failed`),
      figure("Searches", searches, `${number(Math.round(searches / usage.days))} a day`),
      figure("Unanswered", usage.total_misses, `${percent(usage.total_misses, searches)} of searches`),
      figure(
        "Entries",
        usage.total_entries,
        `${percent(usage.total_entries - usage.total_never_recalled, usage.total_entries)} recalled at least once`,
      ),
    ),
    h(
      "div.card",
      usage.total_calls
        ? callsChart(usage.calls)
        : nothing("No calls in this period", "Once an agent uses this memory, its calls show here."),
    ),
    section(
      "Worth writing down",
      h("span.muted", "Searches that found nothing, or nothing convincing."),
      list(
        usage.misses,
        (miss) => missRow(miss, usage.misses[0]),
        usage.total_misses ? "Each has been written down or dismissed." : "No search went unanswered.",
        "misses",
      ),
    ),
    h(
      "div.columns",
      section(
        "Most recalled",
        h("span.muted", "Over all time."),
        list(
          usage.most_recalled,
          (entry) => [h("div.what", entryLink(entry)), meter(entry.recalls, usage.most_recalled[0].recalls)],
          "Nothing has been recalled yet.",
        ),
      ),
      section(
        "Never recalled",
        h("span.badge", number(usage.total_never_recalled)),
        list(
          usage.never_recalled,
          (entry) => [
            h("div.what", entryLink(entry)),
            h("span.muted", entry.hits ? `in ${count(entry.hits, "search", "searches")}` : "never found"),
          ],
          "No entry is unread.",
        ),
      ),
    ),
  );
  return { title: "Usage", element };
}

function notShared(space) {
  const team = space.replace(/^team:/, "");
  // A new page, as the team is another.
  const link = h("a", { href: `/usage?${new URLSearchParams({ team })}`, target: "_self" }, "Open it as a member");
  const isMember = session.teams.includes(team);
  return nothing("Usage is not shared", `The team ${team} shares its entries only. `, isMember && link);
}

const percent = (part, whole) => `${whole ? Math.min(100, Math.round((100 * part) / whole)) : 0}%`;
const figure = (name, value, note) => h("div.card", h("dt.muted", name), h("dd", number(value)), h("dd.muted", note));
const meter = (value, most) => h("span.meter", h("i", { "--share": value / most }), number(value));
const times = (miss) => miss.empty + miss.low_confidence;

function missRow(miss, top) {
  const { send } = apiOf();
  async function dismiss() {
    await send("POST", "/analytics/dismiss", { query: miss.query });
    toast("Dismissed. It returns if it goes unanswered again.");
    await redraw();
  }
  return [
    h("div.what", h("a.entry-link", { href: href("/entries", { q: miss.query }) }, miss.query)),
    h("span.muted.wide", `${miss.low_confidence ? "low confidence" : "no results"} · ${day(miss.last_at, false)}`),
    meter(times(miss), times(top)),
    canWrite() &&
      h(
        "div.row",
        h("a.button.small", { href: href("/new", { title: miss.query }) }, "Write it"),
        actionButton("button.small.quiet", "Dismiss", dismiss),
      ),
  ];
}
