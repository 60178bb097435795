// Beside the rules: finding one to change, what the variant changes, and the examples' results.

/** @import { Schema } from "../api.js" */
/** @import { Bench } from "../bench.js" */
/** @import { Child } from "../../dom.js" */
import { Refusal, refusal } from "../../api.js";
import { button, coded, fill, h, ruleLabel, spaced } from "../../dom.js";
import { listed } from "../../start/parts.js";
import { counted } from "../status.js";

const MOST_CELLS = 12;

/**
 * @param {Bench} bench
 * @param {(label: string) => unknown} open
 */
export function finder(bench, open) {
  const query = h("input", { type: "search", "aria-label": "Find a rule", placeholder: "Its number, or words" });
  const found = h("ul.found");
  /** @param {Schema["Rule"]} rule */
  const item = (rule) => {
    const change = () => (fill(found), open(`${rule.number} ${rule.name}`.trim()));
    return h("li", h("b", ruleLabel(rule)), " ", rule.statement, " ", button("Change this", change, { class: "link" }));
  };
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    fill(found, h("li.note", "Looking…"));
    const reply = await bench.ask("find_rules", { query: query.value }).catch(refusal);
    if (reply instanceof Refusal) return fill(found, h("li.note", reply.message));
    fill(found, reply.rules.length ? reply.rules.map(item) : h("li.note", "No rule matches."));
  };
  return h("section", h("h3", "Find a rule to change"), h("form.row", { onsubmit }, query, h("button", "Find")), found);
}

/**
 * @param {Schema["Changes"]} changes
 * @param {(label: string) => unknown} open
 * @returns {Child}
 */
export function changesList({ rules, additions, cells, wording }, open) {
  const added = new Set(rules.filter((one) => one.change === "added").map((one) => one.rule));
  const repealed = new Set(rules.filter((one) => one.change === "repealed").map((one) => one.rule));
  const items = rules
    .filter(({ rule, change }) => rule !== "Own" && (change === "added" || !added.has(rule)))
    .map(({ rule, change, statement, bears_on: bearsOn }) => {
      const fate = change === "repealed" ? "repealed" : repealed.has(rule) ? "changed" : "new";
      const name =
        fate === "repealed" ? h("b", spaced(rule)) : button(spaced(rule), () => open(rule), { class: "link" });
      const effects = fate === "new" ? bearsOn.map(([what, whom]) => `${what} (${whom})`) : [];
      return h(
        "li",
        name,
        ` is ${fate}. `,
        h("q", statement),
        effects.length > 0 && h("small", spaced(`It ${listed(effects)}.`)),
      );
    });
  const cell = (/** @type {Schema["CellChange"]} */ one) =>
    h("li", spaced(`${one.sheet} ${one.row}, ${one.column}: `), `${one.old || "–"} → `, h("b", one.new || "–"));
  const all = [
    ...items,
    ...additions.map((text) => h("li", text)),
    ...cells.slice(0, MOST_CELLS).map(cell),
    cells.length > MOST_CELLS && h("li.note", `And ${counted(cells.length - MOST_CELLS, "more value")}.`),
    wording.length > 0 && h("li.note", `${counted(wording.length, "line")} of wording.`),
  ].filter(Boolean);
  return all.length ? h("ul", all) : h("p.note", "Nothing yet.");
}

/**
 * @param {Bench} bench
 * @param {Schema["Outcome"][]} outcomes
 * @returns {Child}
 */
export function outcomesList({ store }, outcomes) {
  const count = (/** @type {string} */ verdict) => outcomes.filter((one) => one.verdict === verdict).length;
  const tally = [
    `${count("passed").toLocaleString("en")} passed`,
    count("failed") > 0 && `${count("failed")} failed`,
    count("changed") > 0 && `${count("changed")} of the game's came out differently under your changes`,
  ];
  const items = outcomes
    .filter(({ verdict, own_file: file }) => verdict !== "passed" || (file && outcomes.length <= 20))
    .map(({ title, verdict, message, expected, own_file: file, line }) =>
      h(
        "li",
        { "data-verdict": verdict },
        file ? button(title, () => store.set({ spot: { file, line } }), { class: "link" }) : h("b", title),
        message && h("small", h("code", expected), " ", coded(message)),
      ),
    );
  return [h("p", `${listed(tally.filter((one) => one !== false))}.`), h("ul", items)];
}
