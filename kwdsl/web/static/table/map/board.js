// The map and what lies on it. It only draws what it is told.

import { drawn, fill, s } from "../../dom.js";
import { translate } from "./geometry.js";

/** @import { Lights, Scene } from "../state.js" */
/** @import { Geometry, Point } from "./geometry.js" */

const LAYERS = /** @type {const} */ ([
  "under",
  "overlay",
  "trails",
  "reach",
  "glow",
  "stacks",
  "lifted",
  "over",
  "scars",
  "fight",
  "costs",
  "lights",
  "cursor",
]);
const FRACTIONS = new Map(Object.entries({ "1/2": "½", "1/4": "¼", "3/4": "¾", "1/3": "⅓", "2/3": "⅔" }));

/** @param {unknown} cost 7/2 is shown as 3½. */
export function mixed(cost) {
  const [over, under] = String(cost).split("/").map(Number);
  const part = FRACTIONS.get(`${over % under}/${under}`);
  return part ? `${Math.floor(over / under) || ""}${part}` : String(cost);
}

/** @param {Point} point */
const burst = (point) =>
  s("path.burst", { transform: translate(point), d: "M0-11l3 6 7-3-3 7 5 4-7 1-1 7-4-6-6 4 1-7-7-3 7-2-1-7z" });

export class Board {
  /** @type {Scene["drawing"] | null} */
  #drawing = null;
  /** @type {Map<string, SVGElement>} By the place and the counters that each shows. */
  #stacks = new Map();

  /**
   * @param {HTMLElement} element
   * @param {Geometry} geometry
   * @param {string} ground
   */
  constructor(element, geometry, ground) {
    this.element = element;
    this.geometry = geometry;
    this.layer = /** @type {Record<(typeof LAYERS)[number], SVGElement>} */ (
      Object.fromEntries(LAYERS.map((name) => [name, s(`g.${name}`)]))
    );
    const hatches = [45, 135, 0, 90].map((angle, index) => {
      const tile = { width: 9, height: 9, patternUnits: "userSpaceOnUse", patternTransform: `rotate(${angle})` };
      return s(`pattern.tone${index}`, { id: `hatch${index}`, ...tile }, s("rect", { width: 2.5, height: 9 }));
    });
    // The ground is a sheet of its own, so that lighting a hex does not repaint it.
    this.sheets = [
      s("svg.ground", s("g", drawn(ground))),
      s("svg.live", s("defs", hatches), Object.values(this.layer)),
    ];
    fill(element, this.sheets);
  }

  /** @param {number[]} window The left, top, width and height of the part of the map to show. */
  look(window) {
    const [[ground, live], [left, top, width, height]] = [this.sheets, window];
    live.setAttribute("viewBox", window.join(" "));
    // A new `viewBox` has all the ground's text laid out again, and a translation does not.
    const size = `0 0 ${width} ${height}`;
    if (ground.getAttribute("viewBox") !== size) ground.setAttribute("viewBox", size);
    ground.firstElementChild?.setAttribute("transform", `translate(${-left} ${-top})`);
  }

  /**
   * @param {Scene} scene
   * @param {Map<string, (string | null)[]>} paths The way by which each piece that has moved came.
   * @param {number} duration
   */
  show({ drawing, stacks }, paths, duration) {
    for (const name of /** @type {const} */ (["under", "over"])) {
      if (drawing[name] !== this.#drawing?.[name]) fill(this.layer[name], drawn(drawing[name]));
    }
    this.#drawing = drawing;
    // Laying out every counter again would take most of the time that an action has to reach the screen.
    const stale = this.#stacks;
    this.#stacks = new Map();
    for (const [place, names] of [...stacks].filter(([one]) => this.geometry.has(one))) {
      const key = JSON.stringify([place, names.map((name) => [name, drawing.counters[name]])]);
      const element = stale.get(key) ?? this.#stack(place, names, drawing, paths, duration);
      if (!stale.delete(key)) this.layer.stacks.append(element);
      this.#stacks.set(key, element);
    }
    for (const element of stale.values()) element.remove();
  }

  /**
   * @param {string} place
   * @param {string[]} names
   * @param {Scene["drawing"]} drawing
   * @param {Map<string, (string | null)[]>} paths
   * @param {number} duration
   */
  #stack(place, names, drawing, paths, duration) {
    const step = Math.min(4, 10 / names.length);
    const counters = names.toReversed().map((name, index) => {
      const [face, shift] = [drawn(drawing.counters[name]), ((names.length - 1) / 2 - index) * step];
      const points = this.geometry.points(paths.get(name) ?? []);
      const [x, y] = points.at(-1) ?? [0, 0];
      const frames = { translate: points.map((point) => `${point[0] - x}px ${point[1] - y}px`) };
      if (points.length > 1 && duration) face.animate(frames, { duration, easing: "ease-out" });
      return s("g", { "data-piece": name, transform: translate([shift, shift]) }, face);
    });
    const count = [s("circle", { r: 7 }), s("text", { y: 3.4 }, names.length)];
    return s(
      "g.stack",
      { "data-place": place, transform: translate(this.geometry.points([place])[0]) },
      s("rect.frame", { x: -25.5, y: -25.5, width: 51.5, height: 51.5, rx: 5 }),
      counters,
      names.length > 1 && s("g.count", { transform: "translate(21 21)" }, count),
    );
  }

