// One rule of a file's text, as its statement and its figures, each with its place in that text.

/** @typedef {{ start: number, text: string }} Stretch */
/** @typedef {{ isRow: boolean, parts: (string | Stretch)[] }} Line */

// Texts, comments, ids, names, dice and the numbers of other rules are passed over. What is left in group 1 is a figure.
const TOKEN =
  /"[^"\n]*"|#.*|'[^'\n]+'|\b(?:despite|waive|also|because) (?:(?! when | unless ).)*|\d*d\d+|[\p{L}_][\p{L}\d_]*(?:-[\p{L}\d_]+)*|(\d+(?:\.\d+)?)/gu;

/** @param {string} text */
const literally = (text) => text.replace(/[^\w\s]/g, "\\$&");

/**
 * Null if the text has no such rule.
 * @param {string} text
 * @param {string} label
 * @returns {{ statement: Stretch, lines: Line[] } | null} Only the lines that have figures, and the rows of tables.
 */
export function ruleIn(text, label) {
  const heading = String.raw`^([ \t]*)(?:replace )?rule ${literally(label)}\s+"([^"\n]*)".*`;
  const found = new RegExp(String.raw`${heading}((?:(?:\n[ \t]*)*\n\1[ \t]+\S.*)*)`, "md").exec(text);
  if (!found?.indices) return null;
  let offset = found.indices[3][0];
  const lines = found[3].split("\n").map((line, at, all) => {
    const start = offset;
    offset += line.length + 1;
    if (!isRow(line)) return { isRow: false, parts: figuresIn(line, start) };
    const cells = [...line.matchAll(/\|\s*([^|]*?)\s*(?=\|)/dg)];
    const isHeading = (/** @type {number} */ column) => column === 0 || !isRow(all[at - 1]);
    const parts = cells.map(({ 1: cell, indices }, column) =>
      isHeading(column) || !indices ? cell : { start: start + indices[1][0], text: cell },
    );
    return { isRow: true, parts };
  });
  return {
    statement: { start: found.indices[2][0], text: found[2] },
    lines: lines.filter(({ parts }) => parts.length),
  };
}

/** @param {string} line */
const isRow = (line) => line.trimStart().startsWith("|");

/**
 * @param {string} line
 * @param {number} start
 */
function figuresIn(line, start) {
  /** @type {Line["parts"]} */
  const parts = [];
  let end = 0;
  for (const token of line.matchAll(TOKEN)) {
    if (!token[1]) continue;
    parts.push(line.slice(end, token.index), { start: start + token.index, text: token[1] });
    end = token.index + token[1].length;
  }
  return parts.length ? [...parts, line.slice(end).replace(/#.*/, "")] : [];
}

/**
 * @param {string} text
 * @param {Stretch} stretch
 * @param {string} typed
 */
export const withText = (text, { start, text: old }, typed) =>
  text.slice(0, start) + typed + text.slice(start + old.length);
