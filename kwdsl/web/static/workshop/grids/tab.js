// The Counters and Tables tabs: a list of grids, the one that is open, and beside it the cell at the cursor.

/** @import { Schema } from "../api.js" */
/** @import { Bench, Tab } from "../bench.js" */
/** @import { Grid, RowEdit } from "./cells.js" */
import { Refusal, refusal } from "../../api.js";
import { button, fill, h } from "../../dom.js";
import { counted } from "../status.js";
import { edited, isRemoved, keyText, stateOf, textOf } from "./cells.js";
import { Faces, addCounter } from "./counters.js";
import { cellDetails, keyAndHelp } from "./details.js";
import { Sheet } from "./sheet.js";
import { meanings, reshape } from "./tables.js";

/** @param {Bench} bench */
export const counters = (bench) => new Grids(bench, "counters");
/** @param {Bench} bench */
export const tables = (bench) => new Grids(bench, "tables");

/** @param {Schema["Row"]} row */
const uncheckedIn = (row) => row.cells.filter((cell) => stateOf(cell) === "reconstructed").length;

/** @implements {Tab} */
export class Grids {
  /** @type {Schema["GridEntry"][]} */
  #entries = [];
  /** @type {Grid | null} With the edits that are still being saved. */
  #grid = null;
  /** @type {Grid | null} As the server last gave it. */
  #saved = null;
  #waiting = 0;
  /** @type {Map<string, { undo: RowEdit[][], redo: RowEdit[][] }>} By grid. */
  #histories = new Map();
  /** @type {Set<string> | null} The rows that the filter left out when it was set. A row does not vanish as it is edited. */
  #hidden = null;

