// What is being decided: the rulebook's question, its answers, and the action being built.

import { button, capital, coded, fill, h, spaced } from "../../dom.js";
import { after, forPiece, isBegun, lastChoice, pickedPieces, standing } from "../draft.js";
import { told } from "../map/subjects.js";
import { isPiece } from "../menu.js";
import { ARMING_MS, offerOf } from "../play.js";
import { countOf, placeOf } from "../state.js";
import { choiceControls, oddsSlot, showOdds } from "./choices.js";
import { askable, heading, playedAs, printedText, ruleChip } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Geometry } from "../map/geometry.js" */
/** @import { Choice, Menu } from "../menu.js" */
/** @import { Play } from "../play.js" */
/** @import { Questions } from "../questions.js" */
/** @import { State } from "../state.js" */
/** @import { Store } from "../store.js" */
/** @typedef {{ play: Play, questions: Questions, geometry: Geometry, toPresent: () => void }} Tools */

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {Tools} tools
 */
export function showDecision(element, store, tools) {
  const [question, body, footer] = [h("div.question", { "aria-live": "polite" }), h("div.answers"), h("div.verdicts")];
  const facts = h("div.facts");
  fill(element, h("div.scrolling", question, body), footer);

  store.watch(["scene"], ({ scene }) => {
    element.classList.toggle("acting", scene.mayAct);
    element.classList.add("arming");
    setTimeout(() => store.state.scene === scene && element.classList.remove("arming"), ARMING_MS);
  });
  store.watch(["scene", "isReplaying"], (state) => fill(question, asked(state, tools)));
  store.watch(["scene", "menu", "draft", "isReplaying", "isLookingBack"], (state) => {
    const { scene, menu, draft } = state;
    if (!scene.mayAct) fill(body, waiting(state, tools));
    else fill(body, menu && (isBegun(draft) ? building(state, menu, facts, tools) : starting(state, menu, tools)));
    fill(footer, scene.mayAct ? closing(state, tools) : leaving(state, tools));
    showOdds(element, state.forecasts);
  });
  // A phone gives the map more room while it is there that the choices lie.
  store.watch(["scene", "menu"], ({ scene, menu }) => {
    const isOnMap = menu?.openers.some((choice) => tools.geometry.has(placeOf(scene, choice.word)));
    if (menu || !scene.mayAct) element.classList.toggle("on-map", isOnMap ?? scene.view.decision !== null);
  });
  // These arrive later, and are filled in without replacing a button that may be under the pointer.
  store.watch(["forecasts"], ({ forecasts }) => showOdds(element, forecasts));
  store.watch(["verdict"], ({ verdict }) => fill(facts, verdict && consequences(verdict, tools.questions)));
}

/**
 * @param {State} state
 * @param {Tools} tools
 */
function asked({ scene }, { questions }) {
  const { view } = scene;
  const { decision, outcome } = view;
  const chip = ruleChip(/** @type {Schema["Rule"]} */ ((decision ?? outcome)?.rule), (query) =>
    questions.openRule(query),
  );
  const where = h("p.where", view.phase.slice(-2).join(" › "));
  if (decision) return [where, h(scene.mayAct ? "h2" : "h2.others", emphasised(capital(decision.prompt)), " ", chip)];
  const winners = outcome?.winners.map((side) => playedAs(view, side)).join(" and ");
  const result = winners ? `Victory for ${winners}` : "The game is drawn";
  return [h("p.where", "The game is over"), h("h2", h("b", result)), h("p", outcome?.rule.statement, " ", chip)];
}

/** @param {string} prompt Its questions are put in bold; or, if it has none, its first sentence. */
function emphasised(prompt) {
  const sentences = prompt.split(/(?<=[.?] )/);
  const isAsked = (/** @type {string} */ sentence) => sentence.trim().endsWith("?");
  return sentences.map((one, index) => ((sentences.some(isAsked) ? isAsked(one) : index === 0) ? h("b", one) : one));
}

/**
 * @param {State} state
 * @param {Tools} tools
 */
function waiting(state, { questions }) {
  const { view, snapshot } = state.scene;
  const ask = (/** @type {string[]} */ texts) => questions.ask(texts);
  if (!view.decision) {
    const lines = [...view.status, ...view.standing].map((line) => h("li", askable(line.text, line.questions, ask)));
    return [
      h(
        "p.row",
        button("Why?", () => ask(["outcome"])),
      ),
      h("h3", "Final figures"),
      h("ul.lines", lines),
    ];
  }
  if (state.isLookingBack)
    return h("p.notice", `You are looking back, after ${state.scene.at} of ${countOf(state)} actions.`);
  if (state.isReplaying) return h("p.notice", "Replaying on the map what has been played…");
  const { actor } = view.decision;
  if (actor === "chance") return h("p.notice", "Waiting for the dice…");
  return h(
    "p.notice",
    `Waiting for ${heading(view, actor)}${snapshot.players[actor] === "bot" ? ", whom the bot plays" : ""}…`,
  );
}

