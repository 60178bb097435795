// The box that takes a typed question, and offers ways to go on with it.

import { fill, h } from "../../dom.js";

/** @import { Geometry } from "../map/geometry.js" */
/** @import { Link } from "../link.js" */
/** @import { Questions } from "../questions.js" */
/** @import { Store } from "../store.js" */

const MOST = 12;

/**
 * @param {HTMLElement} form
 * @param {Store} store
 * @param {{ link: Link, questions: Questions, geometry: Geometry }} tools
 */
export function showQuestionBox(form, store, { link, questions, geometry }) {
  const list = h("datalist", { id: "completions" });
  const input = h("input", {
    type: "search",
    list: "completions",
    autocomplete: "off",
    "aria-label": "Ask the referee",
    placeholder: "Ask about a unit, a hex or a move…",
    oninput: () => link.background(complete),
  });
  fill(form, input, list, h("button", "Ask"));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    const isName = store.state.scene.pieces.has(text) || geometry.has(text);
    if (text) questions.ask([text], { subject: isName ? text : undefined });
  });

  /** The last word is completed from the game's names, and an action on offer from its choices. */
  async function complete() {
    const { scene, menu } = store.state;
    const [, stem, begun] = /^(.*?)([^\s(,]*)$/s.exec(input.value) ?? ["", "", ""];
    const starts = (/** @type {string} */ text, /** @type {string} */ start) =>
      text.toLowerCase().startsWith(start.toLowerCase());
    const names = [
      ...scene.pieces.keys(),
      ...geometry.names.values(),
      ...Object.keys(scene.view.tracks),
      ...geometry.centres.keys(),
    ];
    const named = begun ? names.filter((name) => starts(name, begun)).map((name) => stem + name) : [];
    const offer = (/** @type {string[]} */ texts) =>
      fill(
        list,
        [...new Set(texts)].slice(0, MOST).map((value) => h("option", { value })),
      );
    offer(named);
    const isAction = stem === "" || menu?.verbs.some((verb) => starts(stem, `${verb.text} `));
    const choices = menu && isAction ? await store.latest("completions", menu.next(stem.replace(/,?\s*$/, ""))) : [];
    offer([...choices.map((choice) => choice.text).filter((text) => starts(text, input.value)), ...named]);
  }
}
