// The sets of hexes and the lines that the rulebook names for players, drawn over the map.

import { capital, fill, h, s, titleOf } from "../../dom.js";
import { about } from "../state.js";
import { walk } from "./subjects.js";

/** @import { Schema } from "../../api.js" */
/** @import { Link } from "../link.js" */
/** @import { Scene } from "../state.js" */
/** @import { Store } from "../store.js" */
/** @import { Board } from "./board.js" */
/** @typedef {Schema["Overlay"] & { id: string, side: string, isLine: boolean, caption: string }} Offered */

export const RECENT = "recent";
const TONES = 4;

/**
 * Those that need a side or a piece are offered once for each side. If the rulebook names none, all are offered.
 * @param {Schema["View"]} view
 * @returns {Offered[]}
 */
function offered(view) {
  const named = view.overlays.filter((overlay) => overlay.title);
  return (named.length ? named : view.overlays).flatMap((overlay) => {
    const isLine = !["", "side"].includes(overlay.about);
    return (overlay.about ? view.sides : [""]).map((side) => {
      const subject = isLine ? `each ${titleOf(view, side)} ${overlay.about}` : titleOf(view, side);
      const text = (overlay.title || overlay.reads).replace(/\{\w+\}/g, () => subject).replace(/^the /, "");
      const caption = capital(isLine && !text.includes(subject) ? `${text} of ${subject}` : text);
      return { ...overlay, id: `${overlay.name} ${side}`, side, isLine, caption };
    });
  });
}

/**
 * @param {HTMLElement} element Gets the list of overlays.
 * @param {Store} store
 * @param {Link} link
 * @param {Board} board
 */
export function showOverlays(element, store, link, board) {
  const all = offered(store.state.scene.view);
  const notes = new Map(all.map(({ id }) => [id, h("small")]));
  const toneOf = (/** @type {Offered} */ overlay) => `tone${all.filter((one) => !one.isLine).indexOf(overlay) % TONES}`;

  /**
   * @param {Scene} scene
   * @param {Offered} overlay
   */
  async function area(scene, overlay) {
    const question = overlay.side ? `${overlay.name}(${overlay.side})` : overlay.name;
    const { value, verdict } = await link.call("why", { ...about(scene), question });
    const hexes = Array.isArray(value) ? value.map(String) : [];
    const note = verdict === "unknown" ? "Unknown: it rests on a secret." : `${hexes.length} on the map`;
    return { note, drawing: s(`path.area.${toneOf(overlay)}`, { d: board.geometry.outline(hexes) }) };
  }

  /**
   * @param {Scene} scene
   * @param {Offered} overlay
   */
  async function lines(scene, overlay) {
    const pieces = scene.view.pieces.filter(
      ({ type, attributes, hidden, place }) =>
        type === overlay.about && attributes.side === overlay.side && !hidden && board.geometry.has(place),
    );
    const ask = (/** @type {string} */ name) =>
      link.call("why", { ...about(scene), question: `${overlay.name}(${name})` });
    const answers = await Promise.all(pieces.map((piece) => ask(piece.name)));
    const drawing = answers.map(({ value, reasons }, index) => {
      const ways = walk(reasons).filter((reason) => board.geometry.isChain(reason.hexes));
      const [way] = ways.toSorted((one, other) => other.hexes.length - one.hexes.length);
      const ring = value === false && s("g.barred", board.rings([String(pieces[index].place)]));
      return [way && board.line(way.hexes, value ? "traced" : "barred"), ring];
    });
    const count = (/** @type {unknown} */ value) => answers.filter((answer) => answer.value === value).length;
    const unknown = count(null) ? ` ${count(null)} unknown.` : "";
    return { note: `${count(true)} with one (solid line), ${count(false)} without (ringed).${unknown}`, drawing };
  }

  /**
   * @param {string} id
   * @param {import("../../dom.js").Child} label
   */
  function tick(id, label) {
    const onchange = () => {
      const { overlays } = store.state;
      store.set({ overlays: overlays.includes(id) ? overlays.filter((one) => one !== id) : [...overlays, id] });
    };
    return h(
      "label.tick",
      h("input", { type: "checkbox", checked: store.state.overlays.includes(id), onchange }),
      label,
    );
  }

  const sample = (/** @type {Offered} */ overlay) =>
    !overlay.isLine &&
    s("svg.sample", { viewBox: "0 0 36 24" }, s(`rect.area.${toneOf(overlay)}`, { width: 36, height: 24 }));
  fill(
    element,
    tick(RECENT, h("span", "Recent moves and battles")),
    all.map((overlay) => tick(overlay.id, [h("span", overlay.caption, notes.get(overlay.id)), sample(overlay)])),
  );

  store.watch(["scene", "overlays"], ({ scene, overlays }) => {
    const on = all.filter(({ id }) => overlays.includes(id));
    link.run(async () => {
      const found = await store.latest(
        "overlays",
        Promise.all(on.map((one) => (one.isLine ? lines : area)(scene, one))),
      );
      for (const [id, note] of notes) fill(note, found[on.findIndex((one) => one.id === id)]?.note);
      fill(board.layer.overlay, ...found.map((one) => one.drawing));
    });
  });
}
