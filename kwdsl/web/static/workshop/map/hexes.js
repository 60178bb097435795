// The step in which terrain, or any other attribute, is painted.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Editor, Step } from "./editor.js" */
import { button, capital, h } from "../../dom.js";
import { EXAMPLE, KEPT, knownIn, SIDES, withWord, wordsOf } from "./chart.js";
import { ACCENT, INK, stroke } from "./drawing.js";
import { between } from "./mesh.js";
import { addWord, choice, paints, palette } from "./parts.js";
import { Review } from "./review.js";

/** The brush that spreads over all that is alike. The others are a radius in hexes. */
const FILL = -1;
const ENOUGH_EXAMPLES = 3;

/**
 * @param {Editor} editor
 * @returns {Step}
 */
export function hexesStep(editor) {
  const { mesh, chart, store, data } = editor;
  const review = new Review(editor);
  let erases = false;

  /** @param {number} hex What counts as alike for the fill. */
  function valueAt(hex) {
    const text = chart.layer(editor.state.attribute)[hex];
    return editor.attribute?.sort === "words" ? wordsOf(text).includes(editor.state.word) : text;
  }

  /** @param {Point} point */
  function under(point) {
    const [{ brush, stops }, hex, ground] = [editor.state, mesh.hexAt(point), chart.layer(editor.ground?.name ?? "")];
    if (hex === undefined) return [];
    if (brush !== FILL) return mesh.spread(hex, brush);
    const isOpen = (/** @type {number} */ to, /** @type {number} */ side) =>
      mesh.sides[side].ends.length > 1 &&
      valueAt(to) === valueAt(hex) &&
      !(editor.attribute !== editor.ground && stops.includes(`hex ${ground[to]}`)) &&
      !wordsOf(chart.layer(SIDES)[side]).some((word) => stops.includes(`side ${word}`));
    return mesh.spread(hex, Infinity, isOpen);
  }

  /** @param {Point} point */
  function dab(point) {
    const [{ attribute }, { word, brush }] = [editor, editor.state];
    if (!attribute) return;
    for (const hex of under(point)) {
      const old = chart.layer(attribute.name)[hex];
      chart.set(attribute.name, hex, attribute.sort === "words" ? withWord(old, word, !erases) : word);
      chart.set(knownIn(attribute.name), hex, brush === FILL ? "" : brush ? KEPT : EXAMPLE);
    }
  }

  function stops() {
    const tick = (/** @type {string} */ key, /** @type {string} */ text) => {
      const others = () => editor.state.stops.filter((one) => one !== key);
      const onchange = () => store.set({ stops: box.checked ? [...others(), key] : others() });
      /** @type {HTMLInputElement} */
      const box = h("input", { type: "checkbox", checked: editor.state.stops.includes(key), onchange });
      return h("label.tick", box, text);
    };
    const grounds = editor.attribute === editor.ground ? [] : (editor.ground?.words ?? []);
    const ticks = [
      ...data.features.map(({ word, title }) => tick(`side ${word}`, `${capital(title)} hexsides`)),
      ...grounds.map(({ word, title }) => tick(`hex ${word}`, `${capital(title)} hexes`)),
    ];
    return ticks.length > 0 && h("fieldset", h("legend", "The fill stops at"), ticks);
  }

  function proposing() {
    if (!editor.picture.straight) {
      return h("p.note", "With a picture of the printed map, a few painted hexes are enough to propose the rest.");
    }
    const kinds = new Set(review.known().values()).size;
    const start = button("Propose the rest", () => review.start(), { class: "primary", disabled: kinds < 2 });
    const chips = "Over the picture, the square in each hex shows what it is now. Your examples have a dot.";
    const advice = `Paint ${ENOUGH_EXAMPLES} typical hexes of each kind, well apart, with the one-hex brush. Cover any printed key or chart with a wider one. Then:`;
    return h("div.next", h("p.note", advice), start, h("p.note", chips));
  }

  function panel() {
    const [{ attribute }, { word, brush, isErasing }] = [editor, editor.state];
    if (editor.state.review) return review.panel(editor.state.review);
    if (!attribute) return h("p.note", "The hexes of this map have no terrain. Declare one in the Rules tab.");
    const paintable = data.attributes.filter(({ sort }) => sort !== "text");
    const options = paintable.map(({ name, title }) =>
      h("option", { value: name, selected: name === attribute.name }, capital(title)),
    );
    const onchange = (/** @type {{ target: HTMLSelectElement }} */ { target }) => editor.pick(target.value);
    const canPropose = attribute.sort === "word" || attribute.sort === "truth";
    const examples = Map.groupBy(canPropose && editor.picture.straight ? review.known().values() : [], (one) => one);
    const entries = paints(editor, attribute).map((one) => {
      const count = examples.get(one.word)?.length;
      return { ...one, note: count && `${count} painted` };
    });
    const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => store.set({ word: target.value });
    /** @type {[number, string][]} */
    const brushes = [0, 1, 2].map((radius) => {
      const size = mesh.shape.length === 4 ? (2 * radius + 1) ** 2 : 3 * radius * (radius + 1) + 1;
      return [radius, radius ? `${size} hexes` : "1 hex"];
    });
    return [
      options.length > 1 && h("label.field", "Paint", h("select", { onchange }, options)),
      attribute.sort === "number"
        ? h("label.field", "With", h("input", { type: "number", step: "any", value: word, oninput }))
        : palette(entries, word, (word) => store.set({ word })),
      attribute.words.length > 0 && button("+ Add another…", () => addWord(editor, attribute), { class: "quiet" }),
      choice("Brush", [...brushes, [FILL, "Fill"]], brush, (brush) => store.set({ brush })),
      attribute.sort === "words" && editor.eraser(isErasing),
      brush === FILL && stops(),
      canPropose && proposing(),
    ];
  }

  return {
    title: "Terrain",
    panel,
    key: (event) => review.key(event),
    tool: {
      down(point, event) {
        erases = event.shiftKey !== editor.state.isErasing;
        if (!editor.state.review) dab(point);
      },
      pans: () => editor.state.review !== null,
      drag: (from, to) => editor.state.brush === FILL || between(from, to).forEach(dab),
      up: () => chart.commit(),
      mark(context, point) {
        const { review: open, brush } = editor.state;
        const hex = open ? open.page[open.at]?.hex : point && mesh.hexAt(point);
        if (typeof hex !== "number") return;
        const path = mesh.outline(open || brush === FILL ? [hex] : mesh.spread(hex, brush));
        stroke(context, path, open ? ACCENT : INK, (open ? 4 : 2) / editor.stage.scale);
      },
    },
  };
}
