// What a click on a piece or place means. It is a choice if it can be one, and otherwise it opens a card.
// It brings a refusal only where the player can have meant nothing else.

import * as drafts from "./draft.js";
import { isPiece, isPlace } from "./menu.js";

/** @import { Draft } from "./draft.js" */
/** @import { Menu } from "./menu.js" */

/**
 * @typedef {{ draft: Draft } | { confirm: true } | { refuse: string } | { card: string, action?: string }} Meaning
 * A card with an `action` offers to say why its subject cannot be added to that.
 */

/**
 * @typedef {object} Click
 * @property {string} place
 * @property {string[]} pieces The stack from the top down, or the one counter that was singled out.
 * @property {boolean} isCounter Whether one was singled out, so that its place was not meant.
 * @property {boolean} isOwn Whether the pieces are of the side that is to act.
 * @property {(place: string) => boolean} touches Whether the clicked place lies next to that one.
 */

/**
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {Click} click
 * @returns {Promise<Meaning>}
 */
export async function meaningOf(menu, draft, click) {
  if (isRepeat(draft, click)) return { confirm: true };
  const found = (await carriedOn(menu, draft, click)) ?? (await changed(menu, draft, click));
  if (found) return { draft: found };

  const options = drafts.optionsOf(menu, draft);
  const stem = drafts.standing(draft).at(-1)?.choice.text;
  const isEmptyDestination = !click.pieces.length && options.some(isPlace);
  const isBesideTarget = click.isOwn && options.some(isPiece) && drafts.pickedPlaces(draft).some(click.touches);
  if (stem && isEmptyDestination) return { refuse: click.place };
  if (stem && isBesideTarget) return { refuse: click.pieces[0] };

  const held = await heldWith(menu, draft, click.pieces);
  if (held) return { draft: held };
  const isDestination = !click.isCounter && Boolean(stem) && options.some(isPlace);
  const subject = click.pieces.length && !isDestination ? click.pieces[0] : click.place;
  const isOfThatKind = options.some(subject === click.place ? isPlace : isPiece);
  return { card: subject, action: stem && isOfThatKind ? stem : undefined };
}

/**
 * A second click on the hex that ends an action confirms it, unless dice would follow.
 * @param {Draft} draft
 * @param {Click} click
 */
function isRepeat(draft, click) {
  const last = draft.steps.at(-1);
  if (!last || click.isCounter || !isPlace(last.choice) || last.choice.word !== click.place) return false;
  return last.choice.complete && !last.choice.odds && !last.next.length && draft.route?.via.at(-1) !== click.place;
}

/**
 * The click as the next choice, or as putting picked pieces back.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {Click} click
 */
async function carriedOn(menu, draft, { place, pieces, isCounter }) {
  const steps = drafts.standing(draft);
  const options = drafts.optionsOf(menu, draft);
  const picked = pieces.filter((name) => drafts.pickedPieces(draft).includes(name));
  const places = isCounter ? [] : drafts.forPlace(options, place);
  // The page has picked the only piece that can act, so a click on it can only mean to pick it.
  const isOnlyOne = draft.isObvious && picked.length === 1 && drafts.pickedPieces(draft).length === 1;
  if (isOnlyOne && (!places.length || steps !== draft.steps)) return { ...draft };
  if (picked.length && (!places.length || steps !== draft.steps)) return drafts.without(menu, draft, picked);
  if (draft.held.length) {
    const targets = [...places, ...pieces.flatMap((name) => drafts.forPiece(options, name))];
    return targets.length ? drafts.add(menu, await drafts.take(menu, [], targets), draft.held) : null;
  }
  // With nothing picked yet, a stack means its pieces. Later on it means its hex, if that can be chosen.
  const asPieces = steps.length && places.length ? null : await drafts.takeStack(menu, steps, pieces);
  if (!asPieces) return places.length ? drafts.take(menu, steps, places) : null;
  const [first, ...rest] = asPieces.steps;
  if (steps.length || !places.length) return asPieces;
  return { ...asPieces, steps: [{ ...first, others: [...first.others, ...places] }, ...rest] };
}

/**
 * The click as a change of mind: the same pieces in another action that reaches it, or another earlier choice.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {Click} click
 */
async function changed(menu, draft, { place, pieces, isCounter }) {
  if (!drafts.isBegun(draft)) return null;
  for (const other of isCounter ? [] : (draft.steps[0]?.others ?? []).filter(isPiece)) {
    const steps = (await drafts.readAs(menu, draft, (choice) => choice === other))?.steps ?? [];
    const places = drafts.forPlace(drafts.after(menu, steps), place);
    const isWholeParty = drafts.pickedPieces({ ...draft, steps }).length === drafts.pickedPieces(draft).length;
    if (places.length && isWholeParty) return drafts.take(menu, steps, places);
  }
  // An action that was named by its button is never changed by a click on the map.
  const kept = draft.steps[0]?.choice.kind === "word" ? 1 : 0;
  for (let depth = Math.max(0, draft.steps.length - 1); depth >= kept; depth--) {
    const steps = draft.steps.slice(0, depth);
    // Another piece replaces the whole party, and not just its last member.
    if (steps.length && steps.at(-1)?.choice.parameter === draft.steps[depth].choice.parameter) continue;
    const places = isCounter ? [] : drafts.forPlace(drafts.after(menu, steps), place);
    const found = await drafts.takeStack(menu, steps, pieces);
    if (found || places.length) return found ?? drafts.take(menu, steps, places);
  }
  return null;
}

/**
 * The pieces as attackers that are picked before their target: with those already held, or else afresh.
 * @param {Menu} menu
 * @param {Draft} draft
 * @param {string[]} pieces
 */
async function heldWith(menu, draft, pieces) {
  /** @type {string[]} */
  const able = [];
  for (const name of pieces) if ((await menu.targetsOf([...able, name])).length) able.push(name);
  if (!able.length) return null;
  const aim = draft.steps.find(({ choice }) => menu.targets.includes(choice))?.choice.word;
  return (await drafts.hold(menu, [...draft.held, ...able], aim)) ?? drafts.hold(menu, able, aim);
}
