// An entry's hubs, its members and its links, both ways.

import { href } from "../address.js";
import { apiOf } from "../api.js";
import { fill, h } from "../dom.js";
import { actionButton } from "../feedback.js";
import { number } from "../format.js";
import { entryLink, typeBadge } from "../parts.js";
import { hasSpaces } from "../spaces.js";

const group = (title, total, ...body) =>
  total > 0 && h("section.relations", h("h3", title, total > 1 && ` · ${number(total)}`), body);

export function relationsOf(entry, linkParams) {
  const { names, relations, backlinks } = entry;
  const { get } = apiOf(entry.space);
  const item = (other) => h("li", entryLink(other, linkParams));

  function link(relation, named) {
    const { title, space } = relation;
    const kind = [relation.type, relation.edge].filter((word) => !["related", "related_to"].includes(word));
    return h(
      "li",
      entryLink({ id: relation.id, title, space, type: named[relation.id]?.type }, linkParams),
      h("small.muted", [...kind, relation.current_id && "old version"].filter(Boolean).join(" · ")),
    );
  }

  function links(title, direction, first) {
    const list = h("ul");
    const more = actionButton("button.small.quiet", "", async () => {
      const offset = list.children.length;
      add(await get(`/entries/${entry.id}/links`, { direction, offset, as_of: linkParams?.as_of }));
      // The button may go, and reading goes on at the first new item.
      list.children[offset]?.querySelector("a").focus({ preventScroll: true });
    });
    function add(page) {
      list.append(...page.links.map((relation) => link(relation, page.names)));
      const left = page.total - list.children.length;
      fill(more, `Show more (${number(left)} left)`).hidden = left <= 0;
    }
    add(first);
    return group(title, first.total, list, more);
  }

  function ofOneType([type, { count, sample }]) {
    return h(
      "li",
      h(
        "details",
        h("summary", typeBadge(type), h("span.muted", number(count))),
        h("ul", sample.map(item)),
        count > sample.length &&
          h(
            "a",
            { href: href("/entries", { ...linkParams, part_of: entry.id, entry_type: type }) },
            hasSpaces() ? "List all members in this space" : "List all members",
          ),
      ),
    );
  }

  // Two versions of one hub are one hub.
  const hubs = new Map(entry.part_of.flatMap((id) => entry.hubs[id] ?? []).map((hub) => [hub.id, hub]));
  const members = Object.entries(entry.members);
  return [
    group("Part of", hubs.size, h("ul", [...hubs.values()].map(item))),
    group(
      "Members",
      members.reduce((sum, [, { count }]) => sum + count, 0),
      h("ul", members.map(ofOneType)),
    ),
    links("Links to", "out", { links: relations.out, total: relations.out_total, names }),
    links("Linked from", "in", backlinks),
  ];
}
