// Beside a grid: the cell at the cursor, and the key to the colours and the keyboard.

/** @import { Schema } from "../api.js" */
/** @import { Grid } from "./cells.js" */
import { button, capital, h, spaced } from "../../dom.js";
import { stateOf, textOf } from "./cells.js";

const MOST_CHOICES = 14;
const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

/**
 * @param {Grid} grid
 * @param {{ row: Schema["Row"], column: Schema["Column"], cell: Schema["Cell"] }} current
 * @param {() => void} restore
 */
export function cellDetails(grid, { row, column, cell }, restore) {
  const state = stateOf(cell);
  const isCounter = grid.keys[0] === "id";
  const where = isCounter ? [] : row.key.map((text, at) => `${spaced(grid.keys[at])} ${spaced(text)}`);
  const said = {
    plain: "",
    reconstructed: "Reconstructed. Type the printed value, or mark it as checked if this is right.",
    checked: "You have checked this value.",
    changed: `You have changed this. The game has ${cell.base ? `“${cell.base}”` : "a blank"}.`,
  }[state];
  const choices = EITHER.format([
    ...column.choices.slice(0, MOST_CHOICES),
    ...(column.choices[MOST_CHOICES] ? ["others"] : []),
  ]);
  const holds = [column.hint, choices].filter(Boolean).join(": ");
  return h(
    "div.cell",
    { "data-state": state },
    h("small", capital([...where, column.title].join(", "))),
    h("b", textOf(cell) || "(blank)"),
    said && h("p", said),
    holds && h("p.note", `It takes ${holds}.`),
    cell.base !== null &&
      cell.own !== null &&
      button(state === "checked" ? "Uncheck it" : "Use the game's value", restore),
  );
}

/**
 * @param {Grid} grid
 * @param {boolean} hasReconstructed
 * @param {(source: "printed" | "house") => unknown} setSource
 */
export function keyAndHelp({ source, file }, hasReconstructed, setSource) {
  const states = [...(hasReconstructed ? ["reconstructed", "checked"] : []), ...(source ? ["changed"] : [])];
  const sources = h(
    "select",
    { "aria-label": "My values are" },
    h("option", { value: "printed", selected: source === "printed" }, "from the printed game"),
    h("option", { value: "house", selected: source === "house" }, "house rules"),
  );
  sources.onchange = () => setSource(sources.value === "house" ? "house" : "printed");
  return [
    h(
      "p.row",
      states.length > 0 && "Key:",
      states.map((state) => h("span", { "data-state": state }, state)),
    ),
    h(
      "p.note",
      "Type over a cell, or paste from a spreadsheet. Click a heading to select its row or column.",
      hasReconstructed && " Space marks a value as checked and goes to the next.",
    ),
    source && h("label", "My values are ", sources),
    h("small", `Changes go to ${file}.`),
  ];
}
