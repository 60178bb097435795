// The map editor: its state, its five steps beside the map, and saving. A new one is made whenever the files are read.

/** @import { Child } from "../../dom.js" */
/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Schema } from "../api.js" */
/** @import { Bench } from "../bench.js" */
/** @import { Mesh } from "./mesh.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Reviewing } from "./review.js" */
/** @import { Stage, Tool } from "./stage.js" */
import { Refusal } from "../../api.js";
import { button, fill, h, spaced } from "../../dom.js";
import { Store } from "../../table/store.js";
import { Chart, CHECKED } from "./chart.js";
import { drawMap, OVERHANG, stroke } from "./drawing.js";
import { hexesStep } from "./hexes.js";
import { linesStep } from "./lines.js";
import { choice, paints } from "./parts.js";
import { pictureStep } from "./picture.js";
import { checkStep, namesStep } from "./regions.js";

/**
 * @typedef {object} State
 * @property {"picture" | "hexes" | "lines" | "names" | "check"} step
 * @property {"map" | "both" | "picture"} view
 * @property {Picture} picture
 * @property {string} attribute The one that is being painted, and `word` what with.
 * @property {string} word
 * @property {number} brush
 * @property {string[]} stops What a fill does not pass, as "hex WORD" or "side WORD".
 * @property {string} feature
 * @property {string} text The attribute that names are typed into.
 * @property {boolean} isErasing
 * @property {Reviewing | null} review
 * @property {number} strokes It rises with every stroke, undo and redo.
 */
/**
 * @typedef {object} Step
 * @property {string} title
 * @property {() => Child} panel
 * @property {Tool} tool
 * @property {(event: KeyboardEvent) => boolean} [key] Whether it has used the key.
 * @property {(context: CanvasRenderingContext2D) => void} [paint] Draws the picture alone, in its own pixels.
 */

const SAVE_DELAY_MS = 500;

export class Editor {
  #timer = 0;
  /** @type {Promise<unknown>} */
  #saving = Promise.resolve();
  side = h("div.side");
  bar = h("div.bar");
  readout = h("p.readout");

  /**
   * @param {{ bench: Bench, stage: Stage, reload: () => Promise<Editor> }} shared
   * @param {Schema["MapData"]} data
   * @param {Picture} picture
   * @param {Editor | null} earlier
   */
  constructor({ bench, stage, reload }, data, picture, earlier) {
    this.bench = bench;
    this.stage = stage;
    this.reload = reload;
    this.data = data;
    /** @type {Mesh} */
    this.mesh = picture.mesh;
    this.chart = new Chart(data, this.mesh);
    this.ground = data.attributes.find(({ sort }) => sort === "word");
    const marked = [...data.reconstructed, ...data.checked];
    /** The hexes that are to be checked: those that were reconstructed, or all if none is. */
    this.doubted = new Set(data.reconstructed.length ? marked : this.mesh.all);
    const opening = { step: picture.project ? "hexes" : "picture", view: "both", brush: 0, stops: [], text: "name" };
    const kept = /** @type {State} */ ({
      ...opening,
      ...earlier?.state,
      picture,
      review: null,
      isErasing: false,
      strokes: 0,
    });
    const feature = data.features.find(({ word }) => word === kept.feature) ?? data.features[0];
    /** @type {Store<State>} */
    this.store = new Store({ ...kept, feature: feature?.word ?? "" });
    this.pick(kept.attribute, kept.word);
    /** @type {Record<State["step"], Step>} */
    this.steps = {
      picture: pictureStep(this),
      hexes: hexesStep(this),
      lines: linesStep(this),
      names: namesStep(this),
      check: checkStep(this),
    };
    this.#connect(earlier);
  }

  get state() {
    return this.store.state;
  }

  get picture() {
    return this.state.picture;
  }

  get attribute() {
    return this.data.attributes.find(({ name }) => name === this.state.attribute);
  }

  /** Whether the stage shows the picture as it was taken, and so counts in its pixels. */
  get isFitting() {
    return this.state.step === "picture" && this.picture.image !== null;
  }

  /**
   * Takes up an attribute to paint. For one that the map lacks it takes the first, and so for a word.
   * @param {string} name
   * @param {string} [word]
   */
  pick(name, word) {
    const paintable = this.data.attributes.filter(({ sort }) => sort !== "text");
    const attribute = paintable.find((one) => one.name === name) ?? paintable[0];
    const words = attribute ? paints(this, attribute).map((one) => one.word) : [];
    this.store.set({ attribute: attribute?.name ?? "", word: words.find((one) => one === word) ?? words[0] ?? "1" });
  }

  /** @param {boolean} isErasing */
  eraser(isErasing, adding = "Draw", erasing = "Erase") {
    /** @type {[boolean, string][]} */
    const options = [
      [false, adding],
      [true, `${erasing} (Shift)`],
    ];
    return choice(`${adding} or ${erasing}`, options, isErasing, (isErasing) => this.store.set({ isErasing }));
  }

