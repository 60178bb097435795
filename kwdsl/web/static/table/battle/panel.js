// A battle and its odds, as a player follows them. These functions hold no state and make no calls.

import { button, capital, coded, h, ruleLabel, spaced } from "../../dom.js";
import { chartBox, chartKey } from "./charts.js";

/** @import { Schema } from "../../api.js" */
/** @typedef {Schema["Battle"]} Battle */
/** @typedef {Schema["Odds"]} Odds */
/** @typedef {(question: string) => void} Ask Opens the answer to a `why`. */
/** @typedef {(name: string) => Element | null | undefined} Counter Draws a piece, if the position shows it. */

/** With more rows than this and no one die to order them, the odds give each line's chance by itself. */
const MOST_ROWS = 6;
/** No more modifiers than this start unfolded, so that the odds stay near. */
const MOST_MODIFIERS = 5;
/** How many of the latest sentences are not folded away. */
const LATEST = 3;

/** @param {unknown} chance A fraction, such as "1/3". */
function share(chance) {
  const [over, under = 1] = String(chance).split("/").map(Number);
  return over / under;
}

/**
 * Only what is impossible or certain is rounded to look so.
 * @param {number} part
 */
function percent(part) {
  if (part > 0 && part < 0.01) return "<1%";
  return part > 0.99 && part < 1 - 1e-9 ? ">99%" : `${Math.round(100 * part)}%`;
}

/** @param {readonly string[]} lines */
const sentences = (lines) => lines.map((line) => (/[.!?]$/.test(line) ? line : `${line}.`)).join(" ");

/**
 * @param {string | undefined} question
 * @param {string} subject What the button is about, for those who cannot see where it stands.
 * @param {Ask} ask
 */
const why = (question, subject, ask) =>
  question && button("Why?", () => ask(question), { class: "why-link", "aria-label": `Why? ${subject}` });

/**
 * One short line by which to compare answers, such as "3:1, defenders retreat 50%".
 * @param {Odds} odds
 */
export const oddsBrief = ({ brief, ahead }) => (brief && ahead ? `For example ${brief}` : brief);

/**
 * The whole of an `Odds`: its figures, their modifiers, and the chance of each consequence.
 * @param {Odds} odds
 * @param {{ ask: Ask }} page
 */
export function oddsTable(odds, { ask }) {
  const [first, ...more] = odds.heading;
  return h(
    "div.battle",
    first && h("p.figures", odds.ahead && "For example: ", sentences([first]), " ", why(odds.action, first, ask)),
    more.length > 0 && h("p", sentences(more)),
    modifierList(odds.modifiers, ask),
    chances(odds),
  );
}

/** @param {Odds} odds */
function chances(odds) {
  if (odds.hidden_by) {
    const { hidden_by: rule } = odds;
    return h("p.unknown", h("b", "The odds are unknown. "), `${rule.statement} (rule ${ruleLabel(rule)})`);
  }
  const meanings = new Map(odds.outcomes.map((one) => [one.text, one.meaning]));
  const plain = odds.heading.length ? [] : odds.outcomes;
  // Once the dice are cast and nothing is left to them, the lines above have said it all.
  if (
    odds.heading.length &&
    odds.rows.length === 1 &&
    !odds.rows[0].lines.length &&
    !meanings.get(odds.rows[0].results[0])
  )
    return null;
  const rows = odds.rows.length
    ? odds.rows
    : plain.map(({ text, chance }) => ({ lines: [], chance, dice: "", results: [text] }));
  const hasDice = rows.some((row) => row.dice);
  const isByLine = !hasDice && rows.length > MOST_ROWS && rows.every((row) => row.lines.length);
  // A result that has no meaning of its own, such as a bare number, says less than the lines do.
  const hasResults =
    rows.some((row) => !row.lines.length) || rows.every((row) => row.results.some((one) => meanings.get(one)));

  const line = (/** @type {Schema["Row"]} */ row) => {
    const told = row.lines.length ? row.lines : row.results.map((one) => meanings.get(one) ?? "").filter(Boolean);
    const results = hasResults && h("b", row.results.map(spaced).join(", "), " ");
    return h("tr", hasDice && h("td.roll", row.dice), chanceCell(share(row.chance)), h("td", results, sentences(told)));
  };
  const subject = hasResults && !isByLine && odds.of ? capital(spaced(odds.of)) : "What happens";
  const heads = [hasDice && "Roll", "Chance", subject];
  return [
    rows.length > 0 &&
      h(
        "table.chances",
        { "aria-label": "The odds" },
        h(
          "thead",
          h(
            "tr",
            heads.map((head) => head && h("th", { scope: "col" }, head)),
          ),
        ),
        h("tbody", isByLine ? byLine(rows) : rows.map(line)),
      ),
    odds.ahead && h("p.note", coded(odds.ahead)),
    odds.partial && h("p.note", "Some consequences may be missing, because they rest on what is hidden."),
    odds.reconstructed && h("p.note", "These odds rest on reconstructed values."),
    odds.assumed.length > 0 &&
      h(
        "details.note",
        h("summary", "What these odds assume"),
        h(
          "ul",
          odds.assumed.map((one) => h("li", coded(sentences([capital(one)])))),
        ),
      ),
  ];
}

/** @param {number} part */
const chanceCell = (part) => h("td.chance", { style: `--share: ${100 * part}%` }, percent(part));

/**
 * The chance of each line by itself. If the rows begin in only two ways, as a win or a loss, those stand out.
 * @param {Schema["Row"][]} rows
 */
