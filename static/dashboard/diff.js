// What changed between two texts, word by word.

import { h } from "./dom.js";
import { day, moment } from "./format.js";
import { KB_LINK } from "./names.js";

const MOST_CELLS = 4_000_000; // past this, the changed middle is shown whole
const CONTEXT = 160; // characters kept beside a change, in a brief view
const words = (text) => text.match(/\s+|[\p{sc=Han}\p{sc=Thai}]|[^\s\p{sc=Han}\p{sc=Thai}]+/gu) ?? [];

/**
 * Of two states of an entry, or of the one that is given. Fields show only if they changed.
 * `brief` shortens what stayed; `whole` is for two texts that were written apart.
 */
export function diffView(before, after, names, { brief = false, whole = false } = {}) {
  const states = [before ?? after, after ?? before];
  const titleOf = (id) => names[id.toLowerCase()]?.title ?? "an entry that is gone";
  const [old, fresh] = states.map(({ title, content, asked_as = [] }) => {
    const questions = asked_as.map((question) => `\nAsked as: ${question}`);
    return `${title}\n${content.replace(KB_LINK, (_, id) => `→ ${titleOf(id)}`)}${questions.join("")}`;
  });
  const fields = whole ? [] : changedFields(states, titleOf);
  const runs = whole
    ? [
        { kind: "del", text: old },
        { kind: "same", text: "\n\n" },
        { kind: "ins", text: fresh },
      ]
    : diff(old, fresh);
  const isShortened = brief && before && after;
  const stayed = (text) =>
    isShortened && text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} […] ${text.slice(-CONTEXT)}` : text;
  return h(
    "div.diff",
    !(isShortened && old === fresh && fields.length) &&
      h(
        "div",
        runs.map(({ kind, text }) => (kind === "same" ? stayed(text) : h(kind, text))),
      ),
    fields.length > 0 && h("div", fields),
    old === fresh &&
      states[0].content !== states[1].content &&
      h("div", "A link changed, to an entry of the same title."),
    states.some((state) => state.content_truncated) &&
      h("div", "Only the start is shown. The entry's timeline has it all."),
  );
}

function changedFields([old, fresh], titleOf) {
  const line = (label, gone, come) =>
    (gone || come) && h("div", `${label}: `, gone && h("del", gone), come && h("ins", come));
  const value = (label, read) => read(old) !== read(fresh) && line(label, read(old) || "none", read(fresh) || "none");
  function list(label, key, show = String) {
    const only = (one, other) =>
      one[key]
        .filter((item) => !other[key].includes(item))
        .map((item) => show(item))
        .join(", ");
    return line(label, only(old, fresh), only(fresh, old));
  }
  function time(label, key) {
    const show = old[key]?.slice(0, 10) === fresh[key]?.slice(0, 10) && old.id === fresh.id ? moment : day;
    return value(label, (state) => (state[key] ? show(state[key]) : ""));
  }
  return [
    value("Type", (state) => state.type),
    list("Tags", "tags"),
    list("Part of", "part_of", titleOf),
    value("Resource", (state) => state.resource ?? ""),
    time("True since", "valid_at"),
    time("Valid until", "valid_until"),
    value("Pinned", (state) => (state.pinned ? "yes" : "no")),
  ].filter(Boolean);
}

/** Runs of `{ kind, text }`, where kind is same, del or ins. */
export function diff(before, after) {
  const [old, fresh] = [words(before), words(after)];
  const runs = [];
  let [oldAt, freshAt, same] = [0, 0, null];
  for (const [i, j] of [...commonPlaces(old, fresh), [old.length, fresh.length]]) {
    const [gone, come] = [old.slice(oldAt, i).join(""), fresh.slice(freshAt, j).join("")];
    // A lone space between two changes would chop one rewritten phrase into confetti.
    if ((gone || come) && /^ +$/.test(old[i] ?? "") && old[i + 1] !== fresh[j + 1]) continue;
    if (gone) runs.push({ kind: "del", text: gone });
    if (come) runs.push({ kind: "ins", text: come });
    if (i === old.length) break;
    if (gone || come || !same) runs.push((same = { kind: "same", text: "" }));
    same.text += old[i];
    [oldAt, freshAt] = [i + 1, j + 1];
  }
  return runs;
}

/** The places `[in old, in fresh]` of a longest common subsequence. */
function* commonPlaces(old, fresh) {
  let [start, oldEnd, freshEnd] = [0, old.length, fresh.length];
  for (; start < Math.min(oldEnd, freshEnd) && old[start] === fresh[start]; start++) yield [start, start];
  while (Math.min(oldEnd, freshEnd) > start && old[oldEnd - 1] === fresh[freshEnd - 1]) oldEnd--, freshEnd--;
  const [rows, columns] = [oldEnd - start, freshEnd - start];
  if (rows * columns <= MOST_CELLS) {
    const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
    const equal = (i, j) => old[start + i] === fresh[start + j];
    for (let i = rows - 1; i >= 0; i--) {
      for (let j = columns - 1; j >= 0; j--) {
        longest[i][j] = equal(i, j) ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
      }
    }
    for (let i = 0, j = 0; i < rows && j < columns; ) {
      if (equal(i, j)) yield [start + i++, start + j++];
      else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
      else j++;
    }
  }
  while (oldEnd < old.length) yield [oldEnd++, freshEnd++];
}
