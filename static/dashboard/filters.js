// The search box and filters that the graph and the list share. Their state is the address.

import { params, setParams } from "./address.js";
import { apiOf, get, session } from "./api.js";
import { fill, h, latest } from "./dom.js";
import { activeFilters, FILTERS, pickedTags } from "./filter_params.js";
import { day, number, today } from "./format.js";
import { hubField, hubWithId, ID, loadHubs } from "./hubs.js";
import { typeNames } from "./schema.js";
import { hasSpaces, spaceOptions, titleWithSpace } from "./spaces.js";

export async function loadChoices(signal) {
  const { part_of } = params();
  const [hubChoice, { tags, total }] = await Promise.all([loadHubs(apiOf(), [part_of], signal), get("/tags", {}, signal)]);
  // A link may name a version that has been superseded since.
  const hub = hubWithId(hubChoice.hubs, part_of);
  if (hub) setParams({ part_of: hub.id });
  return { hubChoice, hubs: hubChoice.hubs, tags, tagsInAll: total ?? tags.length, signal };
}

/** `changed(name)` is called once the address has the new value. */
export function filterBar({ hubChoice, hubs, tags, tagsInAll, signal }, changed, { without = [], sortable = false } = {}) {
  const now = params();
  function change(name, value) {
    setParams({ [name]: value });
    showState();
    changed(name);
  }

  function hubTitle(id) {
    const hub = hubs.find((hub) => hub.id === id);
    return hub ? titleWithSpace(hub) : ID.test(id) ? "A hub that is gone" : id;
  }

  function select(name, label, all, options, textOf = (value) => value) {
    const chosen = params()[name] ?? "";
    if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, textOf(chosen)]);
    return h(
      "select",
      { name, "aria-label": label, onchange: (event) => change(name, event.target.value) },
      [["", all], ...options].map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
    );
  }

  const controls = {
    entry_type: () =>
      select(
        "entry_type",
        "Type",
        "All types",
        typeNames().map((name) => [name, name]),
      ),
    part_of: () =>
      hubChoice.isPartial
        ? hubField(
            hubChoice,
            { "aria-label": "Hub", value: params().part_of && hubTitle(params().part_of) },
            (id) => change("part_of", id),
            signal,
          )
        : select(
            "part_of",
            "Hub",
            "All hubs",
            hubs.map((hub) => [hub.id, titleWithSpace(hub)]),
            hubTitle,
          ),
    tags: () =>
      tagsInAll > tags.length
        ? tagField(tagsInAll, (value) => change("tags", value), signal)
        : select(
            "tags",
            "Tag",
            "All tags",
            tags.map(({ tag, count }) => [tag, `${tag} (${count})`]),
          ),
    as_of: () =>
      h(
        "label.as-of",
        "As of",
        h("input", {
          name: "as_of",
          type: "date",
          max: today(),
          value: params().as_of?.slice(0, 10) ?? today(),
          onchange: ({ target }) => change("as_of", target.value < today() ? target.value : ""),
        }),
      ),
    include_superseded: () =>
      h(
        "label.check",
        h("input", {
          type: "checkbox",
          checked: Boolean(params().include_superseded),
          onchange: ({ target }) => change("include_superseded", target.checked && "true"),
        }),
        "Old versions",
      ),
  };
  const order =
    sortable &&
    select("sort", "Order", "By title", [
      ["valid_at", "Newest"],
      ["changed", "Last changed"],
    ]);
  const scope = h(
    "select.scope",
    { "aria-label": "Search in", onchange: ({ target }) => change("search_in", target.value) },
    h("option", { value: "" }, "All spaces"),
    spaceOptions(session.spaces, now.search_in),
  );
  const fold = h("button.fold", { type: "button", "aria-expanded": "false" }, "Filters");
  fold.addEventListener("click", () => (fold.ariaExpanded = String(fold.ariaExpanded === "false")));
  const box = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search by words or meaning",
    maxlength: 2000,
    value: now.q ?? "",
    oninput: ({ target }) => change("q", target.value.trim()),
  });
  const [choices, active] = [h("div.choices"), h("div.chips.active-filters")];
  const drawChoices = () =>
    fill(
      choices,
      FILTERS.filter((name) => !without.includes(name)).map((name) => controls[name]()),
      order,
    );

  function chip(text, name, rest = "") {
    function onclick() {
      change(name, rest);
      drawChoices();
      (active.firstChild ?? (fold.offsetParent ? fold : box)).focus();
    }
    return h("button.chip", { title: "Remove this filter", onclick }, h("span", text), h("i", { "aria-hidden": "true" }, "✕"));
  }

  function showState() {
    const { q, search_in } = params();
    if (order) order.disabled = Boolean(q); // hits come best first
    scope.hidden = !(q && (hasSpaces() || search_in));
    const { entry_type, part_of, as_of, include_superseded } = activeFilters();
    const othersThan = (tag) => pickedTags().filter((other) => other !== tag);
    fill(
      active,
      entry_type && chip(entry_type, "entry_type"),
      part_of && chip(hubTitle(part_of), "part_of"),
      pickedTags().map((tag) => chip(`#${tag}`, "tags", othersThan(tag).join(","))),
      as_of && chip(`As of ${day(as_of)}`, "as_of"),
      include_superseded && chip("With old versions", "include_superseded"),
    );
  }

  drawChoices();
  showState();
  return h("div.filters", { role: "search" }, box, scope, fold, choices, active);
}

/** For more tags than a reply holds. It offers those that hold what is typed. */
function tagField(total, choose, viewSignal) {
  const offers = h("datalist", { id: "tag-offers" });
  const offer = latest(
    async (signal) => {
      // A tag that is typed out works without offers.
      const reply = await get("/tags/matching", { q: field.value }, signal).catch(() => null);
      if (!reply) return;
      fill(
        offers,
        reply.tags.map(({ tag, count }) => h("option", { value: tag }, `${tag} (${count})`)),
      );
    },
    120,
    viewSignal,
  );
  const field = h("input.tag-field", {
    "aria-label": "Tag",
    list: offers.id,
    placeholder: `${number(total)} tags`,
    maxlength: 200,
    value: params().tags,
    onfocus: () => offer(0),
    oninput: () => offer(),
    onchange: () => choose(field.value.trim()),
  });
  return [field, offers];
}