  /**
   * @param {Set<string>} offered The places of the pieces that may be picked.
   * @param {Set<string>} chosen And of those that have been.
   */
  frame(offered, chosen) {
    for (const stack of this.layer.stacks.children) {
      const place = stack.getAttribute("data-place") ?? "";
      stack.classList.toggle("offered", offered.has(place));
      stack.classList.toggle("chosen", chosen.has(place));
    }
  }

  /**
   * Shows a picked piece on top of its stack, unless the top one is picked too. The stack's own order is kept.
   * @param {Scene} scene
   * @param {string[]} picked
   */
  lift({ drawing, stacks }, picked) {
    const faces = [...stacks].map(([place, names]) => {
      const name = names.find((one) => picked.includes(one));
      if (!name || name === names[0] || !this.geometry.has(place)) return null;
      const [x, y] = this.geometry.points([place])[0];
      return s("g", { transform: translate([x - 4, y - 4]) }, drawn(drawing.counters[name]));
    });
    fill(this.layer.lifted, faces);
  }

  /**
   * @param {Map<string, unknown>} costs Each place that may be chosen, with its cost or null.
   * @param {string[]} chosen
   * @param {(place: string) => boolean} isOccupied
   */
  offer(costs, chosen, isOccupied) {
    const places = [...costs.keys()];
    const tags = [...costs].map(([place, cost]) => {
      const centre = this.geometry.centres.get(place);
      if (!centre || cost === null) return null;
      const [x, y] = centre;
      if (!isOccupied(place)) return s("text", { x, y: y + 7, "data-place": place }, mixed(cost));
      const figure = s("text", { y: 4, "data-place": place }, mixed(cost));
      return s("g.tag", { transform: translate([x - 19, y - 1]) }, s("circle", { r: 9.5 }), figure);
    });
    const targets = places.filter((place) => isOccupied(place) && costs.get(place) === null);
    fill(this.layer.reach, s("path.open", { d: this.geometry.outline(places, 0.88) }));
    fill(
      this.layer.costs,
      s("path.target", { d: this.geometry.outline(targets) }),
      s("path.picked", { d: this.geometry.outline(chosen) }),
      tags,
    );
  }

  /** @param {Lights | null} lights Its `pieces` are given by their places. */
  light(lights) {
    if (!lights) return [this.layer.glow, this.layer.lights].forEach((layer) => fill(layer));
    const kind = lights.isBarred ? "barred" : "fact";
    const lines = lights.paths.map((path) => this.line(path, kind));
    fill(this.layer.glow, s(`path.${kind}`, { d: this.geometry.outline(lights.hexes) }));
    fill(this.layer.lights, s(`g.${kind}`, this.rings(lights.pieces), lines));
  }

  /**
   * The battle in hand: an arrow from each attacker, and a burst on each hex that is fought for.
   * @param {string[]} places
   * @param {string[]} attackers
   */
  fight(places, attackers) {
    const arrows = [...new Set(attackers)].flatMap((from) =>
      places.filter((to) => from !== to && this.geometry.isChain([from, to])).map((to) => this.#thrust(from, to)),
    );
    const apart = attackers.filter((from) => !places.some((to) => from === to || this.geometry.isChain([from, to])));
    fill(this.layer.fight, s("path.contested", { d: this.geometry.outline(places, 1.04) }), arrows, this.rings(apart));
  }

  /**
   * What has lately happened.
   * @param {{ path: string[], isOwn: boolean }[]} moves
   * @param {string[]} battles
   */
  mark(moves, battles) {
    const trails = moves.map(({ path, isOwn }) => this.line(path, isOwn ? "own" : "other"));
    fill(this.layer.trails, trails);
    const corners = this.geometry.points(battles).map(([x, y]) => burst([x + 20, y - 21]));
    fill(this.layer.scars, corners);
  }

  /** @param {string | null} place */
  point(place) {
    fill(this.layer.cursor, place && s("path", { d: this.geometry.outline([place]) }));
  }

  /** @param {string[]} places */
  rings(places) {
    return this.geometry.points([...new Set(places)]).map(([cx, cy]) => s("circle.ring", { cx, cy, r: 35 }));
  }

  /**
   * @param {string[]} places
   * @param {string} kind
   */
  line(places, kind) {
    const points = this.geometry.points(places);
    return points.length > 1 && arrow(points, kind);
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  #thrust(from, to) {
    const [[x, y], [toX, toY]] = this.geometry.points([from, to]);
    const along = (/** @type {number} */ share) =>
      /** @type {Point} */ ([x + (toX - x) * share, y + (toY - y) * share]);
    return arrow([along(0.3), along(0.6)], "thrust");
  }
}

/**
 * @param {Point[]} points
 * @param {string} kind
 */
function arrow(points, kind) {
  const [[fromX, fromY], end] = points.slice(-2);
  const d = `M${points.map((point) => point.join(" ")).join("L")}`;
  const angle = (Math.atan2(end[1] - fromY, end[0] - fromX) * 180) / Math.PI;
  const head = s("path.head", { d: "M6 0L-10-8V8Z", transform: `${translate(end)} rotate(${angle})` });
  const start = s("circle.start", { cx: points[0][0], cy: points[0][1], r: 5 });
  return s(`g.line.${kind}`, s("path.halo", { d }), s("path.core", { d }), start, head);
}
