// A control for every choice, so that anything which can be clicked on the map can be chosen in the panel too.

import { button, capital, fill, h, spaced, titleOf } from "../../dom.js";
import { oddsBrief } from "../battle/panel.js";
import { mixed } from "../map/board.js";
import { isPiece } from "../menu.js";
import { placeOf } from "../state.js";
import { heading, LARGEST_HAND, pieceButton } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Step } from "../draft.js" */
/** @import { Choice } from "../menu.js" */
/** @import { State } from "../state.js" */
/** @import { Tools } from "./decision.js" */

const FEW_PLACES = 8;
const FEW_PIECES = 6;
/** More cards than this would push the other actions out of sight. */
const FEW_CARDS = 3;
const FEW_WORDS = 16;

/** @param {Choice} choice */
const costOf = ({ cost }) => cost !== null && ` (${mixed(cost)})`;

/** @param {{ text: string }} choice The odds of this answer are written here when they come. */
export const oddsSlot = ({ text }) => h("em.brief", { "data-odds": text });

/**
 * @param {HTMLElement} element
 * @param {Map<string, Schema["Battle"]>} forecasts
 */
export function showOdds(element, forecasts) {
  for (const slot of element.querySelectorAll("[data-odds]")) {
    const odds = forecasts.get(slot.getAttribute("data-odds") ?? "")?.odds;
    fill(slot, odds && oddsBrief(odds));
  }
}

/**
 * @param {State} state
 * @param {Choice[]} choices
 * @param {Step[] | null} steps Those that the choices follow, or null if they are targets for pieces already held.
 * @param {Tools} tools
 * @param {boolean} isBrief Whether other actions are on offer beside this one, so that long lists are left to the map.
 */
export function choiceControls({ scene }, choices, steps, { play, geometry }, isBrief) {
  const { view } = scene;
  const pick =
    (/** @type {Choice[]} */ same, isListed = false) =>
    () =>
      play.gesture(() =>
        steps
          ? play.choose(same, steps, isListed)
          : play.click(placeOf(scene, same[0].word), isPiece(same[0]) ? same[0].word : undefined),
      );
  const last = steps?.at(-1)?.choice;

  /**
   * @param {Choice[]} same
   * @param {string} label
   */
  function plain(same, label) {
    const [choice] = same;
    // A bare number or hex that is a whole answer is given with its verb.
    const isBare = !last && choice.complete && /^\d+$/.test(label);
    const text = [
      h("span", isBare ? capital(spaced(choice.text)) : label, costOf(choice)),
      choice.complete && choice.odds && oddsSlot(choice),
    ];
    return button(text, pick(same), { "data-choice": choice.text });
  }

  /**
   * @param {Choice[][]} groups
   * @param {(choice: Choice) => string} label
   * @param {string} name
   */
  function list(groups, label, name) {
    const options = groups.map(([choice]) => h("option", label(choice), costOf(choice)));
    const select = h("select", { "aria-label": name }, options);
    return [select, button("Choose", () => pick(groups[select.selectedIndex], true)())];
  }

  /** @param {Choice[][]} groups */
  function words(groups) {
    const { parameter } = groups[0][0];
    const label = (/** @type {Choice} */ one) =>
      capital(groups.some((same) => same.length > 1) ? spaced(one.text) : titleOf(view, one.word));
    const singles = groups.flat().map((one) => [one]);
    const hint = h("p.hint", parameter ? `Choose the ${spaced(parameter)}.` : "Choose one.");
    if (singles.length > FEW_WORDS) return h("div.choices", hint, list(singles, label, capital(spaced(parameter))));
    return h(
      "div.choices",
      last && hint,
      singles.map((same) => plain(same, label(same[0]))),
    );
  }

  /** @param {Choice[][]} groups */
  function pieces(groups) {
    const isOnMap = groups.every(([choice]) => geometry.has(placeOf(scene, choice.word)));
    const isAdding = last?.parameter === groups[0][0].parameter;
    const hint = isAdding
      ? last.complete || choices.some((choice) => choice.kind !== "piece")
        ? "You may add more counters."
        : "Add another counter."
      : isOnMap
        ? "Click a framed counter."
        : `Pick the ${spaced(scene.pieces.get(groups[0][0].word)?.type ?? "counter")}.`;
    const hasRoom = groups.length <= (isBrief ? FEW_CARDS : LARGEST_HAND);
    const counters = groups.map((same) => {
      const counter = pieceButton(scene, same[0].word, hasRoom, pick(same), { "data-choice": same[0].text });
      return same[0].complete && same[0].odds && !last ? h("span.forecast", counter, oddsSlot(same[0])) : counter;
    });
    if (counters.length <= FEW_PIECES || (!isOnMap && !isBrief))
      return h("div.choices", !isBrief && h("p.hint", hint), counters);
    return !isBrief && h("details.choices", h("summary.hint", `${hint} (${counters.length})`), counters);
  }

  /** @param {Choice[][]} groups */
  function places(groups) {
    const hexes = groups.filter(([choice]) => geometry.has(choice.word));
    const boxes = groups
      .filter((same) => !hexes.includes(same))
      .map((same) => plain(same, heading(view, same[0].word)));
    const named = (/** @type {Choice} */ { word }) => geometry.label(word);
    if (isBrief && hexes.length > FEW_PLACES) return boxes.length > 0 && h("div.choices", boxes);
    const [{ kind, odds, complete }] = groups[0];
    const hint = !hexes.length
      ? "Choose a box."
      : kind === "path" && new Set(hexes.map(([choice]) => choice.cost)).size > 1
        ? `Click a lit ${geometry.noun}. Its number is the cost.`
        : odds && !complete && !last && steps
          ? "Click a target, or the units that are to attack."
          : `Click a lit ${geometry.noun}.`;
    const chooser =
      hexes.length > FEW_PLACES
        ? list(hexes, named, capital(geometry.noun))
        : hexes.map((same) => plain(same, named(same[0])));
    return h("div.choices", !isBrief && h("p.hint", hint), chooser, boxes);
  }

  const kinds = Map.groupBy(choices, ({ kind, parameter }) => `${kind} ${kind === "word" ? parameter : ""}`);
  return [...kinds.values()].toReversed().map((found) => {
    const groups = [...Map.groupBy(found, (choice) => choice.word).values()];
    return found[0].kind === "word" ? words(groups) : found[0].kind === "piece" ? pieces(groups) : places(groups);
  });
}
