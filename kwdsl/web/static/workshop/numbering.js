// The fields of the dialog for a new game that say how the printed map is numbered, with a sample of its top left corner.

/** @import { Schema } from "./api.js" */
import { fill, h, s } from "../dom.js";

const LAYOUTS = {
  "flat hexes, even columns lower": "Hexes in columns, even ones lower",
  "flat hexes, odd columns lower": "Hexes in columns, odd ones lower",
  "pointy hexes, even rows right": "Hexes in rows, even ones to the right",
  "pointy hexes, odd rows right": "Hexes in rows, odd ones to the right",
  squares: "Squares",
};
const LABELS = { xxyy: "0312: column, then row", yyxx: "1203: row, then column", Ay: "C12: lettered columns" };
const [RADIUS, HALF] = [24, 20.8];

/** @param {Record<string, string>} options */
const menu = (options) =>
  h(
    "select",
    Object.entries(options).map(([value, text]) => h("option", { value }, text)),
  );

/**
 * @param {Schema["Numbering"]} numbering
 * @param {number} rows
 */
function sample({ layout, labels, rows_run_north, first_column, first_row }, rows) {
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].map((index) => {
    const [across, down] = [index % 4, Math.floor(index / 4)];
    const [column, row] = [first_column + across, first_row + (rows_run_north ? rows - 1 - down : down)];
    const letters = String.fromCharCode(65 + ((column + 25) % 26)).repeat(Math.max(0, Math.ceil(column / 26)));
    const text = { xxyy: two(column) + two(row), yyxx: two(row) + two(column), Ay: letters + row }[labels];
    const [isFlat, isSquare] = [layout.startsWith("flat"), layout === "squares"];
    const shift = !isSquare && (isFlat ? column : row) % 2 === (layout.includes("odd") ? 1 : 0) ? HALF : 0;
    const pointy = [2 * HALF * across + shift, (isSquare ? 2 * HALF : 1.5 * RADIUS) * down];
    const [x, y] = isFlat ? [1.5 * RADIUS * across, 2 * HALF * down + shift] : pointy;
    const d = isSquare ? "M-20.8-20.8H20.8V20.8H-20.8Z" : "M-24 0l12-20.8h24l12 20.8-12 20.8h-24z";
    const cell = s("path", { d, fill: "#ebe6c2", stroke: "#6f6d58", transform: !isFlat && !isSquare && "rotate(90)" });
    return s("g", { transform: `translate(${x} ${y})` }, cell, s("text", { y: 4 }, text));
  });
}

/** @param {HTMLInputElement} rows The number of rows, which the sample needs if they are counted upwards. */
export function numberingFields(rows) {
  const [layout, labels] = [menu(LAYOUTS), menu(LABELS)];
  const north = h("input", { type: "checkbox", style: "width: auto" });
  const [column, row] = [1, 1].map((value) => h("input", { type: "number", value, min: 0, max: 96 }));
  const drawing = s("svg", { viewBox: "-27 -27 200 158", width: 200, "text-anchor": "middle", "font-size": 12 });
  const value = () =>
    /** @type {Schema["Numbering"]} */ ({
      layout: layout.value,
      labels: labels.value,
      rows_run_north: north.checked,
      first_column: column.valueAsNumber || 0,
      first_row: row.valueAsNumber || 0,
    });
  const show = () => fill(drawing, sample(value(), rows.valueAsNumber || 3));
  const fields = h(
    "div",
    { oninput: show, style: "flex: 1; display: grid; gap: 10px" },
    h("label", "Grid", layout),
    h("label", "Numbers", labels),
    h("div.row", h("label", "First column", column), h("label", "First row", row)),
    h(
      "label",
      { style: "display: flex; justify-content: start; gap: 6px; font-weight: 400" },
      north,
      "Row numbers rise towards the top",
    ),
  );
  rows.addEventListener("input", show);
  show();
  return { value, element: h("div.row", fields, h("div", drawing, h("p.note", "The map's top left corner"))) };
}
