// The rule that is being changed, as a form over its text: what it says, and its figures.

/** @import { Stretch } from "./figures.js" */
import { button, fill, h, spaced } from "../../dom.js";
import { reworded, ruleIn, withText } from "./figures.js";

const [NUMBER, CELL] = [/^\d{1,12}(\.\d+)?$/, /^[^|]+$/];

/**
 * @typedef {object} Subject
 * @property {string} label
 * @property {string} statement What the game's own rule says. It is empty for a rule that is the project's own.
 * @property {[string, string][]} sources The label and statement of each rule that gives it figures.
 */
/**
 * @typedef {object} Tools
 * @property {() => string} text
 * @property {(text: string) => void} setText
 * @property {(way: "edit" | "repeal" | "restore") => unknown} change
 * @property {(label: string) => unknown} open
 * @property {() => void} close
 */

/**
 * Null if the text no longer has the rule.
 * @param {Subject} subject
 * @param {Tools} tools
 */
export function ruleCard(subject, tools) {
  const { label, statement } = subject;
  const isRepealed = tools.text().includes(`# Rule ${label} is repealed.`);
  const rule = ruleIn(tools.text(), label);
  if (!rule && !isRepealed) return null;
  const act = (/** @type {"edit" | "repeal" | "restore"} */ way) => () => tools.change(way);
  return h(
    "section.rule",
    { "aria-label": `Rule ${label}` },
    h(
      "div.row",
      h("h2", `Rule ${spaced(label)}`, isRepealed && " is repealed"),
      statement && (isRepealed ? button("Edit it instead", act("edit")) : button("Repeal it", act("repeal"))),
      statement && button("Put back the game's rule", act("restore")),
      button("×", tools.close, { class: "quiet", "aria-label": "Close" }),
    ),
    statement && h("p.note", "In the game: ", h("q", statement)),
    !isRepealed && rule && form(subject, rule, tools),
  );
}

/**
 * @param {Subject} subject
 * @param {NonNullable<ReturnType<typeof ruleIn>>} rule
 * @param {Tools} tools
 */
function form({ label, sources }, rule, { text, setText, open }) {
  /** Each edit moves what follows it, so the rule is found anew. */
  const stretches = () => {
    const now = ruleIn(text(), label);
    return now
      ? [now.statement, ...now.lines.flatMap(({ parts }) => parts).filter((part) => typeof part !== "string")]
      : [];
  };
  const texts = () => stretches().map((stretch) => stretch.text);
  /** The sentence as it was last written by a person, and then the figures that it was written for. */
  let written = texts();
  const says = h("input", { type: "text", value: rule.statement.text });
  const caution = h("div", { role: "status" });
  const follow = () => {
    const { sentence, stale } = reworded(written[0], written.slice(1), texts().slice(1));
    if (sentence !== says.value) setText(withText(text(), stretches()[0], (says.value = sentence)));
    const advice = `The sentence may still speak of ${stale.join(" and ")}. Reword it, since the referee quotes it.`;
    fill(caution, stale.length > 0 && h("p.remark", advice));
  };
  says.oninput = () => {
    setText(withText(text(), stretches()[0], says.value.replace(/["“”]/g, "'")));
    written = texts();
    fill(caution);
  };
  let count = 0;
  /**
   * @param {Stretch} stretch
   * @param {RegExp} shape What may be typed. Anything else would upset the count of the figures.
   */
  const figure = (stretch, shape) => {
    const at = ++count;
    const input = h("input", {
      type: "text",
      size: Math.max(3, stretch.text.length),
      value: stretch.text,
      "aria-label": `Figure ${at}`,
    });
    input.oninput = () => {
      const typed = input.value.trim();
      input.ariaInvalid = String(!shape.test(typed));
      if (input.ariaInvalid === "true") return;
      setText(withText(text(), stretches()[at], typed));
      follow();
    };
    return input;
  };
  const lines = rule.lines.map(({ isRow, parts }) => {
    const shown = parts.map((part) => (typeof part === "string" ? spaced(part) : figure(part, isRow ? CELL : NUMBER)));
    return isRow
      ? h(
          "li.cells",
          shown.map((part) => h("span", part)),
        )
      : h("li", shown);
  });
  const source = (/** @type {[string, string]} */ [other, statement]) =>
    h(
      "li",
      button(`Rule ${spaced(other)}`, () => open(other), { class: "link" }),
      " ",
      statement,
    );
  return [
    lines.length
      ? h("ul.figures", { "aria-label": "Its figures" }, lines)
      : h("p", "This rule has no figures of its own. You can repeal it, or change its text below."),
    sources.length > 0 && h("div.sources", h("p.note", "It uses figures from:"), h("ul", sources.map(source))),
    h("label.says", h("span", "The referee quotes it as"), says),
    caution,
  ];
}
