// The sheet over the map, which holds a card, a refusal or a derivation.

import { button, capital, coded, fill, h } from "../../dom.js";
import { changeThis } from "../../workshop/table.js";
import { oddsTable } from "../battle/panel.js";
import { lightsOf, told } from "../map/subjects.js";
import { counterButton, counterPicture, ruleChip } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Analysis } from "../analysis.js" */
/** @import { Child } from "../../dom.js" */
/** @import { Geometry } from "../map/geometry.js" */
/** @import { Play } from "../play.js" */
/** @import { Questions } from "../questions.js" */
/** @import { Answer, State } from "../state.js" */
/** @import { Store } from "../store.js" */

/**
 * @typedef {object} Tools
 * @property {Store} store
 * @property {Play} play
 * @property {Questions} questions
 * @property {Analysis} analysis
 * @property {Geometry} geometry
 * @property {(subject: string) => Child} editor The controls that change a piece or hex on the analysis board.
 * @property {(place: string | null) => boolean} isOnLeft Whether a hex is in the left half of the window.
 */

const CODE_NAME = /^\w+_\w+(\([^()]*\))?$/;
const TITLES = new Map(Object.entries({ legal: "✓ Allowed", unknown: "? Unknown", value: "Why" }));

/**
 * @param {HTMLElement} element
 * @param {Tools} tools
 */
export function showAnswer(element, tools) {
  const { store, questions } = tools;
  store.watch(["answer"], (state) => {
    const { answer, scene } = state;
    const wasHidden = element.hidden;
    element.hidden = !answer;
    if (!answer) return fill(element);
    const [first] = answer.explanations ?? [];
    const isCard = Boolean(answer.subject) && first?.verdict === "value";
    const isRefusal = Boolean(answer.problem) || first?.legal === false;
    const isUnread = first?.verdict === "malformed" || first?.verdict === "ambiguous";
    const title =
      answer.title ||
      (isCard ? first.summary : isUnread ? "Not understood" : (TITLES.get(first?.verdict) ?? "✕ Not allowed"));
    // It keeps clear of the hex that was clicked, and then stays put while it is read.
    const isRight = wasHidden || !answer.previous ? tools.isOnLeft(state.cursor) : element.classList.contains("right");
    element.className = [isRefusal ? "illegal" : first?.verdict, isRight && "right"].filter(Boolean).join(" ");
    fill(
      element,
      h(
        "header",
        answer.previous &&
          button("←", () => questions.show(answer.previous ?? null), { "aria-label": "Back", class: "quiet" }),
        answer.subject && counterPicture(scene, answer.subject),
        h("h2", title),
        button("×", () => questions.show(null), { "aria-label": "Close", class: "quiet" }),
      ),
      h(
        "div.scrolling",
        answer.at !== undefined && answer.at !== scene.at && h("p.note", `As things stood after ${answer.at} actions.`),
        answer.remark && h("p.note", answer.remark),
        answer.problem && h("p.problem", coded(answer.problem)),
        isCard
          ? card(state, answer, first, tools)
          : answer.explanations?.map((one) => explained(state, answer, one, tools)),
        answer.odds && oddsTable(answer.odds, { ask: (question) => questions.further([question]) }),
        answer.ways && ways(state, answer, answer.ways, tools),
      ),
    );
  });
}

/**
 * @param {State} state
 * @param {Answer} answer
 * @param {Schema["Explanation"]} explanation
 * @param {Tools} tools
 */
function card({ scene }, { subject = "", action, at }, explanation, tools) {
  const { play, questions, editor } = tools;
  const place = scene.pieces.get(subject)?.place ?? subject;
  const others = (scene.stacks.get(place) ?? []).filter((name) => name !== subject);
  const open = (/** @type {string} */ name) => () => questions.ask([name], { subject: name, isFurther: true });
  const whyNot = () => play.gesture(() => play.whyNot(subject));
  const mayAsk = scene.mayAct && at === undefined && (action || place === subject);
  return [
    mayAsk && action && h("p.row", button(`Why can't I choose ${subject} for this?`, whyNot)),
    scene.supposed && editor(subject),
    h(
      "ul.reasons.card",
      told(explanation.reasons).map((one) => reason(one, 1, false, tools)),
    ),
    h(
      "p.row.minor",
      place !== subject &&
        button(`Card of ${tools.geometry.has(place) ? tools.geometry.label(place) : "its box"}`, open(place)),
      mayAsk && !action && button("Why can't I choose it?", whyNot),
    ),
    tools.geometry.has(place) &&
      others.length > 0 &&
      h(
        "p.row",
        others.map((name) => counterButton(scene, name, open(name))),
      ),
  ];
}

/**
 * @param {State} state
 * @param {Answer} answer
 * @param {Schema["Explanation"]} explanation
 * @param {Tools} tools
 */
