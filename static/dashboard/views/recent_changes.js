// Who did what lately, each with its difference and its Undo. The period and the author are in the address.

import { params, redraw, setParams } from "../address.js";
import { get } from "../api.js";
import { leftBehind } from "../changes.js";
import { diffView } from "../diff.js";
import { fill, h, latest } from "../dom.js";
import { subjectOf, verbOf, whoAndWhen } from "../events.js";
import { actionButton, toast } from "../feedback.js";
import { moment } from "../format.js";
import { gradually, section } from "../parts.js";
import { repeatable } from "../repeatable.js";
import { canWrite } from "../spaces.js";
import { failure } from "../states.js";

const PAGE = 100;
const USUAL_PERIOD = "30d";
const PERIODS = { "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days", "365d": "Last year" };
const EDITS = ["updated", "restored", "superseded"];

export async function recentChanges(viewSignal) {
  const results = h("div.stack");
  const period = choice("since", "Period");
  const author = choice("author", "Author");
  const reload = latest(load, 0, viewSignal);

  function choice(name, label) {
    return h("select.small", { "aria-label": label, onchange: ({ target }) => show({ [name]: target.value }) });
  }

  function show(changes) {
    setParams({ until: "", ...changes });
    reload();
  }

  async function load(signal) {
    const { since = USUAL_PERIOD, until, author: by = "" } = params();
    const ask = (more) => get("/changes", { since, until, limit: PAGE, ...more }, signal);
    offer(period, { ...PERIODS, [since]: PERIODS[since] ?? `Since ${since}` }, since);
    results.ariaBusy = "true";
    let names = [];
    try {
      const [everyones, theirs] = await Promise.all([ask(), by && ask({ author: by })]);
      names = everyones.changes.map((change) => change.by);
      fill(results, listed(theirs || everyones, until, by));
    } catch (error) {
      if (signal.aborted) return;
      const unreadable = error.code === "invalid_argument";
      fill(
        results,
        unreadable ? h("p.card.empty", "This link's filter cannot be read. Pick another.") : failure(error, reload),
      );
    }
    const authors = [...names, by].filter(Boolean).sort();
    offer(author, Object.fromEntries([["", "Everyone"], ...authors.map((name) => [name, name])]), by);
    results.ariaBusy = null;
  }

  function listed({ changes, names, truncated }, until, by) {
    const turn = (label, to) => {
      function onclick() {
        period.focus();
        show({ until: to });
      }
      return h("button.small", { type: "button", onclick }, label);
    };
    const last = changes.at(-1)?.at;
    // A page starts with the last one's end, so that no change falls between them. One instant may fill a page.
    const onward = last && last === changes[0].at ? new Date(Date.parse(last) - 1).toISOString() : last;
    return [
      until && h("div.notice.row", `Up to ${moment(until)}.`, turn("Latest changes", "")),
      changes.length
        ? gradually(changes, (change) => row(change, names), 20, "changes")
        : h("p.card.empty", by ? `${by} changed nothing in this period.` : "Nothing was changed in this period."),
      truncated && onward && h("div.row.pager", turn("Earlier changes", onward)),
    ];
  }

  await load(viewSignal);
  return section("Recent changes", [h("span.muted", "Times are in UTC."), h("div.row.push", period, author)], results);
}

function offer(select, options, chosen) {
  fill(
    select,
    Object.entries(options).map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

function row(change, names) {
  const { before, after } = change.texts;
  const text = h("div");
  const draw = () => fill(text, diffView(before, after, names, { brief: true, whole: Boolean(change.verdict) }));
  const isEdit = EDITS.includes(change.action);
  return h(
    "div.change",
    h("strong", verbOf(change)),
    h("div.what", subjectOf(change, change.title, change.other_title), h("p.muted", whoAndWhen(change, after))),
    canWrite() && change.undo && undoButton(change),
    (before || after) &&
      (isEdit
        ? draw()
        : h("details", { ontoggle: draw }, h("summary.muted", before && after ? "Both texts" : "Text"), text)),
  );
}

function undoButton({ title, other_title, undo }) {
  const { restore, bringBack, forget, takeBack, reinstate } = repeatable();
  const { entry_id, ...rest } = undo.arguments;
  const [meaning, call] = {
    undo: rest.revision ? ["Puts back the text before", restore] : ["Brings it back", bringBack],
    forget: ["Deletes it", forget],
    resolve: ["Takes the verdict back", takeBack],
    reinstate: ["Deletes this version, and makes the one before current", reinstate],
  }[undo.operation];
  const outcome = { forget: `“${title}” is deleted.`, reinstate: `“${other_title}” is current again.` }[undo.operation];
  const button = actionButton("button.small", "Undo", async () => {
    const reply = await call(entry_id, rest);
    const lead = reply.unchanged ? "That was already undone." : "Undone.";
    toast([lead, outcome, leftBehind(reply)].filter(Boolean).join(" "), { long: Boolean(outcome) });
    await redraw();
  });
  button.title = meaning;
  return button;
}