/**
 * @param {State} state
 * @param {Tools} tools
 */
function leaving({ isLookingBack, isReplaying }, { toPresent }) {
  const label = isReplaying ? "Skip to the present" : "Return to the present";
  return (isLookingBack || isReplaying) && button(label, toPresent, { class: "primary" });
}

/**
 * Actions that share a verb and differ in the words after it are told apart, since each has its own help.
 * @param {Choice} verb
 * @param {Choice[]} next
 */
function actionsOf(verb, next) {
  if (!next.length || next.some((choice) => choice.kind !== "word")) return [{ verb, next }];
  return [...Map.groupBy(next, (choice) => choice.action)].map(([action, own]) => ({
    verb: { ...verb, action },
    next: own,
  }));
}

/**
 * Each action on offer, with its help and its first choices. Those that cost nothing come last, and smaller.
 * @param {State} state
 * @param {Menu} menu
 * @param {Tools} tools
 */
function starting(state, menu, tools) {
  const { play } = tools;
  const { scene } = state;
  const decision = /** @type {Schema["Decision"]} */ (scene.view.decision);
  const take = (/** @type {Choice} */ verb) => () => play.gesture(() => play.choose([verb], []));
  const titleFor = (/** @type {Choice} */ verb) => offerOf(decision, verb)?.title ?? capital(spaced(verb.text));
  const verbs = menu.verbs.filter((verb) => verb.text !== "done" && !verb.free);

  const isGrave = (/** @type {Choice} */ verb) => Boolean(offerOf(decision, verb)?.grave);
  // An action that is one word, such as ending a sequence, comes after those that use pieces. Grave ones come last.
  const rank = (/** @type {Choice} */ verb) => (isGrave(verb) ? 2 : Number(verb.complete));
  const main = verbs
    .toSorted((one, other) => rank(one) - rank(other))
    .flatMap((verb) => actionsOf(verb, menu.following.get(verb.text) ?? []))
    .map(({ verb, next }, _, all) => {
      const help = offerOf(decision, verb)?.help;
      const text = [
        h("b", isGrave(verb) && "⚠ ", titleFor(verb), !verb.complete && "…"),
        verb.complete && oddsSlot(verb),
        help && h("small", help),
      ];
      const controls = verb.complete ? [] : choiceControls(state, next, [], tools, verbs.length > 1);
      // Where the choices were too many to list beside the other actions, a button leads to them.
      if (verb.complete || controls.includes(false))
        return h("div.offer", button(text, take(verb), { class: "answer", "data-choice": verb.text }), controls);
      const isTitled = decision.actor !== "chance" && (all.length > 1 || !help?.startsWith(titleFor(verb)));
      return h("div.offer", h("p.help", isTitled && h("b", `${titleFor(verb)}. `), help), controls);
    });

  const free = menu.verbs
    .filter((verb) => verb.free)
    .map((verb) => {
      const attributes = { "data-choice": verb.text, title: offerOf(decision, verb)?.help };
      return button(titleFor(verb) + (verb.complete ? "" : "…"), take(verb), attributes);
    });
  const unlisted = decision.offers
    .filter((offer) => !offer.listed && offer.form === offer.verb)
    .map((offer) =>
      button(offer.title, () => play.gesture(() => play.commit(offer.verb, offer.name)), { title: offer.help }),
    );
  const luck = decision.actor === "chance" && !scene.supposed && decision.forms[0].split(" ")[0];
  const kinds = new Set(menu.openers.filter((one) => tools.geometry.has(placeOf(scene, one.word))).map(isPiece));
  const things = [kinds.has(true) && "a framed counter", kinds.has(false) && `a lit ${tools.geometry.noun}`].filter(
    Boolean,
  );
  return [
    (verbs.length > 1 || menu.openers.some((one) => one.kind === "word")) &&
      things.length > 0 &&
      h("p.hint", `Click ${things.join(" or ")}, or choose here.`),
    main,
    luck &&
      h(
        "p.row",
        button(`Let the referee ${luck}`, () => play.gesture(() => play.commit(luck, ""))),
      ),
    free.length + unlisted.length > 0 && h("p.row.minor", h("small", "Also:"), free, unlisted),
  ];
}

/**
 * @param {State} state
 * @param {Menu} menu
 * @param {HTMLElement} facts
 * @param {Tools} tools
 */