  #list = h("nav.list");
  #heading = h("div.about");
  #search = h("input", {
    type: "search",
    "aria-label": "Find a row",
    placeholder: "Find…",
    oninput: () => this.#filter(),
  });
  #onlyUnchecked = h("input", { type: "checkbox", onchange: () => this.#filter() });
  #undoing = button("Undo", () => this.#step("undo", "redo"), { title: "Ctrl+Z" });
  #redoing = button("Redo", () => this.#step("redo", "undo"), { title: "Ctrl+Y" });
  #checking = button("Mark as checked", () => (this.#sheet.check(), this.#sheet.focus()), { title: "Space" });
  #details = h("div.details");
  #help = h("div.legend");

  /**
   * @param {Bench} bench
   * @param {"counters" | "tables"} part
   */
  constructor(bench, part) {
    this.bench = bench;
    this.part = part;
    this.faces = part === "counters" ? new Faces(bench, () => this.#showDetails()) : null;
    this.#sheet = new Sheet({
      onEdit: (edits) => this.edit(edits),
      onMove: () => this.#showDetails(),
      onTrouble: (message) => bench.store.set({ failure: new Refusal("usage", message) }),
      picture: ([id]) => this.faces?.small(id),
      mayAddRows: part === "counters",
    });
    const more = this.faces
      ? button("Add a counter…", () => this.#grid && addCounter(this.#grid, this.#sheet.current?.row, this))
      : button("Rows and columns…", () => this.#grid && reshape(bench, this.#grid, (grid) => this.#replaced(grid)));
    const only = h("label.tick", this.#onlyUnchecked, "Only unchecked");
    const tools = h("div.row.tools", this.#checking, this.#undoing, this.#redoing, more, this.#search, only);
    this.element = h(
      "div.grids",
      { "data-part": part, onkeydown: (event) => this.#key(event) },
      this.#list,
      h("section", this.#heading, tools, this.#sheet.element),
      h("aside", this.#details, this.#help),
    );
  }

  /** @type {Sheet} */
  #sheet;

  async load() {
    this.#entries = (await this.bench.ask("grids", { part: this.part })).entries;
    this.element.classList.toggle("bare", !this.#entries.length);
    if (!this.#entries.length) return fill(this.#heading, h("p.empty", `This game has no ${this.part}.`));
    const names = this.#entries.map(({ name }) => name);
    const wanted = [this.#asked(), this.#grid?.name, this.#entries.find((one) => one.unchecked)?.name];
    await this.#open(wanted.find((name) => name && names.includes(name)) ?? names[0]);
    this.faces?.refresh(0);
  }

  resume() {
    const name = this.#asked();
    if (name) this.#open(name).catch((thrown) => this.bench.store.set({ failure: refusal(thrown) }));
  }

  /** The table that the Counters tab has sent the user to. */
  #asked() {
    const name = this.bench.link.get("table");
    this.bench.link.delete("table");
    return name;
  }

  /** @param {Grid} grid */
  #sources({ tables }) {
    const { link, store } = this.bench;
    const open = (/** @type {string} */ name) => () => (link.set("table", name), store.set({ tab: "tables" }));
    const links = Object.entries(tables).map(([name, title], at) => [
      at > 0 && " and ",
      button(title, open(name), { class: "link" }),
    ]);
    return links.length > 0 && [" The figures on these counters come from ", links, "."];
  }

  async flush() {
    this.#sheet.commit();
  }

  isDirty() {
    return this.#sheet.isTyping;
  }

  /** @param {string} name */
  async #open(name) {
    const grid = await this.bench.ask("read_grid", { part: this.part, name });
    if (name !== this.#grid?.name) [this.#search.value, this.#onlyUnchecked.checked] = ["", false];
    this.#grid = this.#saved = grid;
    this.#filter();
    this.#sheet.focus();
  }

  /** @param {Grid} grid */
  #replaced(grid) {
    this.#histories.delete(grid.name);
    this.#grid = this.#saved = grid;
    this.#filter();
  }

  get #history() {
    const name = this.#grid?.name ?? "";
    const history = this.#histories.get(name) ?? { undo: [], redo: [] };
    this.#histories.set(name, history);
    return history;
  }

  /** @param {RowEdit[]} edits */
  edit(edits) {
    if (!edits.length) return Promise.resolve(null);
    this.#history.redo = [];
    return this.#save(edits, this.#history.undo);
  }

  /**
   * @param {"undo" | "redo"} from
   * @param {"undo" | "redo"} to
   */
  async #step(from, to) {
    const history = this.#history;
    const edits = history[from].pop();
    if (!edits) return;
    const saving = this.#save(edits, history[to]);
    this.goTo(edits[0].key);
    if (await saving) history[from].push(edits);
  }

  /** @param {string[]} key */
  goTo(key) {
    this.#sheet.goTo(key);
    this.#sheet.focus();
  }

  /**
   * The edits show at once, and are taken back if they are refused. Resolves to the refusal, if there is one.
   * @param {RowEdit[]} edits
   * @param {RowEdit[][]} stack Where their inverse goes.
   * @param {"printed" | "house"} [source]
   */
  async #save(edits, stack, source) {
    if (!this.#grid) return null;
    const [grid, inverse] = edited(this.#grid, edits);
    this.#grid = { ...grid, source: source ?? grid.source };
    stack.push(inverse);
    this.#waiting++;
    this.#show();
    const request = { part: this.part, name: grid.name, rows: edits, source: this.#grid.source };
    const reply = await this.bench.save("edit_grid", request);
    this.#waiting--;
    if (reply instanceof Refusal && stack.includes(inverse)) stack.splice(stack.indexOf(inverse), 1);
    if (!(reply instanceof Refusal) && reply.grid.name === this.#grid.name) this.#saved = reply.grid;
    if (!this.#waiting) {
      // The first corrections are the first that the server can keep a source for.
      this.#grid = this.#saved && { ...this.#saved, source: this.#saved.source && this.#grid.source };
      this.#show();
      this.faces?.refresh();
    }
    return reply instanceof Refusal ? reply : null;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.target instanceof HTMLInputElement || !"zy".includes(key)) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) this.#step("redo", "undo");
    else this.#step("undo", "redo");
  }

  #filter() {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const hidden = (this.#grid?.rows ?? []).filter((row) => {
      const text = [...row.key, ...row.cells.map(textOf)].join(" ").toLowerCase();
      return !words.every((word) => text.includes(word)) || (this.#onlyUnchecked.checked && !uncheckedIn(row));
    });
    this.#hidden = new Set(hidden.map(({ key }) => keyText(key)));
    this.#show();
  }

  #show() {
    const grid = this.#grid;
    if (!grid) return;
    const unchecked = grid.rows.reduce((sum, row) => sum + uncheckedIn(row), 0);
    const hadAny = grid.rows.some(({ cells }) => cells.some((cell) => cell.is_reconstructed));
    this.#entries = this.#entries.map((one) => (one.name === grid.name ? { ...one, unchecked } : one));
    this.#list.hidden = this.#entries.length < 2;
    fill(
      this.#list,
      this.#entries.map((entry) => this.#entry(entry)),
    );
    const left = unchecked ? `${counted(unchecked, "value")} still reconstructed` : hadAny && "Every value is checked";
    fill(
      this.#heading,
      h("h2", grid.title),
      left && h(`b.${unchecked ? "left" : "done"}`, left),
      h("p.note", grid.about, this.#sources(grid)),
    );
    this.element.classList.toggle("sure", !hadAny);
    this.#undoing.disabled = !this.#history.undo.length;
    this.#redoing.disabled = !this.#history.redo.length;
    fill(
      this.#help,
      keyAndHelp(grid, hadAny, (source) => this.#save([], [], source)),
    );
    this.#sheet.show(
      grid,
      grid.rows.filter(({ key }) => !this.#hidden?.has(keyText(key))),
    );
  }

  /** @param {Schema["GridEntry"]} entry */
  #entry({ name, title, unchecked }) {
    const open = () => this.#open(name).catch((thrown) => this.bench.store.set({ failure: refusal(thrown) }));
    const count = unchecked > 0 && h("small", { title: "Values that are still reconstructed" }, unchecked);
    return button([h("span", title), count], open, { "aria-current": name === this.#grid?.name && "true" });
  }

  #showDetails() {
    const [sheet, grid] = [this.#sheet, this.#grid];
    const { current, selected } = sheet;
    this.#checking.disabled = grid?.source === "house" || !selected.some((cell) => stateOf(cell) === "reconstructed");
    if (!current || !grid) return fill(this.#details, h("p.note", "No row matches."));
    const { key } = current.row;
    const isGone = isRemoved(grid, current.row);
    const cells = current.cell.base === null ? null : { removed: isGone ? null : "yes" };
    const isRemovable = this.faces && (!cells || grid.may_remove);
    fill(
      this.#details,
      this.faces?.large(key[0]),
      cellDetails(grid, current, () => (sheet.restore(), sheet.focus())),
      isRemovable && button(`${isGone && cells ? "Put back" : "Remove"} ${key[0]}`, () => this.edit([{ key, cells }])),
      meanings(grid, textOf(current.cell)),
    );
  }
}
