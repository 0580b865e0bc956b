// Doctor's findings as a work list, and the entries that can be brought back.

import { redraw } from "../address.js";
import { get } from "../api.js";
import { bringBackButton, forgetButton } from "../changes.js";
import { loadForgotten } from "../deleted_since.js";
import { fill, h } from "../dom.js";
import { count, day, entries, joined, number } from "../format.js";
import { entryLink, gradually, section } from "../parts.js";
import { canWrite } from "../spaces.js";
import { failure, loading, nothing } from "../states.js";
import { verdictButton } from "../verdicts.js";
import { holderOf } from "../whereabouts.js";
import { KINDS } from "./finding_kinds.js";
import { editButton, findingRow } from "./finding_row.js";
import { side } from "./pair.js";

export async function healthView({ signal }) {
  const [report, forgotten] = await Promise.all([get("/findings", {}, signal), loadForgotten(signal)]);
  const total = report.groups.reduce((sum, group) => sum + group.count, 0);
  const context = {
    names: report.names,
    files: report.files,
    forgotten: new Map(forgotten.entries.map((entry) => [entry.id, entry])),
    signal,
  };
  const [moved, deleted] = [true, false].map((left) => forgotten.entries.filter((entry) => entry.moved === left));
  const older = forgotten.total > forgotten.count && ` The last ${number(forgotten.count)} of ${number(forgotten.total)} are listed.`;
  const element = h(
    "div.page.report",
    h(
      "header.heading",
      h("h1", "Health"),
      h("span.muted", `${count(total, "finding")} in ${entries(report.entries_scanned)}, old versions included`),
      h("button.push", { onclick: redraw }, "Check again"),
    ),
    !total && h("div.card", nothing("All is well", "Every file is readable, and every link leads somewhere.")),
    report.groups.map((group) => findings(group, context)),
    deleted.length > 0 &&
      section(
        "Deleted entries",
        [h("span.badge", number(deleted.length)), h("span.muted", "Kept in history/.", older)],
        gradually(deleted, forgottenRow, 10, "deleted"),
      ),
    moved.length > 0 &&
      section(
        "Moved to another space",
        [h("span.badge", number(moved.length)), h("span.muted", "The text that each had here is kept in history/.")],
        gradually(moved, (entry) => movedRow(entry, signal), 10, "moved"),
      ),
  );
  return { title: "Health", element };
}

function findings({ kind, count, findings, truncated }, context) {
  const [title, advice, tone] = KINDS[kind] ?? [kind, "", ""];
  const aside = [
    h(`span.badge.${tone}`, number(count)),
    h("span.muted", advice, truncated && ` The first ${findings.length} are listed.`),
  ];
  const rows =
    kind === "possible_duplicate"
      ? gradually(findings, (finding) => sideBySide(finding, context.signal), 3, kind)
      : gradually(findings, (finding) => findingRow(kind, finding, context), 10, kind);
  return section(title, aside, rows);
}

const eraseButton = (entry) => forgetButton("button.small.quiet", entry, redraw);

function sideBySide({ id, other_id }, signal) {
  const card = h("div.case", loading());
  const twin = (entry, other) =>
    side(entry, entry.hubs, {
      note: count(entry.backlinks.total, "backlink"),
      controls:
        canWrite() && h("div.row", verdictButton("Keep this one", "same", entry, other), editButton(entry.id)),
    });
  Promise.all([id, other_id].map((each) => get(`/entries/${each}/rendered`, {}, signal))).then(
    ([first, second]) =>
      fill(
        card,
        h("div.pair", twin(first, second), twin(second, first)),
        canWrite() && h("div.row", verdictButton("Both hold", "both_hold", first, second)),
      ),
    (error) => signal.aborted || fill(card, failure(error, redraw)),
  );
  return card;
}

/** Whoever can still reach the entry moves it back from its page, and so makes no second copy. */
function movedRow(entry, signal) {
  const [name, controls] = [h("div", entryLink(entry)), h("div.row")];
  function complete(space) {
    fill(name, entryLink({ ...entry, space }));
    fill(controls, canWrite() && [!space && bringBackButton(entry.id, "Bring back a copy"), eraseButton(entry)]);
  }
  holderOf(entry.id, signal).then(complete, () => null); // the row still leads to the entry
  return [h("div.what", name, h("p.muted", joined(day(entry.forgotten_at), entry.forgotten_by))), controls];
}

function forgottenRow(entry) {
  return [
    h("div.what", entryLink(entry), h("p.muted", joined(day(entry.forgotten_at), entry.forgotten_by))),
    canWrite() && [bringBackButton(entry.id), eraseButton(entry)],
  ];
}
