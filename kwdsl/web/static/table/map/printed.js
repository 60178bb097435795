// The switch that puts the owner's picture of the printed map in place of the drawn one.

import { site } from "../../api.js";
import { fill, h, s } from "../../dom.js";
import { decode, pairsOf, projection, straightened } from "./fitting.js";

/** @import { Link } from "../link.js" */
/** @import { Board } from "./board.js" */

const CHOICE = "kwdsl.printed";

/**
 * @param {HTMLElement} element Gets the switch, if this seat may have a picture.
 * @param {Link} link
 * @param {Board} board
 */
export function showPrintedMap(element, link, board) {
  const { geometry } = board;
  const [x, y, width, height] = geometry.bounds;
  const [key, note] = [localStorage.getItem("key") ?? "", h("small")];
  const sheet = s("foreignObject.printed", { x, y, width, height });
  const box = h("input", { type: "checkbox", onchange: () => link.run(apply) });

  async function load() {
    const { centres, image } = await link.call("printed_map", { key, image: true });
    const text = atob(image);
    const picture = await decode(new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))]));
    const project = projection(pairsOf(centres, (label) => geometry.centres.get(label)));
    if (!picture || !project) return fill(note, "The picture cannot be shown. Fit it again in the workshop.");
    const canvas = straightened(picture, project, geometry.bounds);
    canvas.style.cssText = "display: block; width: 100%; height: 100%";
    fill(sheet, canvas);
  }

  async function apply() {
    localStorage.setItem(CHOICE, box.checked ? "yes" : "");
    if (box.checked && !sheet.firstChild) await load();
    const ground = /** @type {SVGElement} */ (board.element.querySelector(".ground .drawn"));
    const isOn = box.checked && sheet.firstChild !== null;
    ground.style.display = isOn ? "none" : "";
    if (isOn) ground.after(sheet);
    else sheet.remove();
  }

  link.background(async () => {
    const { centres, shared } = await link.call("printed_map", { key });
    if (!Object.keys(centres).length) return;
    if (!site) fill(note, shared ? "Every seat may have it." : "Only the host is sent it.");
    fill(element, h("label.tick", box, h("span", "Play on the picture of the printed map", note)));
    box.checked = Boolean(localStorage.getItem(CHOICE));
    if (box.checked) await apply();
  });
}
