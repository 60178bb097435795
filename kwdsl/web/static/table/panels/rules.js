// Looking rules up.

import { button, fill, h, ruleLabel } from "../../dom.js";
import { changeThis } from "../../workshop/table.js";
import { chartTable } from "../battle/charts.js";
import { ruleChip } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Link } from "../link.js" */
/** @import { Store } from "../store.js" */

const MOST = 40;

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Link} link
 */
export function showRules(element, store, link) {
  const open = (/** @type {string} */ ruleQuery) => store.set({ ruleQuery });
  const input = h("input", {
    type: "search",
    "aria-label": "Rule number or words",
    placeholder: "A rule's number, or words",
  });
  const onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), open(input.value));
  const found = h("div");
  fill(element, h("form.row", { onsubmit }, input, h("button", "Find")), found);

  const chip = (/** @type {string} */ label) => button(label, () => open(label), { class: "chip" });
  /** @param {Schema["Term"]} term */
  const changers = ({ changed_by }) => changed_by.length > 0 && [" is changed by ", changed_by.map(chip)];
  /** @param {Schema["Term"]} term */
  const own = (term) => term.changed_by.length > 0 && h("p", h("code", term.name), changers(term));
  /** @param {Schema["Term"]} term */
  const borrowed = (term) =>
    h(
      "p",
      h("code", term.form),
      `: ${term.about} `,
      chip(term.rule),
      term.changed_by.length > 0 && " It",
      changers(term),
    );

  /** @param {Schema["Entry"]} entry */
  const article = ({ rule, text, exceptions, tables, only, declares, changed_by, uses }) =>
    h(
      "article",
      h("h3", ruleLabel(rule), rule.source !== "printed" && h("i.mark", rule.source)),
      h("p", rule.statement, " ", changeThis(link, rule)),
      rule.note && h("p.note", `Our reading: ${rule.note}`),
      only && h("p.note", `Only ${only}.`),
      exceptions.length > 0 &&
        h(
          "p",
          "Exceptions: ",
          exceptions.map((other) => ruleChip(other, open)),
        ),
      changed_by.length > 0 &&
        h(
          "p",
          "Changed by: ",
          changed_by.map((other) => ruleChip(other, open)),
        ),
      tables.map((chart) => chartTable(chart)),
      h(
        "details",
        h("summary", "As the rulebook writes it"),
        h("small", `${rule.file}:${rule.line}`),
        h("pre", text),
        declares.map(own),
        uses.map(borrowed),
      ),
    );

  store.watch(["ruleQuery"], ({ ruleQuery: query }) => {
    input.value = query;
    if (!query.trim()) return fill(found);
    link.run(async () => {
      const { entries } = await store.latest("rules", link.call("rules", { query }));
      const exact = entries.filter(({ rule }) => `${rule.number} ${rule.name}`.trim() === query);
      fill(
        found,
        [...new Set([...exact, ...entries])].slice(0, MOST).map(article),
        !entries.length && h("p.note", "No rule matches."),
        entries.length > MOST && h("p.note", `And ${entries.length - MOST} more. Add a word to narrow them.`),
      );
      element.scrollTop = 0;
    });
  });
}
