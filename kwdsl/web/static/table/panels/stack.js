// On the map: the stack that was clicked, spread out; and a line about the hex under the cursor.

import { button, fill, h, shown, spaced } from "../../dom.js";
import { pickedPieces } from "../draft.js";
import { counterButton, pieceText } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Store } from "../store.js" */

/**
 * It stays open while its pieces are picked.
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {{ pick: (place: string, piece: string) => void, card: (subject: string) => void, isHigh: (place: string) => boolean }} tools
 */
export function showTray(element, store, { pick, card, isHigh }) {
  store.watch(["tray", "scene"], ({ tray, scene }) => {
    const names = scene.stacks.get(tray ?? "") ?? [];
    element.hidden = !tray || !names.length;
    if (!tray) return fill(element);
    element.classList.toggle("low", isHigh(tray));
    const cell = (/** @type {string} */ name) =>
      h(
        "span.captioned",
        counterButton(scene, name, () => pick(tray, name)),
        button("card", () => card(name), { class: "further", "aria-label": `Card of ${name}` }),
      );
    fill(
      element,
      h(
        "span.captioned",
        h("b", tray),
        button("card", () => card(tray), { class: "further", "aria-label": `Card of ${tray}` }),
      ),
      names.map(cell),
      button("×", () => store.set({ tray: null }), { class: "quiet", "aria-label": "Close the stack" }),
    );
  });
  store.watch(["tray", "scene", "draft"], ({ draft }) => {
    const picked = pickedPieces(draft);
    for (const counter of element.querySelectorAll("[data-piece]")) {
      counter.ariaPressed = String(picked.includes(counter.getAttribute("data-piece") ?? ""));
    }
  });
}

/**
 * Only what is printed on the map is told here. What can change is drawn, and is on the hex's card.
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Schema["View"]} map A view with its hexes.
 * @param {(place: string) => string} label
 */
export function showInspector(element, store, map, label) {
  const hexes = new Map(map.hexes.map((hex) => [hex.name, hex.attributes]));
  const isTold = (/** @type {[string, unknown]} */ [key, value]) =>
    !["name", "row", "column"].includes(key) && !map.states.includes(`hex.${key}`) && value && String(value) !== "";
  store.watch(["cursor", "scene"], ({ cursor, scene }) => {
    const attributes = hexes.get(cursor ?? "");
    if (!cursor || !attributes) return fill(element);
    const words = Object.entries(attributes)
      .filter(isTold)
      .map(([key, value]) =>
        value === true ? spaced(key) : typeof value === "number" ? `${spaced(key)} ${value}` : shown(map, value),
      );
    fill(
      element,
      h("p", h("b", label(cursor)), " ", words.join(" · ")),
      scene.stacks.get(cursor)?.map((name) => h("p.note", pieceText(scene, name))),
    );
  });
}
