// An explanation beside the map, with what it is about lit on the map.

import { $, button, capital, fill, h, spaced } from "./dom.js";

const VERDICTS = { legal: "✓ Allowed", illegal: "✕ Not allowed", unknown: "? Unknown", value: "Why" };
const MOST_LIT = 24;

const told = (reasons) => reasons.filter((reason) => reason.applied && !reason.minor);
export const walk = (reasons) => told(reasons).flatMap((reason) => [reason, ...walk(reason.reasons)]);
export const coded = (text) => text.split("`").map((part, index) => (index % 2 ? h("b", part) : part));

export class Why {
  constructor(table) {
    this.table = table;
  }

  clear() {
    fill($("why"));
    this.table.board.light((this.lit = undefined));
  }

  problem(error) {
    this.clear();
    this.card("illegal", "✕ Refused", h("pre", error.message));
  }

  card(kind, title, ...body) {
    const close = button("×", () => this.clear(), { "aria-label": "Close the explanation", class: "quiet" });
    fill($("why"), h(`div.verdict.${kind}`, h("h2", title, close), body));
    $("why").parentElement.scrollTop = 0;
  }

  show(explanation, odds) {
    const { verdict, summary } = explanation;
    const reasons = told(explanation.reasons);
    const isRefusal = explanation.legal === false;
    // Before a battle the figures matter most, so they come first and the formalities start folded.
    const ordered = odds ? reasons.toSorted((one, other) => other.figure - one.figure) : reasons;
    this.card(
      isRefusal ? "illegal" : verdict,
      VERDICTS[verdict] ?? VERDICTS.illegal,
      h("p", coded(summary)),
      odds && oddsTable(odds, this.table.rules),
      h(
        "ul.reasons",
        ordered.map((reason) => this.reason(reason, isRefusal || verdict === "value" ? 3 : 1)),
      ),
    );
    const about = this.about(
      isRefusal ? reasons.filter((reason) => reason.role === "forbids") : verdict === "value" ? reasons : [],
    );
    const ways = reasons.filter((reason) => reason.role === "fact" && this.table.board.isChain(reason.hexes));
    if (verdict !== "value") about.paths = ways.slice(0, 1).map((reason) => reason.hexes);
    this.table.board.light((this.lit = { ...about, kind: isRefusal ? "barred" : "fact" }));
  }

  about(reasons) {
    // Beneath a sum lies every hex that was paid for, which would only bury what is in the way.
    const outer = (ones) =>
      told(ones).flatMap((one) => [one, ...outer(one.reasons.filter((inner) => one.figure || !inner.figure))]);
    const all = outer(reasons).filter(
      (reason) => reason.hexes.length <= MOST_LIT || this.table.board.isChain(reason.hexes),
    );
    const isWay = (reason) => reason.hexes.length > 2 && this.table.board.isChain(reason.hexes);
    return {
      hexes: [...new Set(all.filter((reason) => !isWay(reason)).flatMap((reason) => reason.hexes))],
      pieces: all.filter((reason) => reason.pieces.length <= MOST_LIT).flatMap((reason) => reason.pieces),
      paths: all.filter(isWay).map((reason) => reason.hexes),
    };
  }

  /** `open` is how many levels start unfolded. The way to every modifier does too. */
  reason(reason, open) {
    const { rule, role, source, text } = reason;
    const { board, rules } = this.table;
    const light = () => board.light({ ...this.about([reason]), kind: this.lit?.kind });
    const unlight = () => board.light(this.lit);
    const marks = new Set([source, rule?.source].filter((mark) => mark && mark !== "printed"));
    const line = [
      coded(role === "fact" ? text : capital(text)),
      " ",
      rule && rules.chip(rule),
      [...marks].map((mark) => h("i.mark", { title: rule?.note }, mark)),
      rule && role !== "fact" && h("q", rule.statement),
    ];
    const events = { onmouseenter: light, onmouseleave: unlight, onfocusin: light, onfocusout: unlight };
    const inner = told(reason.reasons);
    if (!inner.length) return h(`li.${role}`, h("div.leaf", events, line));
    const holdsModifier = (one) =>
      one.figure && told(one.reasons).some((part) => part.role === "modifies" || holdsModifier(part));
    const isOpen = open > 1 || (role === "fact" && holdsModifier(reason));
    const below = inner.map((one) => this.reason(one, open - 1));
    return h(`li.${role}`, h("details", { open: isOpen }, h("summary", events, line), h("ul", below)));
  }
}

function oddsTable(odds, rules) {
  if (odds.problem) return h("p.note", odds.problem);
  if (odds.hidden_by) {
    return h(
      "p.odds",
      "The odds are unknown: they rest on what is hidden by ",
      rules.chip(odds.hidden_by),
      h("q", odds.hidden_by.statement),
    );
  }
  const rows = odds.outcomes.map(({ text, chance }) => {
    const [over, under = 1] = String(chance).split("/").map(Number);
    const share = over / under;
    return h(
      "tr",
      h("th", text),
      h("td", String(chance)),
      h("td", `${(100 * share).toFixed(0)}%`),
      h("td", h("meter", { value: share })),
    );
  });
  return [
    h("table.odds", h("caption", `Exact odds of the ${spaced(odds.of)}`), rows),
    odds.assumed.length > 0 && h("p.note", coded(`Assuming that ${odds.assumed.join("; that ")}.`)),
  ];
}
