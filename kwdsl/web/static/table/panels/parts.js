// Small parts that several panels use.

import { button, capital, drawn, h, ruleLabel, s, titleOf } from "../../dom.js";

/** @import { Schema } from "../../api.js" */
/** @import { Attributes } from "../../dom.js" */
/** @import { Scene } from "../state.js" */

/** The most pieces in a list that have their text beside them. */
export const LARGEST_HAND = 12;

/**
 * @param {Scene} scene
 * @param {string} name
 */
export function counterPicture(scene, name) {
  const markup = Object.hasOwn(scene.drawing.counters, name) && scene.drawing.counters[name];
  return markup && s("svg.face", { viewBox: "-26 -24 54 49", "aria-hidden": "true" }, drawn(markup));
}

/**
 * A piece in a few words: its names, what its figures mean, and its markers.
 * @param {Scene} scene
 * @param {string} name
 */
export const pieceText = (scene, name) => [name, ...particulars(scene, name)].join(" · ");

/**
 * @param {Scene} scene
 * @param {string} name
 */
function particulars({ view, pieces }, name) {
  const piece = pieces.get(name);
  if (!piece) return [];
  const values = piece.label.split("-");
  const isKeyed = piece.figures.length === values.length;
  const figures = isKeyed ? values.map((value, index) => `${piece.figures[index]} ${value}`).join(", ") : piece.label;
  const markers = view.looks.filter(({ members, traits }) => (traits.badge || traits.stripe) && members.includes(name));
  const notes = new Set(markers.map((look) => look.caption));
  return [piece.attributes.name, figures, ...notes, piece.hidden && "hidden"].filter(Boolean);
}

/**
 * @param {Scene} scene
 * @param {string} name
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function counterButton(scene, name, onclick, attributes = {}) {
  const [picture, text] = [counterPicture(scene, name), pieceText(scene, name)];
  const common = { "data-piece": name, title: `${text}\n${printedText(scene, name)}`.trim(), ...attributes };
  return picture
    ? button(picture, onclick, { class: "counter", "aria-label": text, ...common })
    : button(name, onclick, common);
}

/**
 * A counter's button with the piece's text beside it, as on a card in a hand. Where there is no room, only the counter.
 * A piece that is not in play has no drawing, so its figures are given in words.
 * @param {Scene} scene
 * @param {string} name
 * @param {boolean} hasRoom
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function pieceButton(scene, name, hasRoom, onclick, attributes = {}) {
  const picture = counterPicture(scene, name);
  const text = hasRoom && (picture ? printedText(scene, name) : particulars(scene, name).join(" · "));
  if (!text) return counterButton(scene, name, onclick, attributes);
  const face = [picture, h("span", h("b", name), " ", text)];
  return button(face, onclick, { class: "worded", "data-piece": name, ...attributes });
}

/**
 * What is printed on a piece that lies in a box, if anything.
 * @param {Scene} scene
 * @param {string} name
 */
export function printedText({ view, pieces }, name) {
  const piece = pieces.get(name);
  return piece && view.boxes.some((box) => box === piece.place) ? piece.text.join(" ") : "";
}

/**
 * @param {Schema["Rule"]} rule
 * @param {(query: string) => void} openRule
 */
export function ruleChip(rule, openRule) {
  const open = (/** @type {Event} */ event) => (event.preventDefault(), openRule(`${rule.number} ${rule.name}`.trim()));
  return button(ruleLabel(rule), open, { class: "chip", title: rule.statement });
}

/**
 * @param {Schema["View"]} view
 * @param {string} name Of a side or a box.
 */
export const heading = (view, name) => capital(titleOf(view, name).replace(/^the /, ""));

/**
 * A line of the rulebook's, which leads to the derivation of its figures if it has any.
 * @param {import("../../dom.js").Child} text
 * @param {readonly string[]} questions
 * @param {(questions: string[]) => void} ask
 */
export const askable = (text, questions, ask) =>
  questions.length ? button(text, () => ask([...questions]), { class: "askable", title: "Why?" }) : h("span", text);

/**
 * A side's title, after that of its player in a game whose players change sides.
 * @param {Schema["View"]} view
 * @param {string} side
 */
export function playedAs(view, side) {
  return Object.hasOwn(view.players, side) ? `${view.players[side]} as ${titleOf(view, side)}` : titleOf(view, side);
}
