// Where each hex lies on the drawing of the map.

import { spaced } from "../../dom.js";

/** @import { Schema } from "../../api.js" */
/** @typedef {[number, number]} Point */

/** Centres that are nearer than this belong to neighbouring hexes. */
const TOUCHING = 80;

/**
 * @param {Point} one
 * @param {Point} other
 */
export const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

/** @param {Point} point */
export const translate = ([x, y]) => `translate(${x} ${y})`;

export class Geometry {
  /**
   * @param {Schema["Layers"]} layers
   * @param {Schema["View"]} view With its hexes.
   */
  constructor(layers, view) {
    /** The name of each hex that has one, such as a town. */
    this.names = new Map(view.hexes.map(({ name, attributes }) => [name, String(attributes.name ?? "")]));
    /** What a place on this map is called. */
    this.noun = layers.links ? "place" : "hex";
    this.titles = view.titles;
    this.bounds = layers.bounds;
    this.corners = layers.corners;
    /** @type {Map<string, Point>} */
    this.centres = new Map(Object.entries(layers.centres));
    /** The corners of each area, on a map of areas. */
    this.outlines = new Map(Object.entries(layers.outlines));
    /** On a map of points or areas, each two places that are linked, in both orders. */
    this.links =
      layers.links && new Set(layers.links.flatMap(([one, other]) => [`${one} ${other}`, `${other} ${one}`]));
  }

  /** @param {string | null | undefined} place */
  has(place) {
    return this.centres.has(place ?? "");
  }

  /** @param {string} place Its number or title, and its name if it has one too. */
  label(place) {
    const title = Object.hasOwn(this.titles, place) ? this.titles[place] : spaced(place);
    return [...new Set([title, this.names.get(place)])].filter(Boolean).join(" ");
  }

  /**
   * The place that lies nearest in a direction, for a map whose places are not evenly spaced.
   * @param {Point} from
   * @param {number[]} direction
   */
  towards(from, [across, down]) {
    const ahead = [...this.centres].map(([name, [x, y]]) => {
      const [along, aside] = [
        (x - from[0]) * across + (y - from[1]) * down,
        (x - from[0]) * down - (y - from[1]) * across,
      ];
      return { name, along, cost: along + 2 * Math.abs(aside) };
    });
    return ahead.filter(({ along }) => along > 0).toSorted((one, other) => one.cost - other.cost)[0]?.name;
  }

  /** @param {(string | null | undefined)[]} places Those that are not on the map are left out. */
  points(places) {
    return places.map((place) => this.centres.get(place ?? "")).filter((point) => point !== undefined);
  }

  /**
   * @param {Point} point
   * @param {number} within It is no limit on a map of areas, which cover all its ground.
   */
  nearest(point, within) {
    const [left, top, width, height] = this.bounds;
    const isOnMap = point[0] >= left && point[0] <= left + width && point[1] >= top && point[1] <= top + height;
    if (this.outlines.size && isOnMap) within = Infinity;
    let found = null;
    for (const [name, centre] of this.centres) {
      if (distance(centre, point) < within) [found, within] = [name, distance(centre, point)];
    }
    return found;
  }

  /** @param {string[]} places Whether there are several, and each touches the one before. */
  isChain(places) {
    const { links } = this;
    const onMap = places.filter((place) => this.has(place));
    if (links) return onMap.length > 1 && onMap.slice(1).every((place, index) => links.has(`${onMap[index]} ${place}`));
    const points = this.points(places);
    return points.length > 1 && points.slice(1).every((point, index) => distance(point, points[index]) < TOUCHING);
  }

  /**
   * An SVG path around each of these hexes.
   * @param {string[]} places
   * @param {number} [size]
   */
  outline(places, size = 1) {
    const around = (/** @type {string} */ place) =>
      this.points([place]).map(([x, y]) => {
        const corners = this.outlines.get(place) ?? this.corners;
        return `M${corners.map(([dx, dy]) => `${(x + dx * size).toFixed(1)} ${(y + dy * size).toFixed(1)}`).join("L")}Z`;
      });
    return places.flatMap(around).join("");
  }
}