function explained({ scene }, answer, explanation, tools) {
  const { play, questions, analysis } = tools;
  const { summary, reading, story, alternatives, legal, verdict, value, ahead } = explanation;
  const isRefusal = legal === false;
  const question = reading || explanation.question;
  const mayAct = scene.mayAct && answer.at === undefined;
  const adopt = (/** @type {string} */ text) => () => play.gesture(() => play.adopt(text));
  const [lesser, main] = [true, false].map((wanted) =>
    told(explanation.reasons).filter((one) => one.secondary === wanted),
  );
  const depth = (answer.explanations?.length ?? 0) > 1 ? 1 : isRefusal || verdict === "value" ? 2 : 1;
  const list = (/** @type {Schema["Reason"][]} */ reasons) =>
    h(
      "ul.reasons",
      reasons.map((one) => reason(one, depth, isRefusal, tools)),
    );
  // The verdict on a legal attack holds the figures that it would fix.
  const isBattle = (ahead ?? explanation).legal && (ahead ?? explanation).reasons.some((one) => one.figure);
  const isRead = verdict !== "malformed" && verdict !== "ambiguous";
  // A summary such as "attack_factor(C-189) is 6." is code, and the first reason says the same in words.
  const isRestated = typeof value === "number" && CODE_NAME.test(question) && main[0]?.text.endsWith(` is ${value}`);
  const share = (/** @type {"page" | "example"} */ kind) => () => analysis.export(kind, question, answer.at);
  return h(
    "section",
    reading && h("p.note", "Read as ", h("b", reading), "."),
    !isRestated && h("p.summary", coded(summary)),
    story.length > 0 &&
      h(
        "ul.story",
        story.map((line) => h("li", line)),
      ),
    list(main),
    ahead && [h("p.summary", h("b", coded(ahead.summary))), list(told(ahead.reasons).filter((one) => !one.secondary))],
    lesser.length > 0 && h("details.lesser", h("summary", `${lesser.length} more`), list(lesser)),
    alternatives.map((text) =>
      mayAct
        ? button(["Do this instead: ", h("b", text)], adopt(text), { class: "answer" })
        : h("p", "Legal instead: ", h("b", text)),
    ),
    isRead &&
      h(
        "p.row.minor",
        legal && mayAct && tools.store.state.verdict !== explanation && button("Do it…", adopt(question)),
        isBattle && button("Odds", () => questions.odds(question)),
        (verdict === "illegal" || value === false) &&
          button("What would it take?", () => questions.how(question), { class: "how" }),
        button("Save as a page", share("page"), { title: "One HTML file with the map, the answer and its rules" }),
        scene.supposed && button("Save as an example", share("example"), { title: "A test for the rulebook" }),
      ),
  );
}

/**
 * @param {Schema["Reason"]} one
 * @param {number} open How many levels start unfolded. The way to every modifier does too.
 * @param {boolean} isBarred
 * @param {Tools} tools
 * @returns {HTMLElement}
 */
function reason(one, open, isBarred, tools) {
  const { store, questions, geometry } = tools;
  const { rule, role, source, text } = one;
  const light = () => store.set({ pointed: lightsOf(geometry, [one], isBarred) });
  const unlight = () => store.set({ pointed: null });
  const events = { onmouseenter: light, onmouseleave: unlight, onfocusin: light, onfocusout: unlight };
  const marks = new Set([source, rule?.source].filter((mark) => mark && mark !== "printed"));
  const further = (/** @type {Event} */ event) => (event.preventDefault(), questions.further([...one.questions]));
  const line = [
    coded(capital(text)),
    " ",
    rule && ruleChip(rule, (query) => questions.openRule(query)),
    [...marks].map((mark) => h("i.mark", { title: rule?.note }, mark)),
    one.questions.length > 0 && button("why?", further, { class: "further", "aria-label": `Why: ${text}` }),
    rule && role !== "fact" && [changeThis(tools.analysis.link, rule), h("q", rule.statement)],
  ];
  const inner = told(one.reasons);
  if (!inner.length) return h(`li.${role}`, h("div.leaf", events, line));
  const isOpen = open > 1 || (role === "fact" && holdsModifier(one));
  const below = inner.map((part) => reason(part, open - 1, isBarred, tools));
  return h(`li.${role}`, h("details", { open: isOpen }, h("summary", events, line), h("ul", below)));
}

/**
 * @param {Schema["Reason"]} one
 * @returns {boolean}
 */
const holdsModifier = (one) =>
  one.figure && told(one.reasons).some((part) => part.role === "modifies" || holdsModifier(part));

/**
 * @param {State} state
 * @param {Answer} answer
 * @param {Schema["Remedies"]} found
 * @param {Tools} tools
 */
function ways({ scene }, { at }, found, { play, analysis }) {
  const items = found.ways.map(({ text, suppose, action }) => {
    const isNow = !suppose.length && action && scene.mayAct && at === undefined;
    const tryIt =
      suppose.length > 0 &&
      button("Try it", () => analysis.try([...suppose], action, at), { title: "On the analysis board" });
    return h("li", coded(text), " ", tryIt, isNow && button("Do it…", () => play.gesture(() => play.adopt(action))));
  });
  return [
    h("p.summary", coded(found.summary)),
    h("ol.ways.minor", items),
    found.cut_short && h("p.note", "The search was cut short, so there may be other ways."),
  ];
}
