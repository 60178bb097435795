// What is painted on the map, with undo and redo, and what of it is still to be saved.

/** @import { Request, Schema } from "../api.js" */
/** @import { Mesh } from "./mesh.js" */
/** @typedef {{ layer: string, at: number, before: string, after: string }} Edit */

/** The layers beside the attributes: each hexside's features, and "yes" for each hex that has been checked. */
export const [SIDES, CHECKED] = ["#sides", "#checked"];

/** Proposals learn from an example. A wide brush is too rough for that, but what it has painted is kept. */
export const [EXAMPLE, KEPT] = ["example", "kept"];

/**
 * The layer that says which hexes are an `EXAMPLE` or `KEPT`. It is not saved.
 * @param {string} attribute
 */
export const knownIn = (attribute) => `?${attribute}`;

/** @param {string} text */
export const wordsOf = (text) => text.split(" ").filter(Boolean);

/**
 * A set of words, with one put in or taken out.
 * @param {string} text
 * @param {string} word
 * @param {boolean} isIn
 */
export const withWord = (text, word, isIn) =>
  [...wordsOf(text).filter((one) => one !== word), ...(isIn ? [word] : [])].sort().join(" ");

export class Chart {
  /** @type {Map<string, string[]>} */
  #layers = new Map();
  /** @type {Edit[]} */
  #stroke = [];
  /** @type {Edit[][]} */
  done = [];
  /** @type {Edit[][]} */
  undone = [];
  /** @type {Edit[]} */
  unsaved = [];
  /** @type {(hexes: number[]) => void} Called for each cell that changes. */
  onChange = () => {};
  /** Called after each whole stroke, undo and redo. */
  onSettle = () => {};

  /**
   * @param {Schema["MapData"]} data
   * @param {Mesh} mesh
   */
  constructor(data, mesh) {
    this.mesh = mesh;
    this.attributes = data.attributes;
    for (const { name, values } of data.attributes) this.#layers.set(name, [...values]);
    this.#layers.set(
      SIDES,
      mesh.sides.map(() => ""),
    );
    for (const [a, b, text] of data.hexsides) this.layer(SIDES)[mesh.hexes.links[a].get(b) ?? -1] = text;
    for (const hex of data.checked) this.layer(CHECKED)[hex] = "yes";
  }

  /** @param {string} name */
  layer(name) {
    const found = this.#layers.get(name) ?? this.mesh.labels.map(() => "");
    this.#layers.set(name, found);
    return found;
  }

  /**
   * Adds to the stroke that `commit` ends.
   * @param {string} layer
   * @param {number} at
   * @param {string} after
   */
  set(layer, at, after) {
    const before = this.layer(layer)[at];
    if (before !== after) this.#stroke.push(this.#apply({ layer, at, before, after }));
  }

  commit() {
    if (!this.#stroke.length) return;
    this.done.push(this.#stroke);
    [this.#stroke, this.undone] = [[], []];
    this.onSettle();
  }

  undo() {
    this.#reverse(this.done, this.undone);
  }

  redo() {
    this.#reverse(this.undone, this.done);
  }

  /**
   * @param {Edit[][]} from
   * @param {Edit[][]} to
   */
  #reverse(from, to) {
    const edits = this.#stroke.length ? undefined : from.pop();
    if (!edits) return;
    to.push(edits.toReversed().map((edit) => this.#apply({ ...edit, before: edit.after, after: edit.before })));
    this.onSettle();
  }

  /** @param {Edit} edit */
  #apply(edit) {
    const { layer, at, after } = edit;
    this.layer(layer)[at] = after;
    if (!layer.startsWith("?")) this.unsaved.push(edit);
    this.onChange(layer === SIDES ? [this.mesh.sides[at].a, this.mesh.sides[at].b] : [at]);
    return edit;
  }

  /**
   * Takes over from the chart that was on show before the files were read again. What it could not save is painted again.
   * @param {Chart} earlier
   */
  inherit(earlier) {
    const isSame = (/** @type {Chart} */ one) => String(one.mesh.labels) === String(this.mesh.labels);
    if (!isSame(earlier)) return;
    const names = [SIDES, CHECKED, ...this.attributes.map(({ name }) => name)];
    for (const { name } of this.attributes) this.#layers.set(knownIn(name), earlier.layer(knownIn(name)));
    for (const { layer, at, after } of earlier.unsaved) if (names.includes(layer)) this.set(layer, at, after);
    const isUnchanged = names.every((name) => String(this.layer(name)) === String(earlier.layer(name)));
    if (isUnchanged && !this.#stroke.length) [this.done, this.undone] = [earlier.done, earlier.undone];
    this.commit();
  }

  /**
   * The request that saves what these edits touched, as it now stands.
   * @param {Edit[]} edits
   * @returns {Request<"paint_map">}
   */
  request(edits) {
    const { labels, sides, hexes: graph } = this.mesh;
    const [hexes, hexsides] = [new Set(/** @type {number[]} */ ([])), new Set(/** @type {number[]} */ ([]))];
    for (const { layer, at } of edits) {
      (layer === SIDES ? hexsides : hexes).add(at);
      if (layer === CHECKED) for (const side of graph.links[at].values()) hexsides.add(side);
    }
    const painted = (/** @type {number} */ hex) => ({
      values: Object.fromEntries(this.attributes.map(({ name }) => [name, this.layer(name)[hex]])),
      checked: Boolean(this.layer(CHECKED)[hex]),
    });
    const inOrder = (/** @type {Set<number>} */ some) => [...some].sort((one, other) => one - other);
    return {
      hexes: Object.fromEntries(inOrder(hexes).map((hex) => [labels[hex], painted(hex)])),
      hexsides: inOrder(hexsides).map((side) => [
        labels[sides[side].a],
        labels[sides[side].b],
        this.layer(SIDES)[side],
      ]),
    };
  }
}