  /** @param {Editor | null} earlier */
  #connect(earlier) {
    const { chart, stage, store, mesh, bench } = this;
    chart.onChange = (hexes) => {
      for (const [x, y] of hexes.map((hex) => mesh.centres[hex]))
        stage.repaint([x - OVERHANG, y - 42, x + OVERHANG, y + 42]);
    };
    chart.onSettle = () => {
      store.set({ strokes: this.state.strokes + 1, review: null });
      if (!chart.unsaved.length) return;
      // The wait counts as saving, or the header would say that all is saved.
      if (!this.#timer) bench.store.set({ saving: bench.store.state.saving + 1 });
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
    };
    stage.paint = (context, box) =>
      this.isFitting ? this.steps.picture.paint?.(context) : drawMap(this, context, box);
    stage.mark = (context, point) => this.#mark(context, point);
    store.watch(["step", "picture"], ({ step, picture: { image } }) => {
      const bounds = image && this.isFitting ? [0, 0, image.width, image.height] : mesh.bounds;
      stage.tool = this.steps[step].tool;
      if (String(bounds) !== String(stage.bounds)) Object.assign(stage, { bounds }).whole();
    });
    store.watch(["step", "view", "picture", "attribute", "word", "feature", "text", "review"], () => stage.repaint());
    store.watch(["step", "view", "picture", "strokes"], () => this.#showBar());
    const shown = /** @type {const} */ (["step", "picture", "attribute", "brush", "feature", "text", "isErasing"]);
    store.watch([...shown, "review", "strokes"], () => this.#showSide());
    store.watch(["word"], () => this.attribute?.sort === "number" || this.#showSide());
    if (earlier) chart.inherit(earlier.chart);
  }

  #showSide() {
    const names = /** @type {State["step"][]} */ (Object.keys(this.steps));
    /** @type {[State["step"], string][]} */
    const options = names.map((name) => [name, this.steps[name].title]);
    const steps = choice("Steps", options, this.state.step, (step) =>
      this.store.set({ step, review: null, isErasing: false }),
    );
    const scrolled = this.side.querySelector(".panel")?.scrollTop ?? 0;
    const panel = h("div.panel", this.steps[this.state.step].panel());
    // The keyboard stays with the map, so that Space and Enter do not press the button that was last clicked.
    if (this.side.contains(document.activeElement) && !document.activeElement?.matches(":focus-visible"))
      this.stage.element.focus({ preventScroll: true });
    fill(this.side, h("nav", steps), panel);
    panel.scrollTop = scrolled;
  }

  #showBar() {
    const { chart, stage, store } = this;
    /** @type {[State["view"], string][]} */
    const views = [
      ["map", "Map"],
      ["both", "Both"],
      ["picture", "Picture"],
    ];
    const hasViews = this.picture.image && this.picture.project && !this.isFitting;
    fill(
      this.bar,
      button("↶ Undo", () => chart.undo(), { disabled: this.isFitting || !chart.done.length, title: "Ctrl+Z" }),
      button("↷ Redo", () => chart.redo(), { disabled: this.isFitting || !chart.undone.length, title: "Ctrl+Y" }),
      this.readout,
      hasViews && choice("Show (V)", views, this.state.view, (view) => store.set({ view })),
      button("−", () => stage.zoom(1 / 1.5), { "aria-label": "Zoom out" }),
      button("+", () => stage.zoom(1.5), { "aria-label": "Zoom in" }),
      button("Whole map", () => stage.whole()),
    );
  }

  /**
   * Rings the places that are warned of, and says what is under the pointer.
   * @param {CanvasRenderingContext2D} context
   * @param {Point | null} point
   */
  #mark(context, point) {
    const { mesh, chart, stage, data } = this;
    const hex = point && !this.isFitting ? mesh.hexAt(point) : undefined;
    const said = data.attributes.map(({ name, title, sort }) => {
      const value = chart.layer(name)[hex ?? -1] ?? "";
      if (sort === "truth") return value === "yes" && title;
      return sort === "text" ? value : sort === "number" ? value && `${title} ${value}` : spaced(value);
    });
    const about = [mesh.labels[hex ?? -1], ...said, chart.layer(CHECKED)[hex ?? -1] && "checked"].filter(Boolean);
    const text = about.join(" · ") || "Scroll to zoom. Drag with the right button to move.";
    if (this.readout.textContent !== text) this.readout.textContent = text;
    const { findings, place } = this.bench.store.state;
    for (const { hexes, diagnostic } of this.isFitting ? [] : (findings ?? [])) {
      const path = mesh.outline(
        hexes.flatMap((label) => mesh.index.get(label) ?? []),
        0.72,
      );
      const isShown = place?.message === diagnostic.message;
      stroke(context, path, "#fff", (isShown ? 7 : 4) / stage.scale);
      stroke(context, path, "#e05a00", (isShown ? 4 : 2) / stage.scale);
    }
  }

  /** Saves are made one at a time, and each takes all that has been painted by its turn. A refused one is kept. */
  save() {
    const { bench, chart } = this;
    const wasWaiting = Boolean(this.#timer);
    clearTimeout(this.#timer);
    this.#timer = 0;
    return (this.#saving = this.#saving.then(async () => {
      const edits = chart.unsaved.splice(0);
      const saved = edits.length > 0 && bench.save("paint_map", chart.request(edits));
      if (wasWaiting) bench.store.set({ saving: bench.store.state.saving - 1 });
      if ((await saved) instanceof Refusal) chart.unsaved = [...edits, ...chart.unsaved];
    }));
  }
}
