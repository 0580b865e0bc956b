// The small pieces in which entries show up everywhere.

import { entryHref, href } from "./address.js";
import { spaceName } from "./api.js";
import { h } from "./dom.js";
import { filtersForList, pickedTags, timeFilters } from "./filter_params.js";
import { colourOf, typeLabel } from "./schema.js";
import { isElsewhere, spaceBadge } from "./spaces.js";

export const dot = (type) => h("i.dot", { "--colour": colourOf(type), title: typeLabel(type), "aria-hidden": "true" });
export const typeBadge = (type) => h("span.type", dot(type), typeLabel(type));

/** Each narrows what is filtered already. Another space has other hubs and tags, so only the time goes there. */
export function tagLinks(tags, space) {
  const filters = (tag) =>
    isElsewhere(space)
      ? { ...timeFilters(), tags: tag, space }
      : { ...filtersForList(), tags: [...new Set([...pickedTags(), tag])].join(",") };
  return tags.map((tag) => h("a.tag", { href: href("/entries", filters(tag)), title: tag }, tag));
}

export function entryLink({ id, title, type, space }, params) {
  return h(
    "a.entry-link",
    { href: entryHref(id, { ...params, space }), "data-entry": id },
    type !== undefined && dot(type),
    h("span", title, isElsewhere(space) && spaceBadge(space)),
  );
}

/** The one place where markup is let in: the server's rendering, in which users' HTML is already text. */
export function prose({ html, relations }, params) {
  const element = h("div.prose");
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a.kb")) {
    link.dataset.entry = link.pathname.split("/").pop();
    const space = relations?.out.find(({ id }) => id === link.dataset.entry)?.space;
    link.href = entryHref(link.dataset.entry, { ...params, space });
    if (space) link.after(spaceBadge(space));
  }
  return element;
}

export const section = (title, aside, ...body) => h("section.stack", h("header.heading", h("h2", title), aside), body);

const shownOf = new Map();

/** Shows the first few items, and more at each press of a button. With a name, it keeps its length and the focus. */
export function gradually(items, draw, step, name) {
  const list = h("ul.rows", { "data-list": name });
  const key = `${spaceName()} ${name}`;
  const more = h("button.quiet.small.more", { type: "button", onclick: () => extend(step) }, "Show more");
  function extend(by) {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + by).map((item) => h("li", draw(item))));
    // The button may go, and reading goes on at the first new item.
    if (shown) list.children[shown].querySelector("a")?.focus({ preventScroll: true });
    if (shown && name) shownOf.set(key, shown + by);
    more.hidden = list.children.length === items.length;
  }
  extend(shownOf.get(key) ?? step);
  return [list, more];
}
