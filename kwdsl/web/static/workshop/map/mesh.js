// The grid as a graph of hexes, corners and hexsides. Each is known by its index.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Schema } from "../api.js" */
import { distance } from "../../table/map/geometry.js";

/** @typedef {{ a: number, b: number, ends: number[] }} Side Squares that meet at a corner have one with a single end. */
/** @typedef {{ points: Point[], links: Map<number, number>[] }} Graph The side that leads from each node to the next. */
/** @typedef {[number, number, number, number]} Box Left, top, right and bottom. */

const BUCKET = 64;
/** A little more than the distance from a cell's centre to its corner. */
const REACH = 40;

export class Mesh {
  /** @type {Side[]} */
  sides = [];
  /** @type {Graph} */
  corners = { points: [], links: [] };
  /** @type {number[][]} The corners of each hex. */
  #cornersOf = [];
  /** @type {Map<string, number[]>} */
  #buckets = new Map();

  /** @param {Schema["MapData"]} data */
  constructor({ labels, centres, corners, bounds }) {
    this.labels = labels;
    this.centres = centres;
    this.shape = corners;
    this.bounds = bounds;
    this.all = labels.map((_, hex) => hex);
    this.index = new Map(labels.map((label, hex) => [label, hex]));
    /** @type {Graph} */
    this.hexes = { points: centres, links: labels.map(() => new Map()) };
    /** @type {Map<string, { id: number, hexes: number[] }>} */
    const known = new Map();
    centres.forEach(([x, y], hex) => {
      const bucket = `${Math.floor(x / BUCKET)} ${Math.floor(y / BUCKET)}`;
      this.#buckets.set(bucket, [...(this.#buckets.get(bucket) ?? []), hex]);
      this.#cornersOf[hex] = corners.map(([dx, dy]) => {
        const key = `${Math.round(x + dx)} ${Math.round(y + dy)}`;
        const corner = known.get(key) ?? { id: known.size, hexes: [] };
        known.set(key, corner);
        this.corners.points[corner.id] = [x + dx, y + dy];
        this.corners.links[corner.id] ??= new Map();
        for (const other of corner.hexes) this.#meet(other, hex, corner.id);
        corner.hexes.push(hex);
        return corner.id;
      });
    });
  }

  /**
   * @param {number} a
   * @param {number} b
   * @param {number} corner
   */
  #meet(a, b, corner) {
    const side = this.hexes.links[a].get(b) ?? this.sides.push({ a, b, ends: [] }) - 1;
    this.hexes.links[a].set(b, side);
    this.hexes.links[b].set(a, side);
    const { ends } = this.sides[side];
    if (ends.push(corner) < 2) return;
    this.corners.links[ends[0]].set(ends[1], side);
    this.corners.links[ends[1]].set(ends[0], side);
  }

  /** @param {string} label */
  centreOf = (label) => this.centres[this.index.get(label) ?? -1];

  /**
   * @param {Point} point
   * @returns {number | undefined}
   */
  hexAt(point) {
    const [column, row] = point.map((value) => Math.floor(value / BUCKET));
    const near = [-1, 0, 1].flatMap((dx) =>
      [-1, 0, 1].flatMap((dy) => this.#buckets.get(`${column + dx} ${row + dy}`) ?? []),
    );
    const hex = nearest(near, (one) => distance(point, this.centres[one]));
    return hex !== undefined && distance(point, this.centres[hex]) < REACH ? hex : undefined;
  }

  /** @param {Point} point */
  cornerAt(point) {
    return nearest(this.#cornersOf[this.hexAt(point) ?? -1] ?? [], (one) => distance(point, this.corners.points[one]));
  }

  /**
   * @param {Point} point
   * @param {boolean} mayBeCorner Whether squares that meet only at a corner count.
   */
  sideAt(point, mayBeCorner) {
    const sides = [...(this.hexes.links[this.hexAt(point) ?? -1]?.values() ?? [])];
    const middle = (/** @type {Side} */ { a, b }) =>
      /** @type {Point} */ ([0, 1].map((axis) => (this.centres[a][axis] + this.centres[b][axis]) / 2));
    return nearest(
      sides.filter((side) => mayBeCorner || this.sides[side].ends.length > 1),
      (side) => distance(point, middle(this.sides[side])),
    );
  }

  /**
   * The hexes that can be reached from one.
   * @param {number} start
   * @param {number} steps
   * @param {(to: number, side: number) => boolean} [isOpen]
   */
  spread(start, steps, isOpen = () => true) {
    const found = new Map([[start, 0]]);
    for (const [hex, far] of found) {
      if (far >= steps) break;
      for (const [to, side] of this.hexes.links[hex]) if (!found.has(to) && isOpen(to, side)) found.set(to, far + 1);
    }
    return [...found.keys()];
  }

  /**
   * The hexes whose centres are in a box, or no further outside it than `margin`.
   * @param {Box} box
   */
  within([left, top, right, bottom], margin = 0) {
    return this.all.filter((hex) => {
      const [x, y] = this.centres[hex];
      return x >= left - margin && x <= right + margin && y >= top - margin && y <= bottom + margin;
    });
  }

  /**
   * @param {Iterable<number>} hexes
   * @param {number} [size]
   * @param {(point: Point) => Point} [project]
   */
  outline(hexes, size = 1, project = (point) => point) {
    const path = new Path2D();
    for (const hex of hexes) {
      const [x, y] = this.centres[hex];
      const points = this.shape.map(([dx, dy]) => project([x + dx * size, y + dy * size]));
      // Chromium's `closePath` takes time in proportion to the whole path.
      path.moveTo(...points[points.length - 1]);
      for (const point of points) path.lineTo(...point);
    }
    return path;
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} measure
 * @returns {Item | undefined}
 */
export const nearest = (items, measure) =>
  items.length ? items.reduce((best, one) => (measure(one) < measure(best) ? one : best)) : undefined;

/**
 * Points from one to another, close enough that a quick pointer misses no hex or corner.
 * @param {Point} from
 * @param {Point} to
 * @returns {Point[]}
 */
export function between(from, to) {
  const steps = Math.ceil(distance(from, to) / 6) || 1;
  const at = (/** @type {number} */ axis, /** @type {number} */ step) =>
    from[axis] + ((to[axis] - from[axis]) * (step + 1)) / steps;
  return Array.from({ length: steps }, (_, step) => [at(0, step), at(1, step)]);
}
