// Keeps the battle panel up, from the plan or the declaration to the last loss.

import { fill, h } from "../../dom.js";
import { battleHeading, battlePanel } from "./panel.js";
import { counterPicture } from "../panels/parts.js";
import { isCramped } from "../panels/tabs.js";

/** @import { Questions } from "../questions.js" */
/** @import { Store } from "../store.js" */

/**
 * It is folded to its title where there is no room for it, or when the player turns to a tab.
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Questions} questions
 */
export function showFight(element, store, questions) {
  const folder = h("details");
  /** @type {Map<string, SVGElement | undefined>} A piece that the battle has destroyed keeps its picture. */
  const pictures = new Map();
  fill(element, folder);
  folder.ontoggle = () => showLitColumn(folder);

  store.watch(["planned", "fought"], ({ scene, planned, fought }) => {
    const battle = planned ?? fought?.battle;
    if (element.hidden) folder.open = !isCramped();
    element.hidden = !battle;
    if (!battle) return pictures.clear();
    const counter = (/** @type {string} */ name) => {
      pictures.set(name, counterPicture(scene, name) || pictures.get(name));
      return pictures.get(name);
    };
    const ask = (/** @type {string} */ question) => questions.ask([question]);
    fill(folder, h("summary", battleHeading(battle)), battlePanel(battle, { ask, counter }));
    showLitColumn(folder);
  });
  store.watch(["tab", "ruleQuery"], () => (folder.open = false));
}

/** @param {HTMLElement} panel A table that is wider than the panel is scrolled to the column in use. */
function showLitColumn(panel) {
  const [box, lit] = [panel.querySelector(".chart-box"), panel.querySelector("thead .lit")];
  if (!box || !lit) return;
  const [outer, inner] = [box.getBoundingClientRect(), lit.getBoundingClientRect()];
  box.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}
