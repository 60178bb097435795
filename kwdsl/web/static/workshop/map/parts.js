// Controls that the steps share.

/** @import { Child } from "../../dom.js" */
/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Schema } from "../api.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Stage } from "./stage.js" */
import { Refusal } from "../../api.js";
import { button, capital, h, s } from "../../dom.js";
import { field, formDialog, nameInput } from "../entrances.js";
import { colourOf, INK } from "./drawing.js";

/**
 * A row of buttons, of which one is pressed.
 * @template Value
 * @param {string} label
 * @param {[Value, Child][]} options
 * @param {Value} chosen
 * @param {(value: Value) => void} choose
 */
export const choice = (label, options, chosen, choose) =>
  h(
    "div.choice",
    { role: "group", "aria-label": label },
    options.map(([value, text]) => button(text, () => choose(value), { "aria-pressed": String(value === chosen) })),
  );

/**
 * The same as a list with samples, in which the first nine have keys.
 * @param {{ word: string, title: string, sample: Child, note?: Child }[]} entries
 * @param {string} chosen
 * @param {(word: string) => void} choose
 */
export const palette = (entries, chosen, choose) =>
  h(
    "div.palette",
    entries.map(({ word, title, sample, note }, index) =>
      button(
        [sample, h("span", capital(title)), h("small", note), index < 9 && h("kbd", index + 1)],
        () => choose(word),
        { "aria-pressed": String(word === chosen), "aria-label": capital(title), "data-key": index + 1 },
      ),
    ),
  );

/**
 * The words that an attribute can be painted with, each with its sample.
 * @param {Editor} editor
 * @param {Schema["Painted"]} attribute
 */
export function paints(editor, attribute) {
  const plain = (/** @type {string} */ word) => ({ word, title: word || "nothing", traits: {} });
  const mayBeBlank = attribute.sort === "word" && attribute.values.includes("");
  /** @type {Schema["Word"][]} */
  const words = attribute.sort === "truth" ? ["yes", "no"].map(plain) : attribute.words;
  return [...words, ...(mayBeBlank ? [/** @type {Schema["Word"]} */ (plain(""))] : [])].map(
    ({ word, title, traits }) => {
      const symbol = attribute === editor.ground && editor.data.symbols[traits.symbol];
      const sample = s(
        "svg",
        { viewBox: "-20 -14 40 28" },
        s("rect", { x: -20, y: -14, width: 40, height: 28, fill: colourOf(editor, attribute, word) || "#fff" }),
        symbol && s("path", { d: symbol, fill: traits.ink ?? "none", stroke: INK }),
      );
      return { word, title, sample };
    },
  );
}

/**
 * Asks for the name of a new terrain or feature, adds it to the rules, and reads the map again.
 * @param {Editor} editor
 * @param {Schema["Painted"]} [attribute] Without one it is a feature of hexsides.
 */
export function addWord(editor, attribute) {
  const name = nameInput("");
  const course = h("select", h("option", "along hexsides"), h("option", "through hexes"));
  const fields = [field("Name", name), !attribute && field("It runs", course)];
  const about = "You can paint with it at once. It has no effect on play until a rule in the Rules tab names it.";
  formDialog(attribute ? `New ${attribute.title}` : "New kind of line", about, fields, "Add it", async () => {
    await editor.save();
    const request = { title: name.value, attribute: attribute?.name, course: /** @type {never} */ (course.value) };
    const reply = await editor.bench.save("add_map_word", request);
    if (reply instanceof Refusal) {
      editor.bench.store.set({ failure: null });
      throw reply;
    }
    const next = await editor.reload();
    if (attribute) next.store.set({ word: next.attribute?.words.at(-1)?.word });
    else next.store.set({ feature: next.data.features.at(-1)?.word });
  });
}

/**
 * A text box over a spot on the map. Enter accepts it, and so does leaving it if `isEager`. Escape drops it.
 * @param {Stage} stage
 * @param {Point} point
 * @param {{ label: string, value: string, isEager?: boolean }} options
 * @param {(text: string) => string | void} accept Gives the reason if it refuses.
 */
export function askAt(stage, point, { label, value, isEager }, accept) {
  const [input, problem] = [h("input", { type: "text", value, maxlength: 80 }), h("p.problem", { role: "alert" })];
  let isOpen = true;
  const close = () => {
    if (!isOpen) return;
    isOpen = false;
    const hadFocus = form.contains(document.activeElement);
    form.remove();
    if (hadFocus) stage.element.focus({ preventScroll: true });
    stage.remark();
  };
  const submit = () => (problem.textContent = accept(input.value.trim().replace(/\s+/g, " ")) ?? "") || close();
  const [x, y] = stage.onScreen(point);
  const left = Math.max(4, Math.min(x - 110, stage.element.clientWidth - 230));
  /** @type {HTMLFormElement} */
  const form = h(
    "form.asking",
    {
      style: `left: ${left}px; top: ${y > stage.element.clientHeight - 150 ? y - 110 : y + 34}px`,
      onsubmit: (event) => (event.preventDefault(), submit()),
      onkeydown: (event) => event.key === "Escape" && close(),
      onfocusout: (event) => isOpen && !form.contains(event.relatedTarget) && (isEager ? submit() : close()),
    },
    h("label", label, input),
    h("button.primary", { type: "submit", onmousedown: (event) => event.preventDefault() }, "OK"),
    problem,
  );
  stage.element.append(form);
  input.select();
  input.focus();
  return form;
}
