// The map and what lies on it. It draws what it is told, and reports what is pointed at.

import { Camera } from "./camera.js";
import { $, button, drawn, fill, s } from "./dom.js";

const LAYERS = ["under", "overlay", "reach", "glow", "stacks", "over", "costs", "lights", "cursor", "fan"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FAN_STEP = 54;
const at = ([x, y]) => `translate(${x} ${y})`;

export class Board {
  /** `onPick(place, piece)` has a piece only if one counter was singled out. */
  constructor(layers, onPick, onPoint) {
    Object.assign(this, { corners: layers.corners, centres: new Map(Object.entries(layers.centres)), onPick, onPoint });
    this.layer = Object.fromEntries(LAYERS.map((name) => [name, s(`g.${name}`)]));
    this.marked = { offered: new Set(), chosen: new Set() };
    const hatches = [45, 135, 0, 90].map((angle, index) =>
      s(
        `pattern.tone${index}`,
        {
          id: `hatch${index}`,
          width: 9,
          height: 9,
          patternUnits: "userSpaceOnUse",
          patternTransform: `rotate(${angle})`,
        },
        s("rect", { width: 2.5, height: 9 }),
      ),
    );
    // The ground is a sheet of its own, so that lighting a hex does not repaint it.
    const sheets = [s("svg.ground", drawn(layers.base)), s("svg.live", s("defs", hatches), Object.values(this.layer))];
    const map = $("map");
    fill(map, sheets);
    this.camera = new Camera(map, sheets, layers.bounds, (event) => this.tap(event));
    map.addEventListener("pointermove", (event) => event.buttons || this.hover(event));
    map.addEventListener("keydown", (event) => this.key(event));
    fill(
      $("zoom"),
      button("+", () => this.camera.zoom(1.3), { "aria-label": "Zoom in" }),
      button("−", () => this.camera.zoom(1 / 1.3), { "aria-label": "Zoom out" }),
      button("All", () => this.camera.whole(), { "aria-label": "Whole map" }),
    );
  }

  nearest([x, y], within) {
    let found = null;
    for (const [name, centre] of this.centres) {
      const distance = Math.hypot(centre[0] - x, centre[1] - y);
      if (distance < within) [found, within] = [name, distance];
    }
    return found;
  }

  placeAt(event) {
    return event.target.closest?.(".fan > *")
      ? this.fanned
      : this.nearest(this.camera.pointAt(event.clientX, event.clientY), 40);
  }

  hover(event) {
    const place = this.placeAt(event);
    if (place && place !== this.cursor) this.point(place);
  }

  tap(event) {
    const [place, piece] = [this.placeAt(event), event.target.closest?.(".fan [data-piece]")?.dataset.piece];
    if (!place) return this.fanOut(null);
    this.point(place);
    this.onPick(place, piece);
  }

  key(event) {
    const arrow = ARROWS[event.key];
    if (arrow) {
      const [x, y] = this.centres.get(this.cursor) ?? [this.camera.x, this.camera.y];
      // Across the grain two hexes are equally near, and taking each in turn keeps the cursor on its line.
      this.sway = -(this.sway || 6);
      const next = this.nearest(
        [x + 52 * arrow[0] + this.sway * arrow[1] ** 2, y + 52 * arrow[1] + this.sway * arrow[0] ** 2],
        200,
      );
      if (next) (this.point(next), this.reveal([next]));
    } else if (event.key === "Enter" || event.key === " ") {
      if (this.cursor) this.onPick(this.cursor);
    } else if ("+=-".includes(event.key) && !event.ctrlKey && !event.metaKey) {
      this.camera.zoom(event.key === "-" ? 1 / 1.3 : 1.3);
    } else return;
    event.preventDefault();
  }

  point(place) {
    this.cursor = place;
    fill(this.layer.cursor, s("path", { d: this.outline([place]) }));
    this.onPoint(place);
  }

  points(places) {
    return places.map((place) => this.centres.get(place)).filter(Boolean);
  }

  /** Moves the camera if none of these places is in sight; or if they lie close together, and one is not. */
  reveal(places) {
    const points = this.points(places);
    const unseen = points.filter((point) => !this.camera.sees(point));
    const isHuddle = points.every(([x, y]) => Math.hypot(x - points[0][0], y - points[0][1]) < 200);
    if (unseen.length && (isHuddle || unseen.length === points.length)) this.camera.visit(points);
  }

  outline(places, size = 1) {
    const cell = ([x, y]) =>
      `M${this.corners.map(([dx, dy]) => `${(x + dx * size).toFixed(1)} ${(y + dy * size).toFixed(1)}`).join("L")}Z`;
    return this.points(places).map(cell).join("");
  }

  /** Whether each of these hexes touches the one before. */
  isChain(places) {
    const points = this.points(places);
    return (
      points.length > 1 &&
      points.slice(1).every(([x, y], index) => Math.hypot(x - points[index][0], y - points[index][1]) < 80)
    );
  }

  line(places, kind) {
    const points = this.points(places);
    const [[fromX, fromY], [x, y]] = points.slice(-2);
    const d = `M${points.map((point) => point.join(" ")).join("L")}`;
    const head = s("path.head", {
      d: "M6 0L-10-8V8Z",
      transform: `${at([x, y])} rotate(${(Math.atan2(y - fromY, x - fromX) * 180) / Math.PI})`,
    });
    return s(`g.line.${kind}`, s("path.halo", { d }), s("path.core", { d }), head);
  }

  show(drawing) {
    const before = this.places ?? new Map();
    this.stacks = new Map(Object.entries(drawing.stacks));
    this.counters = new Map(Object.entries(drawing.counters));
    this.places = new Map([...this.stacks].flatMap(([place, names]) => names.map((name) => [name, place])));
    this.arrivals = before.size
      ? [...this.places].filter(([name, place]) => before.get(name) !== place).map(([, place]) => place)
      : [];
    fill(this.layer.under, drawn(drawing.under));
    fill(this.layer.over, drawn(drawing.over));
    const onMap = [...this.stacks].filter(([place]) => this.centres.has(place));
    fill(
      this.layer.stacks,
      onMap.map(([place, names]) => this.stack(place, names)),
    );
    this.fanOut(null);
    for (const counter of this.layer.stacks.querySelectorAll("[data-piece]")) {
      const [from, to] = this.points([before, this.places].map((places) => places.get(counter.dataset.piece)));
      if (!to || from === to || matchMedia("(prefers-reduced-motion)").matches) continue;
      counter.firstChild.animate(
        { translate: [`${from[0] - to[0]}px ${from[1] - to[1]}px`, "0 0"] },
        { duration: 250, easing: "ease-out" },
      );
    }
  }

  counter(name, point) {
    return s("g", { "data-piece": name, transform: at(point) }, drawn(this.counters.get(name)));
  }

  stack(place, names) {
    const step = Math.min(4, 10 / names.length);
    const counters = names.map((name, index) =>
      this.counter(name, Array(2).fill(((names.length - 1) / 2 - index) * step)),
    );
    const count =
      names.length > 1 &&
      s("g.count", { transform: at([21, 21]) }, s("circle", { r: 7 }), s("text", { y: 3.4 }, String(names.length)));
    const frame = s("rect.frame", { x: -25.5, y: -25.5, width: 51.5, height: 51.5, rx: 5 });
    return s("g.stack", { "data-place": place, transform: at(this.centres.get(place)) }, frame, counters, count);
  }

  fanOut(place) {
    this.fanned = place;
    if (!place) return fill(this.layer.fan);
    const names = this.stacks.get(place).toReversed();
    const across = Math.min(names.length, 6);
    const [width, height] = [across * FAN_STEP + 10, Math.ceil(names.length / across) * FAN_STEP + 10];
    const size = Math.max(1, 1.15 / this.camera.scale);
    const [x, y] = this.centres.get(place);
    const top = this.camera.sees([x, y - (height + 30) * size], 0) ? -height - 30 / size : 30 / size;
    const overhang =
      Math.abs(x - this.camera.x) / size + width / 2 - this.camera.size[0] / 2 / this.camera.scale / size;
    const left = -width / 2 - Math.sign(x - this.camera.x) * Math.max(0, overhang);
    const counters = names.map((name, index) =>
      s(
        "g.stack",
        { transform: at([left + 32 + FAN_STEP * (index % across), top + 32 + FAN_STEP * Math.floor(index / across)]) },
        s("rect.frame", { x: -25, y: -25, width: 51, height: 51, rx: 6 }),
        this.counter(name, [0, 0]),
      ),
    );
    const tray = [
      s("path.tray", { d: `M0 0L-12 ${top + height / 2}h24Z` }),
      s("rect.tray", { x: left, y: top, width, height, rx: 8 }),
    ];
    fill(this.layer.fan, s("g", { transform: `${at([x, y])} scale(${size})` }, tray, counters));
    this.frame();
  }

  frame() {
    for (const stack of $("map").querySelectorAll(".stack")) {
      const names = [...stack.querySelectorAll("[data-piece]")].map((counter) => counter.dataset.piece);
      for (const [kind, marked] of Object.entries(this.marked))
        stack.classList.toggle(
          kind,
          names.some((name) => marked.has(name)),
        );
    }
  }

  /** `costs` maps each place that may be chosen to its cost, or to null. */
  offer(pieces, costs, chosenPieces, chosenPlaces) {
    this.marked = { offered: new Set(pieces), chosen: new Set(chosenPieces) };
    this.frame();
    fill(this.layer.reach, s("path.open", { d: this.outline([...costs.keys()], 0.88) }));
    const priced = [...costs].filter(([place, cost]) => cost !== null && this.centres.has(place));
    const taken = [...costs.keys()].filter((place) => this.stacks.has(place) && costs.get(place) === null);
    fill(
      this.layer.costs,
      s("path.target", { d: this.outline(taken) }),
      s("path.picked", { d: this.outline(chosenPlaces) }),
      priced.map(([place, cost]) => {
        const [x, y] = this.centres.get(place);
        if (!this.stacks.has(place)) return s("text", { x, y: y + 7, "data-place": place }, mixed(cost));
        return s(
          "g.tag",
          { transform: at([x - 19, y - 1]) },
          s("circle", { r: 9.5 }),
          s("text", { y: 4, "data-place": place }, mixed(cost)),
        );
      }),
    );
  }

  /** What an explanation is about. */
  light({ hexes = [], pieces = [], paths = [], kind = "fact" } = {}) {
    const places = [...new Set(pieces.map((name) => this.places.get(name)))];
    fill(this.layer.glow, hexes.length > 0 && s(`path.${kind}`, { d: this.outline(hexes) }));
    fill(
      this.layer.lights,
      s(
        `g.${kind}`,
        this.points(places).map(([cx, cy]) => s("circle.ring", { cx, cy, r: 35 })),
        paths.map((path) => this.line(path, kind)),
      ),
    );
  }
}

/** 7/2 as 3½. */
function mixed(cost) {
  const [over, under] = String(cost).split("/").map(Number);
  const part = { 0.5: "½", 0.25: "¼", 0.75: "¾" }[(over % under) / under] ?? (under === 3 && "⅓⅔"[(over % 3) - 1]);
  return part ? `${Math.floor(over / under) || ""}${part}` : String(cost);
}
