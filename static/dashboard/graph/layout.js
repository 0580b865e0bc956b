// The force layout. Each cluster is a disc in which bodies repel each other, fall toward its hub and
// follow their links. Repulsion of 1/distance against a spring to the middle fills a disc evenly.

import { GOLDEN_ANGLE, pack, separate } from "./packing.js";
import { repel } from "./quadtree.js";

const SPACING = 20; // a disc of n bodies has the radius SPACING × √n
const HUB_CHARGE = 5;
const GRAVITY = 0.09;
const LINK = { length: 42, stiffness: 0.07, pullAcross: 2.4 };
const DAMPING = 0.62;
const COOLING = 0.968;
const COLD = 0.03;

export class Layout {
  /** `clusters` hold node numbers: `{ hub, members, least, start }`. `links` are pairs of node numbers. */
  constructor({ clusters, links, aspect, places }) {
    this.bodies = [];
    this.discs = clusters.map((cluster) => this.#discOf(cluster));
    this.links = links.map((ends) => ends.map((end) => this.bodies[end]));
    for (const body of this.links.flat()) body.degree++;
    this.heat = places ? 0 : 1;
    if (places) this.#resume(places);
    else {
      const ties = this.links.map(([a, b]) => [a.disc, b.disc]).filter(([a, b]) => a !== b);
      pack(this.discs, ties, aspect);
    }
  }

  /** Takes up a layout that had settled. */
  #resume(places) {
    for (const disc of this.discs) [disc.x, disc.y] = [disc.start.x, disc.start.y];
    this.bodies.forEach((body, number) => {
      const [x, y] = places[number];
      Object.assign(body, { x: x - body.disc.x, y: y - body.disc.y });
      body.pinned ||= Math.hypot(body.x, body.y) > body.disc.radius; // only a drag puts one outside
    });
  }

  get settled() {
    return this.heat < COLD;
  }

  step() {
    const { heat } = this;
    if (this.discs.some((disc) => disc.held)) separate(this.discs);
    for (const disc of this.discs) repel(disc.bodies, GRAVITY * SPACING ** 2 * heat);
    for (const [a, b] of this.links) pull(a, b, heat);
    for (const body of this.bodies) {
      body.vx = body.pinned ? 0 : (body.vx - body.x * GRAVITY * heat) * DAMPING;
      body.vy = body.pinned ? 0 : (body.vy - body.y * GRAVITY * heat) * DAMPING;
      body.x += body.vx;
      body.y += body.vy;
      const beyond = Math.hypot(body.x, body.y) / (body.disc.radius - SPACING / 2);
      if (beyond > 1 && !body.pinned) [body.x, body.y] = [body.x / beyond, body.y / beyond];
    }
    this.heat *= COOLING;
  }

  /** A hub takes its cluster along; any other body stays where it is dropped. */
  drag(number, x, y) {
    const body = this.bodies[number];
    for (const disc of this.discs) disc.held = body.isHub && disc === body.disc;
    if (body.isHub) Object.assign(body.disc, { x, y });
    else Object.assign(body, { x: x - body.disc.x, y: y - body.disc.y, pinned: true });
    this.heat = Math.max(this.heat, 0.3);
  }

  /** Flat x, y for each node, and x, y, radius for each cluster. */
  snapshot() {
    const places = new Float32Array(2 * this.bodies.length);
    this.bodies.forEach(({ x, y, disc }, number) => places.set([disc.x + x, disc.y + y], 2 * number));
    return {
      places,
      discs: new Float32Array(this.discs.flatMap(({ x, y, radius }) => [x, y, radius])),
      settled: this.settled,
    };
  }

  /** Members start on a spiral, taken round by angle, so that those listed together form a sector. */
  #discOf({ hub, members, least, start }) {
    const inner = hub === undefined ? 0 : HUB_CHARGE + members.length / 60; // clears the hub a place
    const disc = {
      x: 0,
      y: 0,
      held: false,
      start,
      radius: Math.max(least, SPACING * Math.sqrt(inner + members.length) + 6),
    };
    const body = (number, x, y, isHub) =>
      (this.bodies[number] = { x, y, vx: 0, vy: 0, charge: isHub ? inner : 1, degree: 0, pinned: isHub, isHub, disc });
    const seats = members
      .map((_, place) => ({
        distance: SPACING * Math.sqrt(inner + place + 0.5),
        angle: (place * GOLDEN_ANGLE) % (2 * Math.PI),
      }))
      .sort((a, b) => a.angle - b.angle);
    disc.bodies = seats.map(({ distance, angle }, place) =>
      body(members[place], distance * Math.sin(angle), -distance * Math.cos(angle), false),
    );
    if (inner) disc.bodies.push(body(hub, 0, 0, true));
    return disc;
  }
}

function pull(a, b, heat) {
  const dx = b.disc.x + b.x - a.disc.x - a.x;
  const dy = b.disc.y + b.y - a.disc.y - a.y;
  const distance = Math.hypot(dx, dy) || 1;
  // A link to another cluster only turns its ends toward each other; it must not tear them out.
  const force = (heat * (a.disc === b.disc ? (distance - LINK.length) * LINK.stiffness : LINK.pullAcross)) / distance;
  a.vx += (dx * force) / a.degree;
  a.vy += (dy * force) / a.degree;
  b.vx -= (dx * force) / b.degree;
  b.vy -= (dy * force) / b.degree;
}
