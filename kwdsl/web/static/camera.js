// Which part of the map is in sight: dragging, pinching and the wheel.

const DRAG = 6;
const LEGIBLE = 0.95;

export class Camera {
  /** `onTap` gets the event of a press that did not become a drag. */
  constructor(element, sheets, bounds, onTap) {
    Object.assign(this, { element, sheets, bounds, x: 0, y: 0, scale: 1, pointers: new Map() });
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
      this.dragged = this.pointers.size > 1;
    });
    addEventListener("pointermove", (event) => this.drag(event));
    addEventListener("pointerup", (event) => this.pointers.delete(event.pointerId) && !this.dragged && onTap(event));
    addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    element.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoom(
          Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)),
          this.pointAt(event.clientX, event.clientY),
        );
      },
      { passive: false },
    );
    new ResizeObserver(() => this.apply()).observe(element);
  }

  drag({ pointerId, clientX, clientY }) {
    const last = this.pointers.get(pointerId);
    if (!last || !(this.dragged ||= Math.hypot(clientX - last[0], clientY - last[1]) > DRAG)) return;
    const other = [...this.pointers].find(([id]) => id !== pointerId)?.[1];
    this.pointers.set(pointerId, [clientX, clientY]);
    if (other) {
      const [before, now] = [last, [clientX, clientY]].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1);
      this.zoom(now / before, this.pointAt(...other));
    } else {
      this.centre(this.x - (clientX - last[0]) / this.scale, this.y - (clientY - last[1]) / this.scale);
    }
  }

  get size() {
    return [this.element.clientWidth || 1, this.element.clientHeight || 1];
  }

  get wholeScale() {
    return Math.min(this.size[0] / this.bounds[2], this.size[1] / this.bounds[3], 2);
  }

  pointAt(clientX, clientY) {
    const box = this.element.getBoundingClientRect();
    return [
      this.x + (clientX - box.left - box.width / 2) / this.scale,
      this.y + (clientY - box.top - box.height / 2) / this.scale,
    ];
  }

  sees([x, y], margin = 30) {
    const [width, height] = this.size;
    return (
      Math.abs(x - this.x) * this.scale < width / 2 - margin && Math.abs(y - this.y) * this.scale < height / 2 - margin
    );
  }

  zoom(factor, [x, y] = [this.x, this.y]) {
    const before = this.scale;
    this.scale = Math.min(3.5, Math.max(this.wholeScale, before * factor));
    this.centre(x + ((this.x - x) * before) / this.scale, y + ((this.y - y) * before) / this.scale);
  }

  /** Keeps the map's edge from coming far into the window. */
  centre(x, y) {
    const held = (value, axis) => {
      const middle = this.bounds[axis] + this.bounds[axis + 2] / 2;
      const slack = Math.max(0, (this.bounds[axis + 2] - this.size[axis] / this.scale) / 2 + 90 / this.scale);
      return Math.min(middle + slack, Math.max(middle - slack, value));
    };
    [this.x, this.y] = [held(x, 0), held(y, 1)];
    this.apply();
  }

  whole() {
    this.scale = this.wholeScale;
    this.centre(this.bounds[0] + this.bounds[2] / 2, this.bounds[1] + this.bounds[3] / 2);
  }

  /** Goes to the thick of these points, near enough to read a counter. */
  visit(points) {
    if (!points.length || this.wholeScale >= LEGIBLE) return this.whole();
    const near = ([x, y]) => points.filter((other) => Math.hypot(other[0] - x, other[1] - y) < 420);
    const crowd = points
      .slice(0, 300)
      .map(near)
      .reduce((best, one) => (one.length > best.length ? one : best));
    this.scale = Math.max(this.scale, LEGIBLE);
    this.centre(...[0, 1].map((axis) => crowd.reduce((sum, point) => sum + point[axis], 0) / crowd.length));
  }

  apply() {
    const [width, height] = this.size.map((length) => length / this.scale);
    for (const sheet of this.sheets)
      sheet.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    this.element.classList.toggle("far", this.scale < 0.6);
  }
}
