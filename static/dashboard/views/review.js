// What waits for a person's judgement, and what was done lately.

import { get } from "../api.js";
import { h } from "../dom.js";
import { day, joined, number } from "../format.js";
import { entryLink, gradually, section } from "../parts.js";
import { canWrite } from "../spaces.js";
import { endButtons } from "../verdicts.js";
import { loadAgenda } from "../waiting.js";
import { pairCard } from "./pair.js";
import { recentChanges } from "./recent_changes.js";

export async function reviewView({ params, signal }) {
  const [agenda, asked, changes] = await Promise.all([
    loadAgenda(signal),
    params.pair && askedPair(params.pair.split(","), signal),
    recentChanges(signal),
  ]);
  const hubs = { ...agenda.hubs, ...asked?.older?.hubs, ...asked?.newer?.hubs };
  const key = ({ older, newer }) => String([older.id, newer.id].sort());
  const pairs = asked ? [asked, ...agenda.pairs.filter((pair) => key(pair) !== key(asked))] : agenda.pairs;
  const element = h(
    "div.page.report.review",
    h("header.heading", h("h1", "Review"), h("span.muted", "Is what agents are told still true?")),
    params.pair && !asked && h("p.notice", "The pair in this link is settled: one of the two is no longer current."),
    section(
      "Pairs to settle",
      tally(pairs, agenda.pairs_total, "Agents find both until someone decides."),
      pairs.length
        ? gradually(pairs, (pair) => pairCard(pair, hubs), 3, "pairs")
        : h("p.card.empty", "No entry is disputed, and none seems overtaken by a newer one."),
    ),
    section(
      "About to expire",
      tally(agenda.expiring, agenda.expiring_total, "After its last day, agents no longer find an entry."),
      agenda.expiring.length
        ? gradually(agenda.expiring, expiringRow, 5, "expiring")
        : h("p.card.empty", "Nothing expires in the next 14 days."),
    ),
    changes,
  );
  return { title: "Review", element };
}

function tally({ length }, total, advice) {
  return (
    length > 0 && [
      h("span.badge.warn", number(Math.max(length, total))),
      h("span.muted", advice, total > length && ` The first ${length} are listed.`),
    ]
  );
}

/** The pair that a link names, which need not be among the first. Null unless both still hold. */
async function askedPair(ids, signal) {
  if (ids.length !== 2 || ids[0] === ids[1] || !ids.every((id) => /^[0-9a-f-]{36}$/.test(id))) return null;
  const gone = (error) => (["not_found", "invalid_argument"].includes(error.code) ? null : Promise.reject(error));
  const both = await Promise.all(ids.map((id) => get(`/entries/${id}/rendered`, {}, signal).catch(gone)));
  if (both.some((entry) => !entry || entry.superseded_by || entry.expired)) return null;
  const age = (entry) => `${entry.valid_at ?? entry.recorded_at ?? ""} ${entry.recorded_at ?? ""}`;
  const [older, newer] = age(both[0]) > age(both[1]) ? both.reverse() : both;
  return { kind: older.disputed_by?.some(({ id }) => id === newer.id) ? "disputed" : "unjudged", older, newer };
}

function expiringRow(entry) {
  return [
    h("div.what", entryLink(entry), h("p.muted", joined(`Valid until ${day(entry.valid_until)}`, entry.author))),
    canWrite() && h("div.row", endButtons(entry)),
  ];
}