function byLine(rows) {
  const inOrder = (/** @type {string[]} */ lines) =>
    [...new Set(lines)].sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
  const firsts = inOrder(rows.map((row) => row.lines[0]));
  const rest = inOrder(rows.flatMap((row) => row.lines)).filter((line) => !firsts.includes(line));
  return [...firsts, ...rest].map((line) => {
    const total = rows.reduce((sum, row) => sum + (row.lines.includes(line) ? share(row.chance) : 0), 0);
    const isChief = firsts.length === 2 && firsts.includes(line);
    return h(isChief ? "tr.chief" : "tr", chanceCell(total), h("td", line));
  });
}

/**
 * Each modifier under the figure that it changes.
 * @param {Schema["Modifier"][]} modifiers
 * @param {Ask} ask
 */
function modifierList(modifiers, ask) {
  const item = (/** @type {Schema["Modifier"]} */ { change, causes, rule, question }) => {
    const cause = capital(causes.join("; ")) || rule.statement;
    const cited = { class: "why-link", title: rule.statement, "aria-label": `Rule ${ruleLabel(rule)}. Why? ${cause}` };
    return h(
      "li",
      h("b", change),
      h("span", cause),
      question ? button(rule.number, () => ask(question), cited) : h("small", { title: rule.statement }, rule.number),
    );
  };
  const listed = (/** @type {Schema["Modifier"][]} */ some) =>
    [...new Set(some.map((one) => one.figure))].map((figure) => [
      h("p.figure", `${capital(figure)}:`),
      h("ul", some.filter((one) => one.figure === figure).map(item)),
    ]);
  // Of many, those that add or subtract stay open, since they move the column or the roll.
  const sums = modifiers.filter((one) => /^[+-]/.test(one.change));
  const open = [modifiers, sums, []].find((some) => some.length <= MOST_MODIFIERS) ?? [];
  const folded = modifiers.filter((one) => !open.includes(one));
  const summary = `${folded.length} ${open.length ? "more " : ""}modifier${folded.length === 1 ? "" : "s"}`;
  return (
    modifiers.length > 0 &&
    h("div.modifiers", listed(open), folded.length > 0 && h("details", h("summary", summary), listed(folded)))
  );
}

/**
 * @param {Schema["Force"]} force
 * @param {Counter} counter
 */
function forceList({ title, attacks, pieces }, counter) {
  const piece = (/** @type {string} */ name) => {
    const drawing = counter(name);
    return drawing ? h("li", { title: name, "aria-label": name }, drawing) : h("li.named", name);
  };
  return h("div", h("p", h("small", attacks ? "Attacker: " : "Defender: "), title), h("ul", pieces.map(piece)));
}

/**
 * The dice so far, with the result and what it does.
 * @param {Battle} battle
 */
function outcome({ dice, result, meaning, consequences, table, decided }) {
  const isTelling = result && (table || meaning || !consequences.length);
  const rolled = dice.map((die) =>
    h("span.roll", `${capital(die.name)} (${die.dice}) `, h("b.die", String(die.value))),
  );
  if (!decided) return rolled.length > 0 && h("p.dice", rolled);
  const told = consequences.length ? sentences(consequences) : meaning;
  return (
    Boolean(rolled.length || told || result) &&
    h(
      "div.outcome",
      h("p.dice", rolled, isTelling && h("span", "Result ", h("b.result", { title: meaning }, result))),
      h("p", told),
    )
  );
}

/** @param {readonly string[]} story */
function storyList(story) {
  const list = (/** @type {readonly string[]} */ lines) =>
    h(
      "ol",
      lines.map((line) => h("li", coded(line))),
    );
  const earlier = story.length > LATEST + 1 ? story.slice(0, -LATEST) : [];
  return h(
    "div.story",
    earlier.length > 0 && h("details", h("summary", `${earlier.length} earlier events`), list(earlier)),
    list(story.slice(earlier.length)),
  );
}

/** @param {Battle} battle */
function stage({ over, decided, dice, story, odds }) {
  if (over) return "Over";
  if (decided) return "Decided";
  if (odds?.action) return story.length ? "If you choose this" : "Not yet declared";
  return dice.length ? "Under way" : "Before the roll";
}

/** @param {Battle} battle Its odds are given here for when the panel is folded. */
export const battleHeading = (battle) => [
  h("b", battle.title),
  h("span.stage", stage(battle)),
  battle.odds && !battle.decided && h("em.brief", oddsBrief(battle.odds)),
];

/**
 * The battle at whatever stage it has reached, for a column 320 to 400 pixels wide.
 * @param {Battle} battle
 * @param {{ ask: Ask, counter: Counter }} page
 */
export function battlePanel(battle, { ask, counter }) {
  const { table, odds, consequences, decided } = battle;
  const key = table && chartKey(table.chart);
  // Where nothing is rolled, the odds have a sentence that says so and the battle has no figures of its own.
  const remarks = battle.heading.length || consequences.length ? [] : (odds?.heading ?? []);
  const chart = table && chartBox(table.chart, table);
  const modifiers = modifierList(odds?.modifiers.length ? odds.modifiers : battle.modifiers, ask);
  return h(
    "section.battle",
    { "aria-label": battle.title },
    battle.sides.length > 0 &&
      h(
        "div.forces",
        battle.sides.map((force) => forceList(force, counter)),
      ),
    battle.heading.map(({ text, questions }) =>
      h("p.figures", sentences([text]), " ", why(questions.at(-1), text, ask)),
    ),
    remarks.length > 0 && h("p.figures", sentences(remarks)),
    outcome(battle),
    // A tall table would push the modifiers out of sight while they still matter.
    decided ? [chart, storyList(battle.story), modifiers] : [modifiers, chart],
    !decided && consequences.length > 0 && h("p", h("b", "Whatever the dice: "), sentences(consequences)),
    odds && chances(odds),
    key && h("details.note", h("summary", "What the table's results mean"), key),
  );
}
