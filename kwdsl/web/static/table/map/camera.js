// Which part of the map is in sight: dragging, pinching and the wheel.

import { isAside } from "../../framing.js";

import { distance } from "./geometry.js";

/** @import { Point } from "./geometry.js" */

/** A press becomes a drag when it has moved this many pixels. */
export const DRAG = 6;
/** The scale at which a counter can be read. */
const LEGIBLE = 0.95;
/** A phone is held nearer to the eye, so it starts with more of the map in sight. */
const HANDHELD = 0.8;
/** Below this scale the hexes lose their numbers. At or above it, the camera keeps to the scale that the player chose. */
const FAR = 0.6;
/** A map that fits the window at this scale is always shown whole. */
const FITS = 0.75;
const CROWD_RADIUS = 330;

export class Camera {
  x = 0;
  y = 0;
  scale = matchMedia("(pointer: coarse) and ((max-width: 640px) or (max-height: 440px))").matches ? HANDHELD : 1;
  /** Whether a press there takes hold of something else, and so must not pan the map. */
  isHeld = (/** @type {PointerEvent} */ event) => !event;
  /** @type {Map<number, Point>} */
  #pointers = new Map();
  #isDragged = false;
  #pans = true;
  /** Whether the whole map is on show only for want of anything to look at. */
  #isOverview = false;

  /**
   * @param {HTMLElement} element
   * @param {(window: number[]) => void} onMove Given the left, top, width and height of what is in sight.
   * @param {number[]} bounds
   * @param {(event: PointerEvent) => void} onTap For a press that did not become a drag.
   */
  constructor(element, onMove, bounds, onTap) {
    this.element = element;
    this.onMove = onMove;
    this.bounds = bounds;
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#pointers.set(event.pointerId, [event.clientX, event.clientY]);
      this.#isDragged = this.#pointers.size > 1;
      this.#pans = !this.isHeld(event);
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener(
      "pointerup",
      (event) => this.#pointers.delete(event.pointerId) && !this.#isDragged && onTap(event),
    );
    addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    // A long press opens a card, and its release is no tap.
    element.addEventListener("contextmenu", () => this.#pointers.clear());
    const wheel = (/** @type {WheelEvent} */ event) => {
      if (isAside() && !event.ctrlKey) return;
      event.preventDefault();
      this.zoom(
        Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)),
        this.pointAt(event.clientX, event.clientY),
      );
    };
    element.addEventListener("wheel", wheel, { passive: false });
    new ResizeObserver(() => this.#apply()).observe(element);
  }

  get size() {
    return [this.element.clientWidth || 1, this.element.clientHeight || 1];
  }

  get #wholeScale() {
    return Math.min(this.size[0] / this.bounds[2], this.size[1] / this.bounds[3], 2);
  }

  /**
   * @param {number} clientX
   * @param {number} clientY
   * @returns {Point}
   */
  pointAt(clientX, clientY) {
    const box = this.element.getBoundingClientRect();
    return [
      this.x + (clientX - box.left - box.width / 2) / this.scale,
      this.y + (clientY - box.top - box.height / 2) / this.scale,
    ];
  }

  /**
   * @param {Point} point
   * @param {number} share Of the window, about its middle.
   */
  sees([x, y], share) {
    const [width, height] = this.size.map((length) => (length * share) / 2 - 30);
    return Math.abs(x - this.x) * this.scale < width && Math.abs(y - this.y) * this.scale < height;
  }

  /**
   * @param {number} factor
   * @param {Point} [fixed]
   */
  zoom(factor, [x, y] = [this.x, this.y]) {
    const before = this.scale;
    this.#isOverview = false;
    this.scale = Math.min(3.5, Math.max(this.#wholeScale, before * factor));
    this.#centre(x + ((this.x - x) * before) / this.scale, y + ((this.y - y) * before) / this.scale);
  }

  whole() {
    this.scale = this.#wholeScale;
    this.#centre(this.bounds[0] + this.bounds[2] / 2, this.bounds[1] + this.bounds[3] / 2);
  }

  /** @param {Point[]} points Goes to the thick of them, near enough to read a counter. */
  visit(points) {
    const isTooFar = this.#isOverview || this.scale < FAR;
    this.#isOverview = false;
    if (!points.length || this.#wholeScale >= FITS) {
      this.whole();
      this.#isOverview = !points.length;
      return;
    }
    const stride = Math.ceil(points.length / 100);
    const crowd = points
      .filter((_, index) => index % stride === 0)
      .map((point) => points.filter((other) => distance(point, other) < CROWD_RADIUS))
      .reduce((best, one) => (one.length > best.length ? one : best));
    const mean = (/** @type {number} */ axis) => crowd.reduce((sum, point) => sum + point[axis], 0) / crowd.length;
    if (isTooFar) this.scale = Math.max(this.scale, LEGIBLE);
    this.#centre(mean(0), mean(1));
  }

  /**
   * Moves only if none of these is in sight; or if they lie close together, and one is not.
   * @param {Point[]} points
   * @param {number} [share] Less than 1 keeps them clear of the window's edges.
   */
  reveal(points, share = 1) {
    if (points.length && this.#isOverview) return this.visit(points);
    const unseen = points.filter((point) => !this.sees(point, share));
    const isHuddle = points.every((point) => distance(point, points[0]) < 200);
    if (unseen.length && (isHuddle || unseen.length === points.length)) this.visit(points);
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, clientX, clientY }) {
    const last = this.#pointers.get(pointerId);
    /** @type {Point} */
    const now = [clientX, clientY];
    if (!last || !(this.#isDragged ||= distance(now, last) > DRAG)) return;
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    this.#pointers.set(pointerId, now);
    if (other) this.zoom((distance(now, other) || 1) / (distance(last, other) || 1), this.pointAt(...other));
    else if (this.#pans)
      this.#centre(this.x - (clientX - last[0]) / this.scale, this.y - (clientY - last[1]) / this.scale);
  }

  /**
   * Keeps the map's edge from coming far into the window.
   * @param {number} x
   * @param {number} y
   */
  #centre(x, y) {
    const held = (/** @type {number} */ value, /** @type {number} */ axis) => {
      const middle = this.bounds[axis] + this.bounds[axis + 2] / 2;
      const slack = Math.max(0, (this.bounds[axis + 2] - this.size[axis] / this.scale) / 2 + 90 / this.scale);
      return Math.min(middle + slack, Math.max(middle - slack, value));
    };
    [this.x, this.y] = [held(x, 0), held(y, 1)];
    this.#apply();
  }

  #apply() {
    const [width, height] = this.size.map((length) => length / this.scale);
    this.onMove([this.x - width / 2, this.y - height / 2, width, height]);
    this.element.classList.toggle("far", this.scale < FAR);
  }
}
