// The graph view: loads what the address asks for, and ties the scene to the controls around it.

import { entryHref, href, navigate, params, setParams } from "../address.js";
import { get } from "../api.js";
import { deletedSince } from "../deleted_since.js";
import { fill, h, latest, moveByArrows } from "../dom.js";
import { activeFilters, timeFilters, versionParams } from "../filter_params.js";
import { filterBar, loadChoices } from "../filters.js";
import { number } from "../format.js";
import { dot } from "../parts.js";
import { search } from "../search.js";
import { failure, loading, nothing } from "../states.js";
import { notIndexedYet } from "../unfinished.js";
import { emptyMemory } from "../welcome.js";
import { traceEntry } from "./absent.js";
import { listenForGestures, ZOOM_STEP } from "./gestures.js";
import { legendChips } from "./legend.js";
import { litNodes, strongest } from "./lighting.js";
import { buildModel } from "./model.js";
import { hitList, inspector, loadInspected, noticeAlone } from "./panel.js";
import { roomBeside } from "./room.js";
import { Scene } from "./scene.js";
import { describe, wholeGraphLink } from "./status.js";

const BOUNDS = { max_nodes: 6000, max_folded_links: 30_000 };
const MOST_EXPANDED = 64;
const MOST_HITS = 20;
const READABLE_SCALE = 1.2;

