// Draws one frame: discs, then spokes and links, then nodes, then labels.

import { colourOf } from "../schema.js";
import { placeLabels } from "./labels.js";
import { isHollow } from "./model.js";

const TURN = 2 * Math.PI;
const LABELS_FROM_SCALE = 1.15;
const FEW = 60;
const MOST_SPOKES = 120; // of one hub; more would only grey its disc
const MOST_NODES_WITH_MOVING_EDGES = 1500;
const DIMMED = 0.22;

/** The theme's colours, as a canvas needs them. */
export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const token = (name) => style.getPropertyValue(name);
  const names = [
    "bg",
    "text",
    "muted",
    "accent",
    "good",
    "bad",
    "font",
    "disc",
    "disc-core",
    "disc-edge",
    "label",
    "halo",
  ];
  return {
    ...Object.fromEntries(names.map((name) => [name, token(`--${name}`)])),
    ofType: (type) => colourOf(type).replace(/var\((.*)\)/, (_, name) => token(name)),
  };
}

/** `lit` is the set of nodes to stand out, or null for all; `focus` is the one whose edges do. Returns the labels. */
export function paint(context, { model, camera, room, palette, lit, focus, selected, moving }) {
  const { width, height, scale } = camera;
  const growth = scale < 1 ? scale ** 0.58 : scale ** 0.45;
  for (const node of model.nodes) {
    node.sx = camera.screenX(node.x);
    node.sy = camera.screenY(node.y);
    node.bright = !lit || lit.has(node);
    node.r = Math.max(lit?.has(node) && lit.size < 200 ? 3.5 : 1, node.size * growth);
    node.visible =
      Math.abs(node.sx - width / 2) < width / 2 + node.r && Math.abs(node.sy - height / 2) < height / 2 + node.r;
  }
  const visible = model.byImportance.filter((node) => node.visible);
  context.clearRect(0, 0, width, height);
  paintDiscs(context, model.clusters, camera, palette);
  // Thousands of curves cost more than the rest of a frame, so they wait for the graph to rest.
  if (!moving || visible.length < MOST_NODES_WITH_MOVING_EDGES)
    paintEdges(context, model.edges, { camera, palette, lit, focus });
  paintNodes(context, visible, { palette, glowing: lit && lit.size < 200, selected });

  const close = scale >= LABELS_FROM_SCALE;
  const labels = placeLabels(context, palette.font, { ...labelChoice(visible, { close, lit, focus }), camera, room });
  paintLabels(context, labels, { palette, lit, close });
  return labels;
}

/** Close up, or among a few lit nodes, any may have a label. From afar the hubs do, or else the most linked. */
function labelChoice(visible, { close, lit, focus }) {
  const [bright, hubs] = [visible.filter((node) => node.bright), visible.filter((node) => node.hub)];
  const few = lit?.size < FEW;
  if (close || few) {
    const first = bright.filter((node) => node === focus || node.hub);
    const candidates = [...new Set([...first, ...(hubs.length < FEW ? hubs : []), ...bright])];
    return { candidates, obstacles: bright, air: 4, rationed: !few };
  }
  const candidates = hubs.length ? hubs : bright;
  return candidates.length < FEW
    ? { candidates, obstacles: candidates, air: 4 }
    : { candidates, obstacles: [], air: 66 };
}

function paintDiscs(context, clusters, camera, palette) {
  Object.assign(context, { globalAlpha: 1, lineWidth: 1, strokeStyle: palette["disc-edge"] });
  for (const { x, y, radius, hub } of clusters) {
    const [sx, sy, r] = [camera.screenX(x), camera.screenY(y), radius * camera.scale];
    if (sx < -r || sy < -r || sx > camera.width + r || sy > camera.height + r) continue;
    context.fillStyle = r < 60 ? palette.disc : context.createRadialGradient(sx, sy, 0, sx, sy, r);
    if (r >= 60)
      [palette["disc-core"], palette.disc].forEach((colour, stop) => context.fillStyle.addColorStop(stop, colour));
    context.setLineDash(hub ? [] : [3, 5]);
    context.beginPath();
    context.arc(sx, sy, r, 0, TURN);
    if (hub) context.fill();
    context.stroke();
  }
  context.setLineDash([]);
}

