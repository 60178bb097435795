// The canvases, the camera and the pointer. A stroke repaints only the patch that it changed.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Box } from "./mesh.js" */
import { h } from "../../dom.js";
import { contextOf } from "../../table/map/fitting.js";
import { distance } from "../../table/map/geometry.js";

/**
 * What the left button does. Points are in the units of the drawing.
 * @typedef {object} Tool
 * @property {(point: Point, event: PointerEvent) => void} [down]
 * @property {(from: Point, to: Point) => void} [drag]
 * @property {(point: Point, isClick: boolean) => void} [up]
 * @property {(context: CanvasRenderingContext2D, point: Point | null) => void} [mark] Draws over the map.
 * @property {() => boolean} [pans] Whether the drag that has just begun moves the map instead.
 */

const CLICK_PIXELS = 4;

export class Stage {
  left = 0;
  top = 0;
  scale = 1;
  bounds = [0, 0, 1, 1];
  /** @type {Tool} */
  tool = {};
  /** Whether the left button moves the map, whatever the tool. */
  isPanning = false;
  /** @type {(context: CanvasRenderingContext2D, box: Box) => void} */
  paint = () => {};
  /** @type {(context: CanvasRenderingContext2D, point: Point | null) => void} */
  mark = () => {};
  #sheets = [h("canvas"), h("canvas")];
  element = h("div.easel", { tabindex: 0, role: "application", "aria-label": "Map" }, this.#sheets);
  /** @type {Box | null} */
  #stale = null;
  #frame = 0;
  /** The left, top and scale of what is on the canvas. */
  #painted = [0, 0, 0];
  #isWhole = true;
  /** @type {Point | null} */
  #hover = null;
  /** @type {Map<number, Point>} Where each pressed pointer is on the screen. */
  #pressed = new Map();
  /** @type {{ start: Point, last: Point, isTool: boolean, isClick: boolean, pans: boolean } | null} */
  #press = null;

  constructor() {
    const top = this.#sheets[1];
    top.addEventListener("pointerdown", (event) => this.#down(event));
    top.addEventListener("pointermove", (event) => this.#move(event));
    top.addEventListener("pointerup", (event) => this.#up(event));
    top.addEventListener("pointercancel", (event) => this.#up(event));
    top.addEventListener("pointerleave", () => ((this.#hover = null), this.remark()));
    top.addEventListener("mousedown", (event) => event.preventDefault());
    top.addEventListener("contextmenu", (event) => event.preventDefault());
    const wheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), this.#pointOf(this.#screen(event)));
    };
    top.addEventListener("wheel", wheel, { passive: false });
    new ResizeObserver(() => this.#resize()).observe(this.element);
  }

  get #size() {
    return [this.element.clientWidth || 1, this.element.clientHeight || 1];
  }

  /** @returns {Box} */
  get sight() {
    return [this.left, this.top, this.left + this.#size[0] / this.scale, this.top + this.#size[1] / this.scale];
  }

  /** @returns {Point} */
  get middle() {
    const [left, top, right, bottom] = this.sight;
    return [(left + right) / 2, (top + bottom) / 2];
  }

  get #wholeScale() {
    return Math.min(this.#size[0] / this.bounds[2], this.#size[1] / this.bounds[3], 2);
  }

  /** @param {Point} point */
  onScreen([x, y]) {
    return [(x - this.left) * this.scale, (y - this.top) * this.scale];
  }

  whole() {
    const [left, top, width, height] = this.bounds;
    this.visit([left + width / 2, top + height / 2], this.#wholeScale);
    this.#isWhole = true;
  }

  /** @param {Point} point Comes to the middle. */
  visit([x, y], scale = Math.max(this.scale, 1)) {
    this.scale = scale;
    this.#place(x - this.#size[0] / scale / 2, y - this.#size[1] / scale / 2);
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed]
   */
  zoom(factor, [x, y] = this.middle) {
    const before = this.scale;
    this.scale = Math.min(5, Math.max(this.#wholeScale * 0.8, before * factor));
    this.#place(x - ((x - this.left) * before) / this.scale, y - ((y - this.top) * before) / this.scale);
  }

  /** @param {number[]} pixels */
  pan(pixels) {
    const [across, down] = pixels.map((length) => Math.round(length * devicePixelRatio) / devicePixelRatio);
    this.#place(this.left + across / this.scale, this.top + down / this.scale);
  }

  /** @param {number[]} corner It is held so that the middle of the window stays on the map. */
  #place(...corner) {
    [this.left, this.top] = corner.map((value, axis) => {
      const least = this.bounds[axis] - this.#size[axis] / this.scale / 2;
      return Math.min(least + this.bounds[axis + 2], Math.max(least, value));
    });
    this.#isWhole = false;
    this.element.dataset.view = `${this.left} ${this.top} ${this.scale}`;
    this.remark();
  }

  /** @param {Box} [box] */
  repaint(box = [-Infinity, -Infinity, Infinity, Infinity]) {
    const stale = this.#stale ?? box;
    this.#stale = /** @type {Box} */ (
      box.map((value, index) => (index < 2 ? Math.min : Math.max)(value, stale[index]))
    );
    this.remark();
  }

  /** Draws the marks over the map again. */
  remark() {
    if (!this.#frame) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #resize() {
    if (!this.element.clientWidth) return;
    const [width, height] = this.#size.map((length) => Math.round(length * devicePixelRatio));
    const isWider = width !== this.#sheets[0].width;
    for (const sheet of this.#sheets) Object.assign(sheet, { width, height });
    // Warnings come and go below the map, and it must not move under the pointer when they do.
    if (this.#isWhole && isWider) this.whole();
    this.repaint();
    this.#draw();
  }

  /**
   * Slides what is painted to where the camera now has it, and gives the strips that this leaves bare, in pixels.
   * @param {CanvasRenderingContext2D} context
   */
  #slide(context) {
    const [[left, top, before], { width, height }] = [this.#painted, context.canvas];
    const scale = this.scale * devicePixelRatio;
    const shift = [(left - this.left) * scale, (top - this.top) * scale];
    const [x, y] = shift.map(Math.round);
    this.#painted = [this.left, this.top, scale];
    if (before !== scale || distance([x, y], [shift[0], shift[1]]) > 0.01) return [[0, 0, width, height]];
    if (!x && !y) return [];
    context.globalCompositeOperation = "copy";
    context.drawImage(context.canvas, x, y);
    context.globalCompositeOperation = "source-over";
    const across = x > 0 ? [0, 0, x, height] : [width + x, 0, width, height];
    const down = y > 0 ? [0, 0, width, y] : [0, height + y, width, height];
    return [...(x ? [across] : []), ...(y ? [down] : [])];
  }

  #draw() {
    const [ground, marks] = this.#sheets.map(contextOf);
    const [{ width, height }, scale, origin] = [this.#sheets[0], this.scale * devicePixelRatio, [this.left, this.top]];
    const strips = this.#slide(ground);
    const stale = this.#stale?.map((value, index) =>
      Math.min([width, height][index % 2], Math.max(0, Math.round((value - origin[index % 2]) * scale))),
    );
    [this.#frame, this.#stale] = [0, null];
    const within = (/** @type {CanvasRenderingContext2D} */ context, /** @type {number[]} */ [x, y, right, bottom]) => {
      context.save();
      context.beginPath();
      context.rect(x, y, right - x, bottom - y);
      context.clip();
      context.clearRect(x, y, right - x, bottom - y);
      context.setTransform(scale, 0, 0, scale, -this.left * scale, -this.top * scale);
      Object.assign(context, { lineJoin: "round", lineCap: "round", textAlign: "center" });
    };
    const isAll = stale?.every((value, index) => value === [0, 0, width, height][index]);
    for (const patch of [...(isAll ? [] : strips), ...(stale ? [stale] : [])]) {
      within(ground, patch);
      this.paint(ground, /** @type {Box} */ (patch.map((value, index) => origin[index % 2] + value / scale)));
      ground.restore();
    }
    within(marks, [0, 0, width, height]);
    this.mark(marks, this.#hover);
    this.tool.mark?.(marks, this.isPanning ? null : this.#hover);
    marks.restore();
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #screen({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /**
   * @param {Point} screen
   * @returns {Point}
   */
  #pointOf([x, y]) {
    return [this.left + x / this.scale, this.top + y / this.scale];
  }

  /** @param {PointerEvent} event */
  #down(event) {
    const start = this.#screen(event);
    const last = this.#pointOf(start);
    this.element.focus({ preventScroll: true });
    this.#sheets[1].setPointerCapture(event.pointerId);
    this.#pressed.set(event.pointerId, start);
    if (this.#press?.isTool) this.tool.up?.(this.#press.last, false);
    const isTool = event.button === 0 && !this.isPanning && this.#pressed.size === 1;
    if (isTool) this.tool.down?.(last, event);
    this.#press = { start, last, isTool, isClick: true, pans: !isTool || Boolean(this.tool.pans?.()) };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [now, was, press] = [this.#screen(event), this.#pressed.get(event.pointerId), this.#press];
    if (press && was && !(press.isClick &&= distance(now, press.start) < CLICK_PIXELS)) {
      const other = [...this.#pressed].find(([id]) => id !== event.pointerId)?.[1];
      this.#pressed.set(event.pointerId, now);
      if (other) this.zoom((distance(now, other) || 1) / (distance(was, other) || 1), this.#pointOf(other));
      else if (press.pans) this.pan([was[0] - now[0], was[1] - now[1]]);
      else {
        const events = event.getCoalescedEvents?.() ?? [];
        for (const point of (events.length ? events : [event]).map((one) => this.#pointOf(this.#screen(one)))) {
          this.tool.drag?.(press.last, point);
          press.last = point;
        }
      }
    }
    this.#hover = this.#pointOf(now);
    this.remark();
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const press = this.#press;
    this.#pressed.delete(event.pointerId);
    if (!this.#pressed.size) this.#press = null;
    if (press?.isTool) this.tool.up?.(press.last, press.isClick && event.type === "pointerup");
    this.remark();
  }
}
