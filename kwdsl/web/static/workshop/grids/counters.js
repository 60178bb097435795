// What only the Counters tab has: the pictures, and adding a counter.

/** @import { Schema } from "../api.js" */
/** @import { Bench } from "../bench.js" */
/** @import { Grid } from "./cells.js" */
/** @import { Grids } from "./tab.js" */
import { Refusal, refusal } from "../../api.js";
import { drawn, fill, h, s } from "../../dom.js";
import { field, formDialog, nameInput } from "../entrances.js";
import { keyText, textOf } from "./cells.js";

const DELAY_MS = 500;

/** @param {Schema["Face"] | undefined} face */
const picture = (face) => face && s("svg", { viewBox: "-26 -24 54 49", "aria-hidden": "true" }, drawn(face.svg));

/** The counters as the table draws them. That takes compiling the rules, so they follow an edit after a moment. */
export class Faces {
  /** @type {Map<string, Schema["Face"]>} */
  #faces = new Map();
  /** @type {Map<string, HTMLElement>} */
  #frames = new Map();
  #timer = 0;
  #asking = Promise.resolve();
  #isStale = true;

  /**
   * @param {Bench} bench
   * @param {() => void} onChange
   */
  constructor(bench, onChange) {
    this.bench = bench;
    this.onChange = onChange;
  }

  refresh(delay = DELAY_MS) {
    clearTimeout(this.#timer);
    const ask = async () => {
      const reply = timer === this.#timer && (await this.bench.ask("counter_faces").catch(refusal));
      if (!reply || reply instanceof Refusal) return;
      const old = this.#faces;
      this.#faces = new Map(Object.entries(reply.faces));
      this.#isStale = timer !== this.#timer;
      for (const [id, frame] of this.#frames) {
        if (old.get(id)?.svg !== this.#faces.get(id)?.svg) fill(frame, picture(this.#faces.get(id)));
      }
      this.onChange();
    };
    const timer = setTimeout(() => (this.#asking = this.#asking.then(ask)), delay);
    [this.#timer, this.#isStale] = [timer, true];
    this.onChange();
  }

  /** @param {string} id */
  small(id) {
    const frame = this.#frames.get(id) ?? h("span.thumb", picture(this.#faces.get(id)));
    this.#frames.set(id, frame);
    return frame;
  }

  /** @param {string} id */
  large(id) {
    const face = this.#faces.get(id);
    return h(
      "figure",
      { "aria-busy": String(this.#isStale) },
      h("div.large", picture(face)),
      h(
        "figcaption",
        h("h3", face?.title || id),
        face?.figures.map(([meaning, value]) => h("small", `${meaning}: ${value}`)),
      ),
    );
  }
}

/**
 * A new counter is a copy of another, so that it has every value that the rules need.
 * @param {Grid} grid
 * @param {Schema["Row"] | undefined} model
 * @param {Grids} grids
 */
export function addCounter(grid, model = grid.rows[0], grids) {
  const id = nameInput("");
  const about = `It starts as a copy of ${model.key[0]}, with the same place in the set-up. Change its values afterwards.`;
  formDialog("Add a counter", about, field("Its id, as the players will call it", id), "Add it", async () => {
    const key = [id.value.trim()];
    if (grid.rows.some((row) => keyText(row.key) === keyText(key))) {
      throw new Refusal("usage", `There is already a counter ${key[0]}.`);
    }
    const cells = Object.fromEntries(grid.columns.map(({ name }, at) => [name, textOf(model.cells[at])]));
    if (grid.may_remove) delete cells.removed;
    const refused = await grids.edit([{ key, cells }]);
    if (refused) throw refused;
    setTimeout(() => grids.goTo(key));
  });
}