export async function graphView({ place, signal }) {
  const panel = h("aside.panel.stack", { hidden: true, "aria-label": "Details", onclick: selectLinkedNode });
  const [legend, status, cover] = [
    h("div.legend.chips"),
    h("p.status.muted", { role: "status" }),
    h("div.cover", loading()),
  ];
  const tooltip = h("div.tooltip", { hidden: true });
  const choices = await loadChoices(signal);
  const remark = h("div.remark");
  const top = h("div.top", filterBar(choices, filtered, { without: ["entry_type"] }), status, remark);
  const room = () => roomBeside({ top, panel, legend });
  const scene = new Scene(room, signal);
  const expanded = () => params().expand?.split(",") ?? [];
  const viewAddress = () => href(location.pathname, { ...params(), entry: "" });
  let hits = null;
  let notice = null; // of an entry that the address named and the graph lacks
  let mustBeSeen = true; // unless the camera is where the visitor had left it
  let onHits = null; // a key that was pressed while the search was on its way
  let address = null; // of the graph that is drawn, whatever is selected in it

  const load = latest(
    async (signal) => {
      const { around, expand } = params();
      const kept = scene.model ? null : place?.arrangement;
      address = null;
      try {
        const query = { ...activeFilters(), around, expand, with_hubs: true, hops: 2, ...BOUNDS };
        const [reply, deleted] = await Promise.all([get("/graph", query, signal), deletedSince(choices.hubs, signal)]);
        const narrowed = around || Object.keys(activeFilters()).length > 0;
        element.classList.toggle("blank", !reply.total && !narrowed && !params().entry);
        fill(status, describe(reply));
        fill(remark, deleted);
        fill(legend, legendChips(reply.nodes, relight));
        scene.canvas.hidden = !reply.total;
        const model = buildModel(reply);
        // An entry that a change of filter takes away needs no explanation.
        const explain = !scene.model;
        if (reply.total) {
          panel.hidden = !params().entry && !params().q;
          await scene.show(model, kept);
          signal.throwIfAborted();
          fill(cover);
          address = viewAddress();
        } else if (reply.unfinished) {
          fill(cover, notIndexedYet());
        } else {
          fill(cover, narrowed ? nothing("No entry matches", "Loosen a filter, or pick a later day.") : emptyMemory());
        }
        await selectNamed(model, { explain, reveal: !kept }, signal);
        if (params().q) find(0);
      } catch (error) {
        if (!signal.aborted) fill(cover, await explained(error, signal));
      }
    },
    60,
    signal,
  );

  async function explained(error, signal) {
    const isGone = error.code === "not_found" && params().around;
    const traced = isGone && (await traceEntry(params().around, new Map(), signal).catch(() => null));
    return traced ? h("div.state", traced.notice, wholeGraphLink()) : failure(error, load);
  }

  async function selectNamed({ byId }, { explain, reveal }, signal) {
    const { entry } = params();
    const isAbsent = entry && !byId.has(entry) && explain;
    const { node, notice } = isAbsent ? await traceEntry(entry, byId, signal) : { node: byId.get(entry) };
    select(node, { reveal, notice });
  }

  const find = latest(
    async (signal) => {
      const { q } = params();
      try {
        hits = q ? await search({ ...activeFilters(), q, limit: MOST_HITS }, signal) : null;
        if (hits) Object.assign(hits, { q, results: strongest(hits.results) });
        if (document.activeElement.type === "search") select(null);
        else select(scene.selected, { notice, reveal: false });
      } catch (error) {
        if (!signal.aborted) showPanel(failure(error, find));
      }
    },
    140,
    signal,
  );

  const inspect = latest(
    async (signal) => {
      const node = scene.selected;
      const close = () => select(null, { asStep: true });
      if (!node) {
        showPanel(notice ? noticeAlone(notice, close) : hits && hitList(hits));
        return answerKey();
      }
      try {
        const entry = await loadInspected(node, signal);
        showPanel(inspector(entry, { notice, close, viewButtons: viewButtons(node) }));
        if (mustBeSeen && !isInRoom(node)) reveal(node);
      } catch (error) {
        if (!signal.aborted) showPanel(failure(error, inspect));
      }
    },
    0,
    signal,
  );

  /** Enter picks the best hit, and Down goes to it. */
  function onSearchKey(event) {
    const act = { Enter: (link) => (link.focus(), link.click()), ArrowDown: (link) => link.focus() }[event.key];
    if (!act || event.isComposing || !params().q) return;
    event.preventDefault();
    onHits = act;
    if (hits?.q === params().q) select(null);
  }

  function answerKey() {
    if (hits?.q !== params().q) return;
    const [act, best] = [onHits, panel.querySelector(".hits a")];
    onHits = null;
    if (best) act?.(best);
  }

  function onkeydown(event) {
    if (event.key === "Escape" && (scene.selected || notice)) select(null, { asStep: true });
    else if (event.target.type === "search") onSearchKey(event);
    else moveByArrows(".hits a")(event);
  }

  /** Back and Forward between selections need no new graph. */
  function stepTo(place) {
    if (address !== viewAddress() || (params().entry && !scene.model.byId.has(params().entry))) return false;
    if (place?.arrangement) scene.lookAs(place.arrangement);
    select(scene.model.byId.get(params().entry), { reveal: !place?.arrangement });
    return true;
  }

  function relight() {
    address &&= viewAddress();
    light();
  }

  function filtered(name) {
    if (["q", "search_in"].includes(name)) {
      address &&= viewAddress();
      onHits = null;
      return find();
    }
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
    if (node || !options.notice) setParams({ entry: node?.id }, { asStep: options.asStep });
    scene.selected = node ?? null;
    notice = options.notice;
    mustBeSeen = options.reveal !== false;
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
          { href: href("/", { ...timeFilters(), around: node.id, entry: node.id }) },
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
    select(node, { reveal: true, asStep: true });
  }

  function isInRoom(node) {
    const [{ x, y, width, height }, place] = [room(), scene.goalOf(node)];
    const [sx, sy] = [scene.camera.screenX(place.x), scene.camera.screenY(place.y)];
    return scene.followsLayout || (sx > x && sx < x + width && sy > y && sy < y + height);
  }

  listenForGestures(scene, {
    select: (node) => select(node, { asStep: true }),
    open: (node) =>
      node.folded && !expanded().includes(node.id)
        ? toggleHub(node)
        : navigate(entryHref(node.id, versionParams())),
    step(by) {
      const stops = scene.model?.clusters.flatMap(({ hub, members }) => (hub ? [hub, ...members] : members)) ?? [];
      const at = stops.indexOf(scene.selected);
      select(stops.at(at < 0 ? Math.min(by, 0) : (at + by) % stops.length), { reveal: true });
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
  const element = h("div.graph", { onkeydown }, [
    h("h1.visually-hidden", "Graph"),
    cover,
    top,
    scene.canvas,
    panel,
    h("div.bottom", legend, zoom),
    tooltip,
  ]);
  load(0);
  return { title: "Graph", element, stepTo, place: () => ({ arrangement: scene.arrangement() ?? place?.arrangement }) };
}
