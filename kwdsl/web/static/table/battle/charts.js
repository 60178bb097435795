// A game's tables as real tables, with their keys. These functions hold no state and make no calls.

import { capital, h, spaced } from "../../dom.js";

/** @import { Schema } from "../../api.js" */
/** @typedef {Schema["Chart"]} Chart */
/** @typedef {{ column: number | null, rows: number[] }} Lit Counted from 0, without the headings. */

/** A lit table with more rows than this is cut down to those that matter. */
const MOST_ROWS = 10;
/** How many rows a cut table keeps on each side of the one that was rolled. */
const MARGIN = 2;

/**
 * @param {Chart} chart
 * @param {string} word
 */
const worded = (chart, word) => (Object.hasOwn(chart.titles, word) ? chart.titles[word] : spaced(word));

/**
 * All of a row's headings but the last, in words. It is empty in a table whose rows have only one.
 * @param {Chart} chart
 * @param {number} row
 */
const sectionOf = (chart, row) =>
  chart.rows[0]
    .slice(0, chart.keys - 1)
    .map((key, index) => `${capital(worded(chart, key))}: ${worded(chart, chart.rows[row + 1][index])}`)
    .join(", ");

/**
 * The indices of the rows to show. A cut table keeps to the sections of its lit rows.
 * @param {Chart} chart
 * @param {Lit} [lit]
 */
function rowsShown(chart, lit) {
  const body = chart.rows.slice(1);
  const all = [...body.keys()];
  if (!lit?.rows.length || body.length <= MOST_ROWS) return all;
  const sections = new Set(lit.rows.map((row) => sectionOf(chart, row)));
  const margin = lit.rows.length === 1 ? MARGIN : 0;
  const [first, last] = [Math.min(...lit.rows) - margin, Math.max(...lit.rows) + margin];
  return all.filter((row) => row >= first && row <= last && sections.has(sectionOf(chart, row)));
}

/**
 * With `lit`, its column is marked, and so is its cell if it has only one row.
 * @param {Chart} chart
 * @param {Lit} [lit]
 */
export function chartTable(chart, lit) {
  const [heads, ...body] = chart.rows;
  const rows = rowsShown(chart, lit);
  const last = chart.keys - 1;
  const rolled = lit?.rows.length === 1 ? lit.rows[0] : null;
  const notes = [
    chart.across && chart.across !== "odds" && `columns by ${chart.across}`,
    rows.length < body.length && (rolled === null ? "rows in reach" : "in part"),
    chart.reconstructed && "reconstructed",
  ].filter(Boolean);

  const columnHead = (/** @type {string} */ text, /** @type {number} */ column) =>
    column === lit?.column
      ? h("th.lit", { scope: "col" }, worded(chart, text), h("span.spoken", ", the column in use"))
      : h("th", { scope: "col" }, worded(chart, text));

  const line = (/** @type {number} */ row) =>
    h(
      row === rolled ? "tr.lit" : "tr",
      h("th", { scope: "row" }, worded(chart, body[row][last])),
      body[row].slice(chart.keys).map((text, column) => {
        if (column !== lit?.column) return h("td", worded(chart, text));
        const attributes = { "aria-current": row === rolled && "true", title: chart.meanings[text] };
        return h("td.lit", attributes, worded(chart, text));
      }),
    );

  const sections = [...new Set(rows.map((row) => sectionOf(chart, row)))].map((title) =>
    h(
      "tbody",
      title && h("tr", h("th.section", { scope: "rowgroup", colspan: heads.length - last }, title)),
      rows.filter((row) => sectionOf(chart, row) === title).map(line),
    ),
  );
  const corner = h("th", { scope: "col" }, capital(worded(chart, heads[last])));
  return h(
    "table.chart",
    h("caption", h("b", chart.title), notes.length > 0 && h("small", ` ${notes.join(" · ")}`)),
    h("thead", h("tr", corner, heads.slice(chart.keys).map(columnHead))),
    sections,
  );
}

/**
 * The table in a box that scrolls sideways if it must, which the keyboard can do too.
 * @param {Chart} chart
 * @param {Lit} [lit]
 */
export const chartBox = (chart, lit) =>
  h("div.chart-box", { tabindex: 0, role: "group", "aria-label": chart.title }, chartTable(chart, lit));

/**
 * What each result means. A last sentence that they all share is given once.
 * @param {Chart} chart
 */
export function chartKey(chart) {
  const meanings = Object.entries(chart.meanings);
  if (!meanings.length) return null;
  const ending =
    meanings[0][1]
      .split(/(?<=\.) /)
      .slice(1)
      .at(-1) ?? "";
  const shared = meanings.every(([, meaning]) => meaning.endsWith(ending)) ? ending : "";
  const pairs = meanings.map(([result, meaning]) => [
    h("dt", worded(chart, result)),
    h("dd", meaning.slice(0, meaning.length - shared.length)),
  ]);
  return h("div.chart-key", h("dl", pairs), shared && h("p", shared));
}

/**
 * Every chart, folded under its title. Those that are read by a column of odds or the like come first, and open.
 * @param {Chart[]} charts
 */
export function chartsPanel(charts) {
  if (!charts.length) return h("p.note", "This game has no tables.");
  const ordered = charts.toSorted((one, other) => Number(!one.across) - Number(!other.across));
  return h(
    "div.charts",
    ordered.map((chart, index) =>
      h(
        "details",
        { open: index === 0 },
        h("summary", h("b", chart.title), h("small", ` rule ${chart.rule.number}`)),
        h("p", chart.about || chart.rule.statement),
        chartBox(chart),
        chartKey(chart),
      ),
    ),
  );
}
