// A grid of cells that works as a spreadsheet's does: a cursor, a selection, typing, and the clipboard.

/** @import { Schema } from "../api.js" */
/** @import { Child } from "../../dom.js" */
/** @import { Grid, RowEdit } from "./cells.js" */
import { capital, fill, h, spaced } from "../../dom.js";
import { byHeadings, copied, isRemoved, keyText, ownFor, parsed, stateOf, textOf } from "./cells.js";

/**
 * @typedef {object} Listeners
 * @property {(edits: RowEdit[]) => void} onEdit
 * @property {() => void} onMove The cursor or the selection has moved.
 * @property {(message: string) => void} onTrouble
 * @property {(key: string[]) => Child} picture What stands before a row's heading.
 * @property {boolean} mayAddRows
 */
/** @typedef {[row: number, column: number]} Spot */

/** @type {Record<string, Spot>} */
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-15, 0],
  PageDown: [15, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export class Sheet {
  /** @type {Grid | null} */
  #grid = null;
  /** @type {Schema["Row"][]} Those on show. */
  #rows = [];
  /** @type {HTMLTableCellElement[][]} */
  #cells = [];
  #shape = "";
  /** @type {Spot} */
  #cursor = [0, 0];
  /** @type {Spot} The other corner of the selection. */
  #anchor = [0, 0];
  /** @type {HTMLInputElement | null} */
  #input = null;
  #choices = h("datalist", { id: `choices-${Math.random()}` });
  #table = h("table", { role: "grid", tabindex: 0, "aria-multiselectable": "true" });
  element = h("div.sheet", this.#table, this.#choices);

  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.listeners = listeners;
    const table = this.#table;
    table.addEventListener("keydown", (event) => (this.#input ? this.#keyInCell(event) : this.#key(event)));
    table.addEventListener("mousedown", (event) => this.#press(event));
    table.addEventListener("mouseover", (event) => event.buttons === 1 && this.#drag(event));
    table.addEventListener("dblclick", (event) => this.#spotOf(event)?.every((at) => at >= 0) && this.#open());
    // The clipboard's events go to the document when no text is selected.
    for (const type of /** @type {const} */ (["copy", "paste"])) {
      document.addEventListener(type, (event) => document.activeElement === table && this.#clipboard(event));
    }
  }

  /**
   * Cells are rebuilt only if the rows or the columns have changed, so typing goes on undisturbed.
   * @param {Grid} grid
   * @param {Schema["Row"][]} rows
   */
  show(grid, rows) {
    const shape = JSON.stringify([grid.name, grid.columns, rows.map(({ key }) => keyText(key))]);
    const isOther = grid.name !== this.#grid?.name;
    if (shape !== this.#shape) this.#input = null;
    [this.#grid, this.#rows] = [grid, rows];
    if (shape !== this.#shape) this.#build(grid);
    rows.forEach(({ cells }, row) =>
      cells.forEach((cell, column) => {
        const element = this.#cells[row][column];
        const [text, state] = [textOf(cell), stateOf(cell)];
        if (element.firstChild && element.firstChild.textContent !== text) element.firstChild.textContent = text;
        if (element.dataset.state !== state) element.dataset.state = state;
      }),
    );
    this.#rows.forEach((row, at) =>
      this.#cells[at][0]?.parentElement?.classList.toggle("removed", isRemoved(grid, row)),
    );
    if (isOther) this.element.scrollTo(0, 0);
    if (shape !== this.#shape) this.#select(isOther ? [0, 0] : this.#cursor, undefined, false);
    this.#shape = shape;
    this.listeners.onMove();
  }

  /** @param {Grid} grid */
  #build({ title, keys, columns }) {
    this.#cells = this.#rows.map((_, row) =>
      columns.map((_, column) => h("td", { id: `${this.#choices.id}-${row}-${column}` }, h("span"))),
    );
    const head = h(
      "tr",
      keys.map((key) => h("th.label", capital(spaced(key)))),
      columns.map(({ title }) => h("th", { scope: "col" }, title)),
    );
    const body = this.#rows.map(({ key }, row) =>
      h(
        "tr",
        key.map((text, at) => h("th.label", { scope: "row" }, at === 0 && this.listeners.picture(key), text)),
        this.#cells[row],
      ),
    );
    this.#table.ariaLabel = title;
    fill(this.#table, h("thead", head), h("tbody", body));
  }

  focus() {
    this.#table.focus({ preventScroll: true });
  }

  /** The row, the column and the cell at the cursor, if there are any rows. */
  get current() {
    const [row, column] = [this.#rows[this.#cursor[0]], this.#grid?.columns[this.#cursor[1]]];
    return row && column ? { row, column, cell: row.cells[this.#cursor[1]] } : null;
  }

  get isTyping() {
    return this.#input !== null;
  }

  /** @param {string[]} key */
  goTo(key) {
    this.#select([this.#rows.findIndex((row) => keyText(row.key) === keyText(key)), this.#cursor[1]]);
  }

  /** The selected rows and columns, each as its first and one past its last. */
  get #bounds() {
    return [0, 1].map((axis) => [
      Math.min(this.#cursor[axis], this.#anchor[axis]),
      Math.max(this.#cursor[axis], this.#anchor[axis]) + 1,
    ]);
  }

  get selected() {
    const [rows, columns] = this.#bounds;
    return this.#rows.slice(...rows).flatMap(({ cells }) => cells.slice(...columns));
  }

  /**
   * Gives each selected cell another value of the project's own.
   * @param {(cell: Schema["Cell"], column: Schema["Column"], down: number, across: number) => string | null} own
   */
  change(own) {
    const [rows, [first, end]] = this.#bounds;
    const edits = this.#rows.slice(...rows).map(({ key, cells }, down) => {
      const changed = (this.#grid?.columns ?? []).slice(first, end).flatMap((column, across) => {
        const value = own(cells[first + across], column, down, across);
        return value === cells[first + across].own ? [] : [[column.name, value]];
      });
      return { key, cells: Object.fromEntries(changed) };
    });
    this.listeners.onEdit(edits.filter(({ cells }) => Object.keys(cells).length));
  }

  check() {
    this.change((cell) => (stateOf(cell) === "reconstructed" ? cell.base : cell.own));
  }

  restore() {
    this.change((cell) => (cell.base === null ? cell.own : null));
  }

  /**
   * @param {Spot} cursor
   * @param {Spot} [anchor]
   */
  #select(cursor, anchor = cursor, isToBeSeen = true) {
    const limits = [this.#rows.length, this.#grid?.columns.length ?? 0];
    const clamped = (/** @type {Spot} */ spot) =>
      /** @type {Spot} */ (spot.map((at, axis) => Math.max(0, Math.min(limits[axis] - 1, at))));
    [this.#cursor, this.#anchor] = [clamped(cursor), clamped(anchor)];
    for (const cell of this.#table.querySelectorAll("[aria-selected]")) {
      cell.removeAttribute("aria-selected");
      cell.classList.remove("at");
    }
    const [rows, columns] = this.#bounds;
    for (const cell of this.#cells.slice(...rows).flatMap((row) => row.slice(...columns))) cell.ariaSelected = "true";
    const cell = this.#cells[this.#cursor[0]]?.[this.#cursor[1]];
    cell?.classList.add("at");
    this.#table.setAttribute("aria-activedescendant", cell?.id ?? "");
    if (isToBeSeen) {
      // The headings stay in place over the cells, so the cursor must keep clear of them.
      const corner = /** @type {HTMLElement | null} */ (this.#table.querySelector("th.label"));
      this.element.style.scrollPadding = `${corner?.offsetHeight}px 0 0 ${corner?.offsetWidth}px`;
      cell?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    this.listeners.onMove();
  }

  /**
   * A heading's row or column is negative.
   * @param {Event} event
   * @returns {Spot | null}
   */
  #spotOf({ target }) {
    const cell = target instanceof Element && target !== this.#input && target.closest("td, th");
    if (!(cell instanceof HTMLTableCellElement && cell.parentElement instanceof HTMLTableRowElement)) return null;
    return [cell.parentElement.rowIndex - 1, cell.cellIndex - (this.#grid?.keys.length ?? 0)];
  }

  /** @param {MouseEvent} event */
  #press(event) {
    const spot = this.#spotOf(event);
    if (!spot || event.button) return;
    event.preventDefault();
    this.commit();
    this.focus();
    const far = /** @type {Spot} */ (spot.map((at) => (at < 0 ? Infinity : at)));
    this.#select(spot, event.shiftKey ? this.#anchor : far, Math.min(...spot) >= 0);
  }

  /** @param {MouseEvent} event */
  #drag(event) {
    const spot = !this.#input && document.activeElement === this.#table && this.#spotOf(event);
    if (spot) this.#select(spot, this.#anchor, false);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { key, shiftKey } = event;
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (Object.hasOwn(STEPS, key)) {
      const [down, across] = STEPS[key].map((step) => (isCommand && step ? step * Infinity : step));
      const to = /** @type {Spot} */ ([this.#cursor[0] + down, this.#cursor[1] + across]);
      this.#select(to, shiftKey ? this.#anchor : to);
    } else if (isCommand && key === "a") this.#select([0, 0], [Infinity, Infinity], false);
    else if (isCommand) return;
    else if (key === "Enter" || key === "F2") this.#open();
    else if (key === "Delete" || key === "Backspace") this.change((cell) => (cell.base === null ? "" : null));
    else if (key === " ") this.#checkAndGoOn();
    // The key goes on to the new input, and replaces its text.
    else if (key.length === 1 || key === "Process" || key === "Dead") return this.#open();
    else return;
    event.preventDefault();
  }

  /** Goes on to the next reconstructed cell, so that a sheet can be checked with one key. */
  #checkAndGoOn() {
    this.check();
    const width = this.#grid?.columns.length ?? 1;
    const [[, below], [, right]] = this.#bounds;
    const from = (below - 1) * width + right;
    const next = this.#rows
      .flatMap(({ cells }) => cells)
      .findIndex((cell, at) => at >= from && stateOf(cell) === "reconstructed");
    if (next >= 0) this.#select([Math.floor(next / width), next % width]);
  }

  #open() {
    const { current } = this;
    if (!current || this.#input) return;
    this.#select(this.#cursor);
    const label = `${current.row.key.join(", ")}, ${current.column.title}`;
    const input = h("input", { type: "text", list: this.#choices.id, "aria-label": label, spellcheck: "false" });
    fill(
      this.#choices,
      current.column.choices.map((value) => h("option", { value })),
    );
    input.value = textOf(current.cell);
    this.#input = input;
    this.#cells[this.#cursor[0]][this.#cursor[1]].append(input);
    input.addEventListener("blur", () => this.#input === input && this.#close(input.value !== textOf(current.cell)));
    input.focus();
    input.select();
  }

  /** Keeps what is being typed, if it differs from what was there. */
  commit() {
    this.#input?.blur();
  }

  /** @param {boolean} isKept */
  #close(isKept) {
    const input = this.#input;
    this.#input = null;
    input?.remove();
    if (input && isKept) this.change((cell, column) => ownFor(cell, input.value, column));
  }

  /** @param {KeyboardEvent} event */
  #keyInCell(event) {
    if (!["Enter", "Tab", "Escape"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    this.#close(event.key !== "Escape");
    this.focus();
    const step = event.key === "Escape" ? 0 : event.shiftKey ? -1 : 1;
    const [row, column] = this.#cursor;
    this.#select(event.key === "Tab" ? [row, column + step] : [row + step, column]);
  }

  /** @param {ClipboardEvent} event */
  #clipboard(event) {
    event.preventDefault();
    const [rows, columns] = this.#bounds;
    if (event.type === "copy") {
      const texts = this.#rows.slice(...rows).map(({ cells }) => cells.slice(...columns).map(textOf));
      return event.clipboardData?.setData("text/plain", copied(texts));
    }
    const text = event.clipboardData?.getData("text/plain");
    try {
      if (text && this.#grid) this.#paste(this.#grid, parsed(text));
    } catch (thrown) {
      if (!(thrown instanceof RangeError)) throw thrown;
      this.listeners.onTrouble(`Nothing was pasted. ${thrown.message}`);
    }
  }

  /**
   * @param {Grid} grid
   * @param {string[][]} pasted
   */
  #paste(grid, pasted) {
    const edits = byHeadings(grid, pasted, this.listeners.mayAddRows);
    if (edits) return this.listeners.onEdit(edits);
    const [height, width] = [pasted.length, Math.max(...pasted.map((row) => row.length))];
    if (height * width === 1) return this.change((cell, column) => ownFor(cell, pasted[0][0], column));
    const [[top], [left]] = this.#bounds;
    if (top + height > this.#rows.length || left + width > grid.columns.length) {
      throw new RangeError(`${height} rows of ${width} cells do not fit below and to the right of the cursor.`);
    }
    this.#select([top, left], [top + height - 1, left + width - 1]);
    this.change((cell, column, down, across) => {
      const text = pasted[down][across];
      return text ? ownFor(cell, text, column) : cell.own;
    });
  }
}