function paintEdges(context, edges, { camera, palette, lit, focus }) {
  const { scale } = camera;
  const crowding = Math.min(1, Math.max(0.25, Math.sqrt(600 / edges.length), scale / 2));
  const colours = { supports: palette.good, contradicts: palette.bad };
  for (const { source, target, spoke, kind } of edges) {
    const crowded = spoke && target.cluster.members.length > MOST_SPOKES;
    const focused = source === focus || (target === focus && !crowded);
    if (!focused && (crowded || (spoke && scale < 0.4) || !(source.visible || target.visible))) continue;
    const faded = lit && !(source.bright && target.bright);
    context.globalAlpha = focused
      ? spoke
        ? 0.5
        : 0.95
      : (spoke ? 0.17 : source.cluster === target.cluster ? 0.6 : 0.3) * crowding * (faded ? 0.25 : 1);
    context.fillStyle = context.strokeStyle = spoke
      ? palette.muted
      : (Object.hasOwn(colours, kind) && colours[kind]) || palette.accent;
    context.lineWidth = focused && !spoke ? 1.6 : 1;
    context.beginPath();
    context.moveTo(source.sx, source.sy);
    // Links bow, which tells them from spokes and keeps a pair that runs both ways apart.
    const bow = spoke ? 0 : 0.16;
    const viaX = (source.sx + target.sx) / 2 + (target.sy - source.sy) * bow;
    const viaY = (source.sy + target.sy) / 2 - (target.sx - source.sx) * bow;
    if (spoke) context.lineTo(target.sx, target.sy);
    else context.quadraticCurveTo(viaX, viaY, target.sx, target.sy);
    context.stroke();
    if (!spoke && (focused || scale > LABELS_FROM_SCALE))
      paintArrow(context, target, Math.atan2(viaY - target.sy, viaX - target.sx));
  }
}

function paintArrow(context, { sx, sy, r }, from) {
  const at = (distance, aside) => [
    sx + distance * Math.cos(from) - aside * Math.sin(from),
    sy + distance * Math.sin(from) + aside * Math.cos(from),
  ];
  context.beginPath();
  for (const corner of [at(r + 1.5, 0), at(r + 8, 2.8), at(r + 8, -2.8)]) context.lineTo(...corner);
  context.fill();
}

function paintNodes(context, nodes, { palette, glowing, selected }) {
  const colours = new Map();
  function disc({ sx, sy }, radius, alpha, hollow) {
    context.globalAlpha = alpha;
    context.beginPath();
    context.arc(sx, sy, radius, 0, TURN);
    if (hollow) context.stroke();
    else context.fill();
  }
  context.lineWidth = 1.5;
  for (const node of nodes.toReversed()) {
    if (!colours.has(node.type)) colours.set(node.type, palette.ofType(node.type));
    context.fillStyle = context.strokeStyle = colours.get(node.type);
    if (node.bright && (glowing || (node.hub && node.r > 6))) disc(node, node.r + Math.min(5, node.r), 0.18);
    disc(node, node.r, node.bright ? 1 : DIMMED, isHollow(node));
    if (node === selected) {
      context.strokeStyle = palette.text;
      disc(node, node.r + 3, 1, true);
    }
    if (node.folded && node.r > 9) {
      Object.assign(context, {
        globalAlpha: 1,
        fillStyle: palette.bg,
        font: `600 10px ${palette.font}`,
        textAlign: "center",
        textBaseline: "middle",
      });
      context.fillText(node.folded, node.sx, node.sy + 0.5);
    }
  }
}

function paintLabels(context, labels, { palette, lit, close }) {
  Object.assign(context, { textBaseline: "middle", lineJoin: "round", lineWidth: 3.5, strokeStyle: palette.halo });
  for (const { node, font, lines, lineHeight, x, y, width, height, align, covering } of labels) {
    if ((covering || !close) && node.bright) {
      // A label that lies over other nodes needs a plate to be read.
      Object.assign(context, { globalAlpha: 1, fillStyle: palette.halo });
      context.beginPath();
      context.roundRect(x - 5, y - 2, width + 10, height + 3, 5);
      context.fill();
    }
    context.font = font;
    context.textAlign = ["left", "center", "right"][2 * align];
    context.fillStyle = node.hub || lit ? palette.text : palette.label;
    context.globalAlpha = node.bright ? 1 : 0.4;
    lines.forEach((line, row) => {
      const place = [x + width * align, y + (row + 0.5) * lineHeight];
      context.strokeText(line, ...place);
      context.fillText(line, ...place);
    });
  }
}
