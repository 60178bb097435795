// What only the Tables tab has: the meanings of results, and changing a table's rows and columns.

/** @import { Bench } from "../bench.js" */
/** @import { Grid } from "./cells.js" */
import { Refusal } from "../../api.js";
import { h } from "../../dom.js";
import { field, formDialog } from "../entrances.js";
import { textOf } from "./cells.js";

/**
 * @param {Grid} grid
 * @param {string} result
 */
export const meanings = ({ meanings }, result) =>
  Object.hasOwn(meanings, result) && h("p", h("b", result), `: ${meanings[result]}`);

/**
 * @param {Bench} bench
 * @param {Grid} grid
 * @param {(grid: Grid) => void} onSaved
 */
export function reshape(bench, grid, onSaved) {
  const rows = [
    [...grid.keys, ...grid.columns.map(({ name }) => name)],
    ...grid.rows.map(({ key, cells }) => [...key, ...cells.map(textOf)]),
  ];
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  const lines = rows.map((row) => `| ${row.map((text, at) => text.padEnd(widths[at])).join(" | ")} |`);
  const text = h("textarea", { rows: Math.min(18, lines.length + 3), wrap: "off", spellcheck: "false" });
  text.value = lines.join("\n");
  const about = `Add, remove or rename rows and columns here, or paste a whole table from a spreadsheet over this one.
    The first line holds the headings. This replaces the table, and Undo does not take it back.`;
  formDialog(grid.title, about, field("The whole table", text), "Replace the table", async () => {
    const reply = await bench.save("replace_table", { name: grid.name, text: text.value });
    if (reply instanceof Refusal) throw reply;
    onSaved(reply.grid);
  });
}