function building(state, menu, facts, tools) {
  const { play, questions } = tools;
  const { scene, draft } = state;
  const cards = pickedPieces(draft).map((name) =>
    button(name, () => questions.card(name), { class: "chip", title: `Open the card of ${name}` }),
  );
  const about = cards.length > 0 && h("p.row.minor", h("small", cards.length > 1 ? "Cards:" : "Card:"), cards);
  const last = draft.steps.at(-1);
  if (!last)
    return [
      h("p.draft", `${draft.held.join(", ")} …`),
      choiceControls(state, draft.targets, null, tools, false),
      about,
    ];

  const { choice, others, next } = last;
  const offer = offerOf(scene.view.decision, choice);
  const earlier = draft.steps.slice(0, -1);
  const instead = (/** @type {Choice} */ other, /** @type {() => unknown} */ work) =>
    button(
      offerOf(scene.view.decision, other)?.title === offer?.title
        ? capital(spaced(other.text))
        : (offerOf(scene.view.decision, other)?.title ?? other.text),
      () => play.gesture(work),
      { "data-choice": other.text, title: other.text },
    );
  const ways =
    choice.complete || !earlier.length
      ? others.map((other) =>
          instead(other, () => play.choose([other, choice, ...others.filter((one) => one !== other)], earlier)),
        )
      : draft.steps[0].others.map((other) => instead(other, () => play.readAs(other)));
  const steer = (/** @type {string | undefined} */ name) => () => play.gesture(() => play.steer(name));
  const party = pickedPieces(draft);
  const isSteered = draft.route?.via.at(-1) === choice.word;
  const steering = choice.kind === "path" &&
    !isSteered && [
      button("Go on from here", steer(undefined), { title: "Choose the path yourself" }),
      party.length > 1 && party.map((name) => button(`Leave ${name} in ${choice.word}`, steer(name))),
    ];
  // A click on another of the player's units is read as a move to its hex, but he may have meant to pick it.
  const there = choice.kind === "path" ? (scene.stacks.get(choice.word) ?? []) : [];
  const movers = there.filter((name) => !party.includes(name) && forPiece(menu.openers, name).length > 0);
  const pickInstead = () => play.gesture(() => play.pickInstead(movers));
  const isVerb = !choice.complete && menu.verbs.some((verb) => verb.text === choice.text);
  return [
    h("p.draft", (isVerb && offer?.title) || capital(spaced(choice.text)), !choice.complete && " …"),
    party.length === 1 && h("p.printed", printedText(scene, party[0])),
    offer?.grave ? h("p.warning", "⚠ ", offer.grave) : !choice.complete && offer?.help && h("p.help", offer.help),
    movers.length > 0 && h("p.row.minor", button(`Pick ${movers.join(", ")} instead`, pickInstead)),
    facts,
    ways.length > 0 && h("p.row.minor", h("small", "Or:"), ways),
    steering && h("p.row.minor", steering),
    isSteered && h("p.hint", `Click where it goes after ${choice.word}.`),
    next.length > 0 && choiceControls(state, after(menu, standing(draft)), draft.steps, tools, false),
    about,
  ];
}

/**
 * What the draft would cost; or, if it is not yet legal, the rule that wants more.
 * @param {Schema["Explanation"]} verdict
 * @param {Questions} questions
 */
function consequences(verdict, questions) {
  const more = (/** @type {string} */ label) =>
    button(label, () => questions.show({ title: "", explanations: [verdict] }), { class: "chip" });
  const reasons = told(verdict.reasons);
  if (verdict.legal === false) {
    const ban = reasons.find((reason) => reason.role === "forbids")?.rule;
    return ban && h("p.warning", `Not enough by itself. ${ban.statement} `, more("Why?"));
  }
  // A price cites no rule, and a path has its cost beneath it. The figures of a battle are in its own panel.
  const facts = reasons.filter((reason) => reason.role === "fact" && !reason.figure);
  const lines = facts.flatMap((fact) =>
    fact.hexes.length > 1 ? told(fact.reasons).slice(0, 1) : fact.rule ? [] : [fact],
  );
  const sentences = lines.map((reason) => coded(`${capital(reason.text).replace(/\.$/, "")}. `));
  return h("p.help", sentences, more("Why is it allowed?"));
}

/**
 * The buttons that end things. They stay in sight however long the answers are.
 * @param {State} state
 * @param {Tools} tools
 */
function closing({ scene, draft }, { play }) {
  const decline = scene.view.decision?.decline;
  const press = (/** @type {() => unknown} */ work) => () => play.gesture(work);
  const done = decline && [h("span", decline), oddsSlot({ text: "done" })];
  return [
    lastChoice(draft)?.complete &&
      button(
        "Confirm",
        press(() => play.confirm()),
        { class: "primary" },
      ),
    draft.steps.length > 1 &&
      button(
        "Back",
        press(() => play.back()),
      ),
    isBegun(draft) &&
      button(
        "Cancel",
        press(() => play.cancel()),
      ),
    done &&
      button(
        done,
        press(() => play.decline()),
        { class: "done", "data-choice": "done" },
      ),
  ];
}
