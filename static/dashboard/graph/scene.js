// The canvas: eases nodes toward where the worker puts them, and draws only while something moves.

import { h } from "../dom.js";
import { Camera } from "./camera.js";
import { layoutInput } from "./model.js";
import { paint, readPalette } from "./paint.js";

const EASING_MS = 90;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Scene {
  canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Graph. Arrows pan, plus and minus zoom, 0 fits, N and P step through the entries, Enter opens one.",
  });
  camera = new Camera();
  model = null;
  selected = null;
  hovered = null;
  lit = null; // the nodes that stand out, if some do
  labels = [];
  followsLayout = true; // until the visitor moves the camera
  #palette = readPalette();
  #worker = null;
  #inWorker = null; // the model, a moment before it is on screen
  #snapshot = null;
  #lastFrame = null;

  /** `room()` gives the part of the canvas that no panel covers. */
  constructor(room, signal) {
    this.room = room;
    const observer = new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect));
    observer.observe(this.canvas);
    document.addEventListener("themechange", () => ((this.#palette = readPalette()), this.redraw()), { signal });
    signal.addEventListener("abort", () => (observer.disconnect(), this.#worker?.terminate()));
  }

  /** Resolves once every node has a place. `kept` is an earlier `arrangement()` to return to. */
  show(model, kept) {
    this.#worker?.terminate();
    this.canvas.dataset.settled = "false";
    this.#inWorker = model;
    const before = this.model;
    const earlier = kept ?? this.arrangement();
    if (kept) this.lookAs(kept);
    const { width, height } = this.room();
    return new Promise((resolve, reject) => {
      this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      this.#worker.onerror = () => reject(new Error("The layout could not start. Reload the page."));
      this.#worker.onmessage = ({ data }) => {
        this.#snapshot = data;
        if (this.model !== model) this.#begin(model, before, Boolean(kept));
        this.redraw();
        resolve();
      };
      const aspect = Math.min(3, Math.max(0.4, width / height));
      this.#worker.postMessage(layoutInput(model, { before: earlier, exactly: Boolean(kept), aspect }));
    });
  }

  /** The camera and the layout as plain data, or null before there is one. */
  arrangement() {
    if (!this.model) return null;
    const { clusters, nodes } = this.model;
    const placeOf = (node) => Object.values(this.goalOf(node)).map((value) => Math.round(100 * value) / 100);
    return {
      camera: !this.followsLayout && this.camera.goal,
      discs: clusters.map(({ id, members }, place) => [id, { ...this.#discGoal(place), members: members.length }]),
      places: this.#snapshot.settled && nodes.map((node) => [node.id, placeOf(node)]),
    };
  }

  lookAs({ camera }) {
    if (camera) this.steer((own) => (own.goal = camera));
    else this.fit();
  }

  fit() {
    this.followsLayout = true;
    if (this.#snapshot)
      this.camera.fit(
        this.model.clusters.map((_, place) => this.#discGoal(place)),
        this.room(),
      );
    this.redraw();
  }

  /** Changes the camera on the visitor's behalf. */
  steer(change) {
    this.followsLayout = false;
    change(this.camera);
    this.redraw();
  }

  goalOf({ number }) {
    const [x, y] = this.#snapshot.places.subarray(2 * number);
    return { x, y };
  }

  drag(node, x, y) {
    this.followsLayout = false;
    if (this.model === this.#inWorker) this.#worker.postMessage({ drag: [node.number, ...this.camera.toLayout(x, y)] });
  }

  /** The node at this point of the screen, or the one whose label is. */
  nodeAt(x, y) {
    let [nearest, least] = [null, 6];
    for (const node of this.model?.nodes ?? []) {
      const distance = Math.hypot(node.sx - x, node.sy - y) - node.r;
      if (distance < least) [nearest, least] = [node, distance];
    }
    const covers = (label) => x >= label.x && x <= label.x + label.width && y >= label.y && y <= label.y + label.height;
    return nearest ?? this.labels.find(covers)?.node ?? null;
  }

  redraw() {
    if (this.#lastFrame !== null) return;
    this.#lastFrame = performance.now();
    requestAnimationFrame(() => this.#frame());
  }

  #begin(model, before, atOnce) {
    this.model = model;
    this.selected = this.hovered = this.lit = null;
    const earlier = new Map(before?.clusters.map((cluster) => [cluster.id, cluster]));
    model.clusters.forEach((cluster, place) => {
      const { x, y, radius } = earlier.get(cluster.id) ?? { ...this.#discGoal(place), radius: 0 };
      Object.assign(cluster, { x, y, radius });
    });
    // A new node grows out of its hub.
    for (const node of model.nodes) ({ x: node.x, y: node.y } = before?.byId.get(node.id) ?? node.cluster);
    if (atOnce) this.#ease(1);
    if (this.followsLayout) this.fit();
    if (!before) this.camera.glide(1);
  }

  #discGoal(place) {
    const [x, y, radius] = this.#snapshot.discs.subarray(3 * place);
    return { x, y, radius };
  }

  #resize({ width, height }) {
    Object.assign(this.camera, { width, height });
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    if (this.followsLayout) this.fit();
    this.redraw();
  }

  #frame() {
    const elapsed = Math.max(16, performance.now() - this.#lastFrame);
    this.#lastFrame = null;
    if (!this.model || !this.canvas.isConnected) return;
    const share = calm.matches ? 1 : 1 - Math.exp(-elapsed / EASING_MS);
    const moving = [this.camera.glide(share), this.#ease(share)].includes(true);
    if (moving) this.redraw();
    const settled = this.#snapshot.settled && !moving;

    const { model, camera, selected, hovered, lit } = this;
    const context = this.canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.labels = paint(context, {
      model,
      camera,
      room: this.room(),
      palette: this.#palette,
      lit,
      selected,
      moving: !settled,
      focus: hovered ?? selected,
    });
    this.canvas.dataset.settled = settled;
  }

  /** True while anything is still on its way. */
  #ease(share) {
    let farthest = 0;
    const approach = (thing, key, goal) => {
      thing[key] += (goal - thing[key]) * share;
      farthest = Math.max(farthest, Math.abs(goal - thing[key]));
    };
    const { places, discs } = this.#snapshot;
    for (const node of this.model.nodes) {
      approach(node, "x", places[2 * node.number]);
      approach(node, "y", places[2 * node.number + 1]);
    }
    this.model.clusters.forEach((cluster, place) =>
      ["x", "y", "radius"].forEach((key, at) => approach(cluster, key, discs[3 * place + at])),
    );
    return farthest * this.camera.scale > 0.5;
  }
}
