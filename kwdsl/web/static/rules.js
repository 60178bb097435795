// Looking rules up, and the chips that lead to them.

import { button, fill, h, ruleLabel } from "./dom.js";

const MOST = 40;

export class Rules {
  constructor(table, panel) {
    this.table = table;
    this.query = h("input", {
      type: "search",
      "aria-label": "Rule number or words",
      placeholder: "A rule's number, or words",
    });
    this.found = h("div");
    const onsubmit = (event) => (event.preventDefault(), this.open(this.query.value));
    fill(panel, h("form.row", { onsubmit }, this.query, h("button", "Find")), this.found);
  }

  chip(rule) {
    return button(
      ruleLabel(rule),
      (event) => (event.preventDefault(), this.open(`${rule.number} ${rule.name}`.trim())),
      { class: "chip" },
    );
  }

  open(query) {
    this.table.task(
      async () => {
        this.query.value = query;
        const { entries } = await this.table.ask("rules", { query });
        const exact = entries.filter(({ rule }) => `${rule.number} ${rule.name}`.trim() === query);
        const ordered = [...new Set([...exact, ...entries])];
        fill(
          this.found,
          ordered.slice(0, MOST).map((entry) => this.entry(entry)),
          !entries.length && h("p.note", "No rule matches."),
          entries.length > MOST && h("p.note", `And ${entries.length - MOST} more. Add a word to narrow them.`),
        );
        this.table.select("Rules").scrollIntoView({ block: "start" });
      },
      { always: true },
    )();
  }

  entry({ rule, text, exceptions }) {
    return h(
      "article",
      h("h3", ruleLabel(rule), rule.source !== "printed" && h("i.mark", rule.source)),
      h("p", rule.statement),
      rule.note && h("p.note", rule.note),
      exceptions.length > 0 &&
        h(
          "p",
          "Exceptions: ",
          exceptions.map((other) => this.chip(other)),
        ),
      h("details", h("summary", `${rule.file.split(/[\\/]/).at(-1)}:${rule.line}`), h("pre", text)),
    );
  }
}
