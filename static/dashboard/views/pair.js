// Two entries side by side, and the verdicts that settle them.

import { h } from "../dom.js";
import { day, joined } from "../format.js";
import { entryLink, prose } from "../parts.js";
import { canWrite } from "../spaces.js";
import { verdictButton } from "../verdicts.js";

const KINDS = {
  disputed: ["bad", "Disputed", "One says that it contradicts the other."],
  unjudged: ["warn", "Same subject", "The newer may have made the older untrue."],
};

export function side(entry, hubsById, { label, note, controls }) {
  const hubs = [...new Set(entry.part_of.map((id) => hubsById[id]?.title).filter(Boolean))];
  const facts = joined(entry.valid_at && day(entry.valid_at), entry.author, hubs.join(", "), note);
  return h(
    "div.side",
    h("small.muted", label && h("strong", label), facts),
    entryLink(entry),
    h("div", prose(entry), entry.content_truncated && h("small.muted", "This is its start. Open it for the rest.")),
    controls,
  );
}

export function pairCard({ kind, older, newer }, hubs) {
  const [tone, name, meaning] = KINDS[kind];
  return h(
    "div.case",
    { role: "group", "aria-label": `${older.title}, and ${newer.title}` },
    h("div.row", h(`span.badge.${tone}`, name), h("small.muted", meaning)),
    h("div.pair", side(older, hubs, { label: "Older" }), side(newer, hubs, { label: "Newer" })),
    canWrite() &&
      h(
        "div.row.verdicts",
        h(
          "div.row",
          verdictButton("Newer replaces older", "replaces", newer, older),
          verdictButton("Older replaces newer", "replaces", older, newer),
        ),
        h(
          "div.row",
          verdictButton("Same fact: keep older", "same", older, newer),
          verdictButton("Same fact: keep newer", "same", newer, older),
        ),
        verdictButton("Both hold", "both_hold", newer, older),
      ),
  );
}
