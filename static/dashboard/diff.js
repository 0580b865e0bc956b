// What changed between two texts, word by word.

import { h } from "./dom.js";

const MOST_CELLS = 4_000_000; // past this, the changed middle is shown whole
const words = (text) => text.match(/\s+|[\p{sc=Han}\p{sc=Thai}]|[^\s\p{sc=Han}\p{sc=Thai}]+/gu) ?? [];

/** Of two states of an entry. Its hubs show only if they changed. */
export function diffView(before, after) {
  const moved = String(before.part_of) !== String(after.part_of);
  const [old, fresh] = [before, after].map(({ title, type, tags, resource, part_of, content, asked_as = [] }) => {
    const facts = [type, ...tags.map((tag) => `#${tag}`), resource, moved && `part of [${part_of.join(" ")}]`];
    const questions = asked_as.map((question) => `\nAsked as: ${question}`);
    return `${title}\n${facts.filter(Boolean).join("  ")}\n\n${content}${questions.join("")}`;
  });
  return h(
    "div.diff",
    diff(old, fresh).map(({ kind, text }) => (kind === "same" ? text : h(kind, text))),
  );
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
  while (Math.min(oldEnd, freshEnd) > start && old[oldEnd - 1] === fresh[freshEnd - 1]) (oldEnd--, freshEnd--);
  const [rows, columns] = [oldEnd - start, freshEnd - start];
  if (rows * columns <= MOST_CELLS) {
    const longest = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
    const equal = (i, j) => old[start + i] === fresh[start + j];
    for (let i = rows - 1; i >= 0; i--) {
      for (let j = columns - 1; j >= 0; j--) {
        longest[i][j] = equal(i, j) ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
      }
    }
    for (let i = 0, j = 0; i < rows && j < columns;) {
      if (equal(i, j)) yield [start + i++, start + j++];
      else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
      else j++;
    }
  }
  while (oldEnd < old.length) yield [oldEnd++, freshEnd++];
}
