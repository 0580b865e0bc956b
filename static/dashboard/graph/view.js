// The graph view: loads what the address asks for, and ties the scene to the controls around it.

import { entryHref, href, navigate, params, setParams } from "../address.js";
import { get } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { activeFilters, filterBar, loadChoices } from "../filters.js";
import { count, day, entries, number } from "../format.js";
import { dot } from "../parts.js";
import { search } from "../search.js";
import { failure, loading, nothing } from "../states.js";
import { emptyMemory } from "../welcome.js";
import { listenForGestures, ZOOM_STEP } from "./gestures.js";
import { legendChips } from "./legend.js";
import { litNodes, strongest } from "./lighting.js";
import { buildModel } from "./model.js";
import { hitList, inspector } from "./panel.js";
import { Scene } from "./scene.js";

const MOST_NODES = 6000;
const MOST_EXPANDED = 64;
const MOST_HITS = 20;
const READABLE_SCALE = 1.2;

export async function graphView({ signal }) {
  const panel = h("aside.panel.stack", { hidden: true, "aria-label": "Details", onclick: selectLinkedNode });
  const [legend, status, cover] = [
    h("div.legend.chips"),
    h("p.status.muted", { role: "status" }),
    h("div.cover", loading()),
  ];
  const tooltip = h("div.tooltip", { hidden: true });
  const bar = filterBar(await loadChoices(signal), filtered, { without: ["entry_type"] });
  const scene = new Scene(room, signal);
  const expanded = () => params().expand?.split(",") ?? [];
  let hits = null;

  const load = latest(
    async (signal) => {
      const { around, expand } = params();
      try {
        const reply = await get(
          "/graph",
          { ...activeFilters(), around, expand, hops: 2, max_nodes: MOST_NODES },
          signal,
        );
        const narrowed = around || Object.keys(activeFilters()).length > 0;
        element.classList.toggle("blank", !reply.total && !narrowed);
        fill(status, describe(reply));
        fill(legend, legendChips(reply.nodes, light));
        scene.canvas.hidden = !reply.total;
        if (!reply.total) select(null);
        if (!reply.total)
          return fill(
            cover,
            narrowed ? nothing("No entry matches", "Loosen a filter, or pick a later day.") : emptyMemory(),
          );
        panel.hidden = !params().entry && !params().q;
        await scene.show(buildModel(reply));
        fill(cover);
        select(scene.model.byId.get(params().entry), { reveal: true });
        if (params().q) find(0);
      } catch (error) {
        if (!signal.aborted) fill(cover, failure(error, load));
      }
    },
    60,
    signal,
  );

  const find = latest(
    async (signal) => {
      const { q } = params();
      try {
        hits = q ? await search({ ...activeFilters(), q, limit: MOST_HITS }, signal) : null;
        if (hits) hits.results = strongest(hits.results);
        select(document.activeElement.type === "search" ? null : scene.selected);
      } catch (error) {
        if (!signal.aborted) showPanel(failure(error, find));
      }
    },
    140,
    signal,
  );

  const inspect = latest(
    async (signal) => {
      const [node, { as_of, include_superseded }] = [scene.selected, params()];
      if (!node) return showPanel(hits && hitList(hits, as_of));
      try {
        const entry = await get(`/entries/${node.id}/rendered`, { as_of: !include_superseded && as_of }, signal);
        showPanel(inspector(entry, { as_of, close: () => select(null), viewButtons: viewButtons(node) }));
        if (!isInRoom(node)) reveal(node);
      } catch (error) {
        if (!signal.aborted) showPanel(failure(error, inspect));
      }
    },
    0,
    signal,
  );

  function filtered(name) {
    if (["q", "search_in"].includes(name)) return find();
    scene.followsLayout = true;
    load();
  }

  function showPanel(content) {
    if (panel.contains(document.activeElement)) scene.canvas.focus();
    fill(panel, content).hidden = !content;
    panel.scrollTop = 0;
    if (scene.followsLayout) scene.fit();
  }

  function select(node, options = {}) {
    scene.selected = node ?? null;
    setParams({ entry: node?.id });
    light();
    inspect();
    if (node && options.reveal && (scene.camera.goal.scale < READABLE_SCALE / 2 || !isInRoom(node))) reveal(node);
  }

  function reveal(node) {
    const wholeCluster = Math.min(room().width, room().height) / (50 * Math.sqrt(node.cluster.members.length + 4));
    const scale = Math.max(
      scene.camera.goal.scale,
      node.hub ? Math.min(wholeCluster, 2 * READABLE_SCALE) : READABLE_SCALE,
    );
    scene.steer((camera) => camera.centre(scene.goalOf(node), room(), scale));
  }

  function light() {
    if (scene.model) scene.lit = litNodes(scene.model, { hits: hits?.results, selected: scene.selected });
    scene.redraw();
  }

  function toggleHub({ id }) {
    const others = expanded().filter((hub) => hub !== id);
    setParams({ expand: (expanded().includes(id) ? others : [...others, id].slice(-MOST_EXPANDED)).join(",") });
    load(0);
  }

  function viewButtons(node) {
    return [
      params().around !== node.id &&
        h(
          "a.button.small",
          { href: href("/", { as_of: params().as_of, around: node.id, entry: node.id }) },
          "Neighbourhood",
        ),
      (node.folded || expanded().includes(node.id)) &&
        h(
          "button.small",
          { onclick: () => toggleHub(node) },
          expanded().includes(node.id) ? "Collapse" : `Expand ${number(node.folded)}`,
        ),
    ];
  }

  function selectLinkedNode(event) {
    const node = scene.model?.byId.get(event.target.closest("[data-entry]")?.dataset.entry);
    if (!node || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    select(node, { reveal: true });
  }

  function room() {
    const { width, height } = element.getBoundingClientRect();
    const sheet = !panel.hidden && panel.offsetWidth > 0.8 * width;
    const [top, margin] = [bar.parentElement.offsetHeight + 26, Math.min(48, width / 40)];
    const right = panel.hidden || sheet ? width : panel.offsetLeft;
    const bottom = sheet ? panel.offsetTop : height - legend.offsetHeight - 12;
    return { x: margin, y: top, width: right - 2 * margin, height: Math.max(80, bottom - top - 12) };
  }

  function isInRoom(node) {
    const [{ x, y, width, height }, place] = [room(), scene.goalOf(node)];
    const [sx, sy] = [scene.camera.screenX(place.x), scene.camera.screenY(place.y)];
    return scene.followsLayout || (sx > x && sx < x + width && sy > y && sy < y + height);
  }

  listenForGestures(scene, {
    select,
    open: (node) =>
      node.folded && !expanded().includes(node.id)
        ? toggleHub(node)
        : navigate(entryHref(node.id, { as_of: params().as_of })),
    step(by) {
      const stops = scene.model?.clusters.flatMap(({ hub, members }) => (hub ? [hub, ...members] : members)) ?? [];
      const place = stops.indexOf(scene.selected);
      select(stops.at(place < 0 ? Math.min(by, 0) : (place + by) % stops.length), { reveal: true });
    },
    hover(node, x, y) {
      tooltip.hidden = !node;
      if (node) {
        fill(tooltip, dot(node.type), h("span", node.title));
        tooltip.style.translate = `${Math.min(x + 14, scene.camera.width - tooltip.offsetWidth - 8)}px ${y + 16}px`;
      }
      if (node === scene.hovered) return;
      scene.hovered = node;
      scene.canvas.classList.toggle("pointing", Boolean(node));
      scene.redraw();
    },
  });

  const zoomButton = (label, sign, onclick) => h("button", { "aria-label": label, title: label, onclick }, sign);
  const zoom = h(
    "div.zoom",
    zoomButton("Zoom out", "−", () => scene.steer((camera) => camera.zoom(1 / ZOOM_STEP))),
    zoomButton("Zoom in", "+", () => scene.steer((camera) => camera.zoom(ZOOM_STEP))),
    zoomButton("Fit to the view", "Fit", () => scene.fit()),
  );
  const element = h("div.graph", { onkeydown: (event) => event.key === "Escape" && scene.selected && select(null) }, [
    h("h1.visually-hidden", "Graph"),
    cover,
    h("div.top", bar, status),
    scene.canvas,
    panel,
    h("div.bottom", legend, zoom),
    tooltip,
  ]);
  load(0);
  return { title: "Graph", element };
}

function describe({ nodes, edges, total, collapsed }) {
  const { around, as_of } = params();
  const links = edges.filter((edge) => edge.edge !== "part_of").length;
  return [
    collapsed
      ? `${number(nodes.length)} of ${entries(total)} · double-click a hub to expand it`
      : `${entries(total)} · ${count(links, "link")}`,
    as_of && h("span.badge.warn", `as of ${day(as_of)}`),
    around && h("a.button.small", { href: href("/", { as_of }) }, "Show the whole graph"),
  ];
}
