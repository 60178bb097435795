// The review of proposals, a page at a time. Nothing is painted until its page is accepted.

/** @import { Proposal } from "./colours.js" */
/** @import { Editor } from "./editor.js" */
import { button, capital, h } from "../../dom.js";
import { contextOf } from "../../table/map/fitting.js";
import { CHECKED, EXAMPLE, KEPT, knownIn } from "./chart.js";
import { propose } from "./colours.js";
import { colourOf, stroke } from "./drawing.js";
import { paints, palette } from "./parts.js";

/**
 * @typedef {object} Reviewing
 * @property {Proposal[]} page
 * @property {Proposal[]} rest
 * @property {number} at The place in `page` of the hex in hand.
 * @property {string[]} values Of every hex, as they would be if all were accepted.
 */

const [COLUMNS, ROWS] = [6, 4];
/** A thumbnail's side in pixels, and how much of the drawing it shows. */
const [PIXELS, SPAN] = [140, 72];

export class Review {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** The hexes that have been painted one by one, reviewed or checked, with their words. */
  known() {
    const { chart, mesh, state } = this.editor;
    const [values, vouched, checked] = [state.attribute, knownIn(state.attribute), CHECKED].map((name) =>
      chart.layer(name),
    );
    return new Map(mesh.all.filter((hex) => vouched[hex] === EXAMPLE || checked[hex]).map((hex) => [hex, values[hex]]));
  }

  /** Proposes from all that is known by now, and shows the most doubtful. Like is put with like, so that a slip stands out. */
  start() {
    const { chart, mesh, picture, store, state, attribute } = this.editor;
    const vouched = chart.layer(knownIn(state.attribute));
    const all = propose(picture.looks(), mesh, this.known()).filter(({ hex }) => vouched[hex] !== KEPT);
    const values = [...chart.layer(state.attribute)];
    for (const { hex, word } of all) values[hex] = word;
    const rank = (/** @type {Proposal} */ one) => attribute?.words.findIndex(({ word }) => word === one.word) ?? 0;
    const page = all.slice(0, COLUMNS * ROWS).sort((one, other) => rank(one) - rank(other));
    store.set({ review: page.length ? { page, rest: all.slice(page.length), at: 0, values } : null });
    this.#go(0);
  }

  /** @param {number} at */
  #go(at) {
    const { store, stage, mesh, state } = this.editor;
    if (!state.review?.page[at]) return;
    store.set({ review: { ...state.review, at } });
    stage.visit(mesh.centres[state.review.page[at].hex]);
    stage.element.focus({ preventScroll: true });
  }

  /** @param {string} word For the hex in hand. */
  #correct(word) {
    const { store, state } = this.editor;
    if (!state.review) return;
    const { page, at, values } = state.review;
    const corrected = { page: page.with(at, { ...page[at], word }), values: values.with(page[at].hex, word) };
    store.set({ review: { ...state.review, ...corrected } });
    this.#go(Math.min(at + 1, page.length - 1));
  }

  /** @param {boolean} isAll Whether the proposals that have not been looked at are taken too. */
  #accept(isAll) {
    const { chart, store, stage, state } = this.editor;
    if (!state.review) return;
    const { page, rest } = state.review;
    for (const { hex, word } of isAll ? [...page, ...rest] : page) chart.set(state.attribute, hex, word);
    for (const { hex } of page) chart.set(knownIn(state.attribute), hex, EXAMPLE);
    store.set({ review: null });
    chart.commit();
    if (isAll) stage.whole();
    else this.start();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether it was used.
   */
  key(event) {
    const { review } = this.editor.state;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -COLUMNS, ArrowDown: COLUMNS }[event.key];
    if (!review) return false;
    if (step) this.#go(review.at + step);
    else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) event.repeat || this.#accept(false);
    else if (event.key === "Escape") this.editor.store.set({ review: null });
    else return false;
    return true;
  }

  /** @param {number} hex */
  #thumbnail(hex) {
    const { mesh, picture } = this.editor;
    const [canvas, [x, y], scale] = [h("canvas", { width: PIXELS, height: PIXELS }), mesh.centres[hex], PIXELS / SPAN];
    const context = contextOf(canvas);
    context.setTransform(scale, 0, 0, scale, PIXELS / 2 - x * scale, PIXELS / 2 - y * scale);
    if (picture.straight) context.drawImage(picture.straight, ...mesh.bounds);
    const around = mesh.outline([hex]);
    stroke(context, around, "#0008", 1);
    around.rect(x - SPAN, y - SPAN, 2 * SPAN, 2 * SPAN);
    Object.assign(context, { fillStyle: "#fff9" }).fill(around, "evenodd");
    return canvas;
  }

  /** @param {Reviewing} review */
  panel({ page, rest, at }) {
    const { editor } = this;
    const { attribute, mesh, store } = editor;
    if (!attribute) return null;
    const entries = paints(editor, attribute);
    const cards = page.map(({ hex, word }, index) => {
      const title = capital(entries.find((one) => one.word === word)?.title ?? word);
      const tag = h("span", { style: `background: ${colourOf(editor, attribute, word)}` }, title);
      const about = {
        "aria-pressed": String(index === at),
        "aria-label": `${mesh.labels[hex]}: ${title}`,
        tabindex: -1,
      };
      return button([this.#thumbnail(hex), tag], () => this.#go(index), about);
    });
    const doubtful = rest.filter((one) => one.sureness < 0).length;
    const left = doubtful
      ? `${doubtful} more ${doubtful > 1 ? "are" : "is"} in doubt.`
      : "None of the others is in doubt.";
    return h(
      "div.review",
      h("p", h("b", "Are these right? "), "They are the most doubtful. Pick a wrong one, and then what it should be."),
      h("div.cards", cards),
      palette(entries, page[at].word, (word) => this.#correct(word)),
      h("p.note", { role: "status" }, rest.length > 0 && `${left} Each page that you accept improves the rest.`),
      h(
        "div.row",
        button("Accept this page (Enter)", () => this.#accept(false), {
          class: doubtful || !rest.length ? "primary" : "",
        }),
        rest.length > 0 &&
          button(`Accept all ${(page.length + rest.length).toLocaleString("en")}`, () => this.#accept(true), {
            class: doubtful ? "" : "primary",
          }),
        button("Stop", () => store.set({ review: null })),
      ),
    );
  }
}
