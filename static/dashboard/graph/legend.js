// A chip for each type in view, of which those that are pressed dim the others, and the key to hollow nodes.

import { params, setParams } from "../address.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { dot } from "../parts.js";
import { typeLabel, typeNames } from "../schema.js";
import { isHollow } from "./model.js";

export const pickedTypes = () => new Set(params().types?.split(","));

export function legendChips(nodes, changed) {
  const counts = new Map(typeNames().map((type) => [type, 0]));
  for (const { type } of nodes) counts.set(type, (counts.get(type) ?? 0) + 1);
  const chips = [...counts].map(([type, count]) => {
    const name = typeLabel(type);
    function onclick({ currentTarget }) {
      const picked = pickedTypes();
      if (!picked.delete(name)) picked.add(name);
      currentTarget.ariaPressed = picked.has(name);
      setParams({ types: [...picked].join(",") });
      changed();
    }
    const picked = pickedTypes().has(name);
    return (
      (count > 0 || picked) &&
      h("button.chip", { "aria-pressed": String(picked), onclick }, dot(type), name, h("small.muted", number(count)))
    );
  });
  const old = nodes.filter(isHollow).length;
  return [old > 0 && h("span.chip.key", h("i.dot.hollow"), "superseded or expired", h("small.muted", number(old))), chips];
}
