// An action as it is built from clicks. Each function gives a new draft.

import { isPiece, isPlace } from "./menu.js";

/** @import { Choice, Menu } from "./menu.js" */

/**
 * @typedef {object} Step
 * @property {Choice} choice
 * @property {Choice[]} others What else the same click could have meant.
 * @property {Choice[]} next
 */

/**
 * @typedef {object} Draft
 * @property {Step[]} steps
 * @property {string[]} held Pieces that were picked before their target. There are no steps meanwhile.
 * @property {Choice[]} targets Where they can all be used.
 * @property {{ head: string, via: string[], drops: string[] } | null} route A path that the player is steering.
 * @property {boolean} [isObvious] Whether it is just as the page began it, so that the player has nothing to take back.
 */

/** @type {Draft} */
export const NO_DRAFT = { steps: [], held: [], targets: [], route: null };

/** @param {Draft} draft */
export const lastChoice = (draft) => draft.steps.at(-1)?.choice;

/** @param {Draft} draft */
export const isBegun = (draft) => draft.steps.length > 0 || draft.held.length > 0;

/** @param {Draft} draft */
export const isPlayers = (draft) => isBegun(draft) && !draft.isObvious;

/**
 * The steps that the next click builds on. One that ends the action is replaced by it.
 * @param {Draft} draft
 */
export const standing = ({ steps }) => (steps.at(-1)?.next.length === 0 ? steps.slice(0, -1) : steps);

/**
 * @param {Menu} menu
 * @param {Step[]} steps
 */
export const after = (menu, steps) => steps.at(-1)?.next ?? menu.openers;

/**
 * What the next click may choose.
 * @param {Menu} menu
 * @param {Draft} draft
 */
export const optionsOf = (menu, draft) => (draft.held.length ? draft.targets : after(menu, standing(draft)));

/** @param {Draft} draft */
export const pickedPieces = ({ steps, held }) => [
  ...held,
  ...steps.filter((step) => isPiece(step.choice)).map((step) => step.choice.word),
];

/** @param {Draft} draft */
export const pickedPlaces = ({ steps }) => steps.filter((step) => isPlace(step.choice)).map((step) => step.choice.word);

/**
 * @param {Choice[]} choices
 * @param {string} name
 */
export const forPiece = (choices, name) => choices.filter((choice) => isPiece(choice) && choice.word === name);

/**
 * @param {Choice[]} choices
 * @param {string} name
 */
export const forPlace = (choices, name) => choices.filter((choice) => isPlace(choice) && choice.word === name);

/**
 * Takes the first of these choices after `steps`. If it is a target that only one piece can go with, takes that too.
 * @param {Menu} menu
 * @param {Step[]} steps
 * @param {Choice[]} choices
 * @returns {Promise<Draft>}
 */
export async function take(menu, steps, [choice, ...others]) {
  const next = choice.kind === "path" && choice.complete ? [] : await menu.next(choice.text);
  const taken = [...steps, { choice, others, next }];
  const isForced =
    menu.targets.includes(choice) && next.length === 1 && isPiece(next[0]) && next[0].parameter !== choice.parameter;
  return isForced ? take(menu, taken, next) : { ...NO_DRAFT, steps: taken };
}

/**
 * Adds each of these pieces that can be added. With `parameter`, they must all fill that one.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {string[]} pieces
 * @param {string} [parameter]
 */
export async function add(menu, draft, pieces, parameter) {
  for (const name of pieces) {
    const choices = forPiece(after(menu, draft.steps), name).filter((one) => !parameter || one.parameter === parameter);
    if (choices.length) draft = await take(menu, draft.steps, choices);
  }
  return draft;
}

/**
 * Takes the first of these pieces that may follow `steps`, and any of the rest that can go with it.
 * @param {Menu} menu
 * @param {Step[]} steps
 * @param {string[]} pieces
 */
export async function takeStack(menu, steps, pieces) {
  const first = pieces.find((name) => forPiece(after(menu, steps), name).length > 0);
  if (first === undefined) return null;
  const choices = forPiece(after(menu, steps), first);
  const rest = pieces.filter((name) => name !== first);
  return add(menu, await take(menu, steps, choices), rest, choices[0].parameter);
}

/**
 * Picks pieces whose target is still to be chosen, and chooses it if there is only one.
 * @param {Menu} menu
 * @param {string[]} pieces
 * @param {string} [aim] The target so far. Another is left for the player to click, or he might miss the change.
 * @returns {Promise<Draft | null>}
 */
export async function hold(menu, pieces, aim) {
  const targets = pieces.length ? await menu.targetsOf(pieces) : [];
  if (!targets.length) return null;
  if (targets.some((target) => target.word !== (aim ?? targets[0].word))) return { ...NO_DRAFT, held: pieces, targets };
  return add(menu, await take(menu, [], targets), pieces);
}

/**
 * Leaves these pieces out, and keeps the other pieces and whatever came before them.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {string[]} pieces
 */
export async function without(menu, draft, pieces) {
  const kept = (/** @type {string[]} */ names) => names.filter((name) => !pieces.includes(name));
  if (draft.held.length) return (await hold(menu, kept(draft.held))) ?? NO_DRAFT;
  const index = draft.steps.findIndex(({ choice }) => isPiece(choice) && pieces.includes(choice.word));
  const { parameter, action } = draft.steps[index].choice;
  const later = kept(pickedPieces({ ...draft, steps: draft.steps.slice(index) }));
  const rebuilt = await add(menu, { ...NO_DRAFT, steps: draft.steps.slice(0, index) }, later, parameter);
  return (await readAs(menu, rebuilt, (choice) => choice.action === action)) ?? rebuilt;
}

/**
 * The same clicks as another action, if the first of them had a meaning that passes `isWanted`.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {(choice: Choice) => boolean} isWanted
 */
export async function readAs(menu, draft, isWanted) {
  const [first] = draft.steps;
  const meanings = first ? [first.choice, ...first.others] : [];
  const wanted = meanings.find(isWanted);
  if (!wanted) return null;
  const begun = await take(menu, [], [wanted, ...meanings.filter((choice) => choice !== wanted)]);
  return add(menu, begun, pickedPieces({ ...draft, steps: draft.steps.slice(1) }));
}

/**
 * Makes the present end of the path a waypoint, and may leave a piece there.
 * @param {Draft} draft
 * @param {string} [dropped]
 * @returns {Draft}
 */
export function steered(draft, dropped) {
  const { text, word } = /** @type {Choice} */ (lastChoice(draft));
  const { head, via, drops } = draft.route ?? { head: text.slice(0, text.lastIndexOf(` ${word}`)), via: [], drops: [] };
  const route = {
    head,
    via: via.at(-1) === word ? via : [...via, word],
    drops: dropped ? [...drops, `${dropped} at ${word}`] : drops,
  };
  return { ...draft, route };
}

/**
 * A steered path, carried on to this place. Only the referee can say whether that is legal.
 * @param {Draft} draft
 * @param {string} place
 * @returns {Draft}
 */
export function routedTo(draft, place) {
  const { head, via, drops } = /** @type {NonNullable<Draft["route"]>} */ (draft.route);
  const text = `${head} ${place} via ${via.join(", ")}${drops.length ? ` dropping ${drops.join(", ")}` : ""}`;
  const choice = { .../** @type {Choice} */ (lastChoice(draft)), word: place, text, cost: null };
  return { ...NO_DRAFT, route: draft.route, steps: [...draft.steps.slice(0, -1), { choice, others: [], next: [] }] };
}
