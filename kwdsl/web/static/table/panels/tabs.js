// The tabs under the decision. Only the one on show is drawn, and the page never changes the player's choice.

import { button, fill, h } from "../../dom.js";

/** @import { Child } from "../../dom.js" */
/** @import { State } from "../state.js" */
/** @import { Store } from "../store.js" */

/**
 * @typedef {object} Tab
 * @property {string} name
 * @property {(keyof State)[]} [keys] The parts of the state that it is drawn from.
 * @property {(state: State) => Child} [draw]
 * @property {(element: HTMLElement) => void} [mount] For one that keeps itself up to date.
 * @property {(state: State) => boolean} [isOffered]
 * @property {boolean} [growsDown] Whether it keeps its foot in sight, unless the player has scrolled away.
 */

/**
 * @param {HTMLElement} bar
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Tab[]} tabs
 */
export function showTabs(bar, element, store, tabs) {
  for (const { name, keys = [], draw, mount, isOffered, growsDown } of tabs) {
    const panel = h("div", { role: "tabpanel", "aria-label": name, tabindex: 0, class: growsDown && "grows-down" });
    const tab = button(name, () => store.set({ tab: store.state.tab === name && isCramped() ? null : name }), {
      role: "tab",
    });
    bar.append(tab);
    element.append(panel);
    mount?.(panel);
    store.watch(["tab", "scene", ...keys], (state) => {
      tab.hidden = isOffered ? !isOffered(state) : false;
      tab.ariaSelected = String(state.tab === name);
      panel.hidden = state.tab !== name;
      const contents = !panel.hidden && draw?.(state);
      if (contents && contents !== panel.firstChild) fill(panel, contents);
    });
  }
  store.watch(["tab"], ({ tab }) => (element.hidden = tab === null));
}

/** Whether a tab's panel would cover the map, so that none is open until it is asked for. */
export const isCramped = () => matchMedia("(max-width: 640px), (max-height: 440px)").matches;
