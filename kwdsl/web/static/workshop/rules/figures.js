// One rule of a file's text, as its statement and its figures, each with its place in that text.

import { capital } from "../../dom.js";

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

const WORDS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen twenty`.split(/\s+/);
/** @type {Record<string, RegExp>} The ways to say a figure for which no other figure can simply be put. */
const ROUNDABOUT = {
  0: /\b(no|none|nothing|free)\b/i,
  1: /\b(once|single|first|adjacent|an extra)\b/i,
  2: /\b(twice|doubl\w+|half|halve\w*|both|second)\b/i,
  3: /\b(tripl\w+|trebl\w+|third)\b/i,
  4: /\b(quarter\w*|quadrupl\w+|fourth)\b/i,
};

/**
 * A rule's sentence with its new figures. One is put in only where there is no doubt which figure the words mean.
 * @param {string} sentence
 * @param {string[]} before The figures when the sentence was written.
 * @param {string[]} after
 * @returns {{ sentence: string, stale: string[] }} With the old figures that it may still give.
 */
export function reworded(sentence, before, after) {
  const number = new RegExp(String.raw`(?<![\w.])(?:\d+(?:\.\d+)?|${WORDS.join("|")})(?!\w|\.\d)`, "gi");
  const valueOf = (/** @type {string} */ said) => (/\d/.test(said) ? said : String(WORDS.indexOf(said.toLowerCase())));
  const mentions = (sentence.match(number) ?? []).map(valueOf);
  const changed = new Set(before.filter((old, at) => old !== after[at]));
  /** @type {Map<string, string>} */
  const sure = new Map();
  for (const old of changed) {
    const now = new Set(after.filter((_, at) => before[at] === old));
    if (now.size === 1 && mentions.filter((one) => one === old).length === 1) sure.set(old, [...now][0]);
  }
  const mayGive = (/** @type {string} */ old) =>
    (Object.hasOwn(ROUNDABOUT, old) && ROUNDABOUT[old].test(sentence)) || (mentions.includes(old) && !sure.has(old));
  const put = (/** @type {string} */ said) => {
    const now = sure.get(valueOf(said));
    const word = now && !/\d/.test(said) && WORDS[Number(now)];
    return word ? (said === said.toLowerCase() ? word : capital(word)) : (now?.replaceAll('"', "'") ?? said);
  };
  return { sentence: sentence.replace(number, put), stale: [...changed].filter(mayGive) };
}
