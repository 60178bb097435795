// What a cell shows, and what typing, checking and pasting make of it.

/** @import { Schema } from "../api.js" */
/** @typedef {Schema["Cell"]} Cell */
/** @typedef {Schema["Grid"]} Grid */
/** @typedef {{ key: string[], cells: Record<string, string | null> | null }} RowEdit */

/** @param {Cell} cell */
export const textOf = (cell) => cell.own ?? cell.base ?? "";

/**
 * @param {Cell} cell
 * @returns {"plain" | "reconstructed" | "checked" | "changed"}
 */
export function stateOf({ base, own, is_reconstructed: isReconstructed }) {
  if (base === null) return "plain";
  if (own === null) return isReconstructed ? "reconstructed" : "plain";
  return own === base ? "checked" : "changed";
}

/**
 * @param {Grid} grid
 * @param {Schema["Row"]} row
 */
export const isRemoved = (grid, { cells }) => grid.may_remove && cells.at(-1)?.own === "yes";

/** @param {string} text */
const folded = (text) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, " ");

/** @param {string[]} key */
export const keyText = (key) => key.map(folded).join("\t");

/**
 * The project's own value for a cell in which this is typed. To type the game's value checks it, if it needs that.
 * @param {Cell} cell
 * @param {string} typed
 * @param {Schema["Column"]} column
 */
export function ownFor(cell, typed, { choices }) {
  const words = typed.trim().replace(/\s+/g, " ");
  const text = choices.find((choice) => folded(choice) === folded(words)) ?? words;
  return text === cell.base && !cell.is_reconstructed ? null : text;
}

/**
 * Cells as a spreadsheet puts them on the clipboard: parted by tabs, and in quotes if they hold a tab or a line break.
 * @param {string} text
 */
export function parsed(text) {
  const rows = [/** @type {string[]} */ ([])];
  const cells = `${text.replace(/\r\n?/g, "\n").replace(/\n+$/, "")}\n`;
  for (const [, quoted, bare, end] of cells.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/gy)) {
    rows[rows.length - 1].push((quoted?.replaceAll('""', '"') ?? bare).trim().replace(/^'/, ""));
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

/**
 * For the clipboard. An apostrophe keeps a spreadsheet from running a cell as a formula.
 * @param {string[][]} rows
 */
export const copied = (rows) =>
  rows.map((row) => row.map((text) => (/^[=@]|^[+-].*[^\d./]/.test(text) ? `'${text}` : text)).join("\t")).join("\n");

/**
 * The edits for pasted rows that bring their headings, whatever their order. It is null if they bring none.
 * Throws a `RangeError` that names a heading which the grid lacks.
 * @param {Grid} grid
 * @param {string[][]} pasted
 * @param {boolean} mayAddRows
 * @returns {RowEdit[] | null}
 */
export function byHeadings(grid, [header, ...rows], mayAddRows) {
  const headings = header.map(folded);
  const keys = grid.keys.map((key) => headings.indexOf(folded(key)));
  if (keys.includes(-1) || !rows.length) return null;
  const columns = headings.map((heading) => grid.columns.findIndex(({ name }) => folded(name) === heading));
  const unknown = headings.findIndex(
    (heading, at) => columns[at] < 0 && !keys.includes(at) && !["", "reconstructed", "ruling"].includes(heading),
  );
  if (unknown >= 0) throw new RangeError(`There is no column headed ${header[unknown]}.`);
  const known = new Map(grid.rows.map((row) => [keyText(row.key), row]));
  return rows
    .filter((row) => row.some(Boolean))
    .map((row) => {
      const key = keys.map((at) => row[at] ?? "");
      const old = known.get(keyText(key));
      if (!old && !mayAddRows) throw new RangeError(`There is no row headed ${key.join(", ")}.`);
      // As in a variant's sheet, a blank keeps the old value.
      const given = columns.flatMap((column, at) => {
        if (column < 0 || !row[at]) return [];
        return [[grid.columns[column].name, old ? ownFor(old.cells[column], row[at], grid.columns[column]) : row[at]]];
      });
      return { key: old?.key ?? key, cells: Object.fromEntries(given) };
    });
}

/**
 * The grid after some edits, and the edits that would take them back.
 * @param {Grid} grid
 * @param {RowEdit[]} edits
 * @returns {[Grid, RowEdit[]]}
 */
export function edited(grid, edits) {
  const rows = new Map(grid.rows.map((row) => [keyText(row.key), row]));
  const names = grid.columns.map(({ name }) => name);
  const inverse = edits.map(({ key, cells }) => {
    const old = rows.get(keyText(key));
    const before = old?.cells ?? names.map(() => ({ base: null, own: "", is_reconstructed: false }));
    if (cells) {
      const after = before.map((cell, at) =>
        Object.hasOwn(cells, names[at]) ? { ...cell, own: cells[names[at]] } : cell,
      );
      rows.set(keyText(key), { key: old?.key ?? key, cells: after });
    } else rows.delete(keyText(key));
    const touched = cells ? Object.keys(cells) : names;
    return {
      key,
      cells: old ? Object.fromEntries(touched.map((name) => [name, before[names.indexOf(name)].own])) : null,
    };
  });
  return [{ ...grid, rows: [...rows.values()] }, inverse.reverse()];
}
