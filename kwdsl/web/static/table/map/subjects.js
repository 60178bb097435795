// Which pieces and places an explanation or a log entry is about.

import { isPlayed } from "../journal.js";

/** @import { Schema } from "../../api.js" */
/** @import { Lights, Scene } from "../state.js" */
/** @import { Geometry } from "./geometry.js" */
/** @typedef {Schema["Reason"]} Reason */

const MOST_LIT = 24;

/** @param {readonly Reason[]} reasons */
export const told = (reasons) => reasons.filter((reason) => reason.applied && !reason.minor);

/**
 * @param {readonly Reason[]} reasons
 * @returns {Reason[]}
 */
export const walk = (reasons) => told(reasons).flatMap((reason) => [reason, ...walk(reason.reasons)]);

/**
 * Beneath a sum lies every hex that was paid for, which would only bury what is in the way.
 * @param {readonly Reason[]} reasons
 * @returns {Reason[]}
 */
const outer = (reasons) =>
  told(reasons).flatMap((one) => [one, ...outer(one.reasons.filter((inner) => one.figure || !inner.figure))]);

/**
 * @param {Geometry} geometry
 * @param {readonly Reason[]} reasons
 * @param {boolean} isBarred
 * @returns {Lights}
 */
export function lightsOf(geometry, reasons, isBarred) {
  const isWay = (/** @type {Reason} */ reason) => reason.hexes.length > 2 && geometry.isChain(reason.hexes);
  const all = outer(reasons);
  return {
    hexes: all.filter((reason) => !isWay(reason) && reason.hexes.length <= MOST_LIT).flatMap((reason) => reason.hexes),
    pieces: all.filter((reason) => reason.pieces.length <= MOST_LIT).flatMap((reason) => reason.pieces),
    paths: all.filter(isWay).map((reason) => reason.hexes),
    isBarred,
  };
}

/**
 * For an action, its path and what forbids it. For a value, all that it rests on.
 * @param {Geometry} geometry
 * @param {Schema["Explanation"]} explanation
 */
export function lightsOfVerdict(geometry, { reasons, legal, verdict }) {
  if (verdict === "value") return lightsOf(geometry, reasons, false);
  const bans = reasons.filter((reason) => reason.role === "forbids" && !reason.secondary);
  const way = told(reasons).find((reason) => reason.role === "fact" && geometry.isChain(reason.hexes));
  return { ...lightsOf(geometry, bans, legal === false), paths: way ? [way.hexes] : [] };
}

/** @param {Schema["LogEntry"]} entry */
export const movesOf = (entry) => entry.events.filter((event) => event.kind === "moved");

/** @param {Schema["LogEntry"]} entry */
const battlesOf = (entry) => entry.events.flatMap((event) => (event.kind === "fought" ? event.places : []));

/**
 * @param {Scene} scene
 * @param {Schema["LogEntry"]} entry
 */
export function placesOf(scene, entry) {
  const changed = entry.events.map((event) => (event.kind === "changed" && event.subject) || "");
  const places = [...battlesOf(entry), ...movesOf(entry).flatMap((move) => move.path)];
  return (places.length ? places : changed.map((name) => scene.pieces.get(name)?.place ?? name)).filter(
    (one) => one !== null,
  );
}

/**
 * What stays marked: each other side's latest turn, and the present phase.
 * @param {Scene} scene
 * @param {Schema["LogEntry"][]} log
 */
export function recent(scene, log) {
  const side = scene.view.side === "referee" ? scene.view.decision?.actor : scene.view.side;
  let isOwn = true;
  const deeds = log
    .filter((entry) => isPlayed(entry) && !entry.edit && (scene.supposed || entry.number <= scene.at))
    .map((entry) => {
      // A die belongs with the action that called for it.
      if (entry.actor !== "chance") isOwn = entry.actor === side;
      return { turn: entry.turn, phase: String(entry.phase), isOwn, moves: movesOf(entry), battles: battlesOf(entry) };
    });
  const start = deeds.findLastIndex(({ phase }) => phase !== String(scene.view.phase)) + 1;
  const last = deeds.findLast((deed) => !deed.isOwn && deed.moves.length + deed.battles.length > 0);
  const kept = deeds.filter((deed, index) => index >= start || (deed.turn === last?.turn && !deed.isOwn));
  const moves = kept.flatMap((deed) =>
    deed.moves.map((move) => ({ path: move.path.filter((place) => place !== null), isOwn: deed.isOwn })),
  );
  // Either side may have had the last word before a battle's dice, so battles stay marked whoever rolled.
  const fought = deeds.filter((deed) => kept.includes(deed) || deed.turn === last?.turn);
  return { moves, battles: fought.flatMap((deed) => deed.battles) };
}
