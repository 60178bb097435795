// Keeps the map and the camera in step with the store.

import { optionsOf, pickedPieces, pickedPlaces } from "../draft.js";
import { isPlayed } from "../journal.js";
import { isPiece, isPlace } from "../menu.js";
import { placeOf } from "../state.js";
import { distance } from "./geometry.js";
import { RECENT } from "./overlays.js";
import { lightsOfVerdict, movesOf, placesOf, recent } from "./subjects.js";

/** @import { Scene, State } from "../state.js" */
/** @import { Store } from "../store.js" */
/** @import { Board } from "./board.js" */
/** @import { Camera } from "./camera.js" */

const SLIDE_MS = 250;

/** @param {unknown} cost A number, or a fraction such as "3/2". */
function amount(cost) {
  const [over, under = 1] = String(cost).split("/").map(Number);
  return over / under;
}

/**
 * The places where the next click can choose something.
 * @param {State} state
 */
export function wantedPlaces({ scene, menu, draft }) {
  const options = menu ? optionsOf(menu, draft) : [];
  return options.filter((choice) => choice.kind !== "word").map((choice) => placeOf(scene, choice.word));
}

/**
 * @param {Store} store
 * @param {Board} board
 * @param {Camera} camera
 */
export function showMap(store, board, camera) {
  const { geometry } = board;
  const reveal = (/** @type {(string | null)[]} */ places) => camera.reveal(geometry.points(places));
  const feature = (/** @type {(string | null)[]} */ places) => camera.reveal(geometry.points(places), 0.8);
  let shown = store.state.scene;
  let hasFront = false;

  store.watch(["scene"], ({ scene, log, isReplaying, pace }) => {
    const entries = log.filter((entry) => isPlayed(entry) && entry.number > shown.at && entry.number <= scene.at);
    const paths = movements(shown, scene);
    for (const { pieces, path } of isReplaying ? entries.flatMap(movesOf) : []) {
      for (const name of pieces.filter((one) => placeOf(scene, one) === path.at(-1))) paths.set(name, path);
    }
    // The whole map is shown until there are armies on it.
    if (!hasFront && (scene === shown || !scene.supposed)) {
      const points = front(scene, board);
      if (points.length || scene === shown) camera.visit(points);
      hasFront = points.length > 0;
    }
    if (isReplaying) feature(entries.flatMap((entry) => placesOf(scene, entry)));
    const isStill = matchMedia("(prefers-reduced-motion)").matches;
    board.show(scene, paths, isStill ? 0 : isReplaying ? Math.max(SLIDE_MS, pace * 0.6) : SLIDE_MS);
    shown = scene;
  });

  store.watch(["scene", "menu", "draft", "joiners"], ({ scene, menu, draft, joiners }) => {
    const options = menu ? optionsOf(menu, draft) : [];
    const offered = [...options.filter(isPiece).map((choice) => choice.word), ...(draft.steps.length ? [] : joiners)];
    const places = (/** @type {string[]} */ names) => new Set(names.map((name) => placeOf(scene, name)));
    board.frame(places(offered), places(pickedPieces(draft)));
    board.lift(scene, pickedPieces(draft));
    // Where a hex has several meanings, the first is the one that a click takes.
    const costs = new Map(
      options
        .filter(isPlace)
        .toReversed()
        .map((choice) => [choice.word, choice.cost]),
    );
    board.offer(costs, pickedPlaces(draft), (place) => scene.stacks.has(place));
  });

  store.watch(["menu", "draft"], (state) => {
    const last = state.draft.steps.at(-1);
    if (last && isPiece(last.choice)) reveal([placeOf(state.scene, last.choice.word)]);
    // The camera stays on a battle that has just ended, so that its result can be seen.
    const isHeld = !last && (state.scene.supposed || state.fought);
    if (!last?.choice.complete && !isHeld) reveal(wantedPlaces(state));
    // A decision that begins with a path is about one unit, which stands beside the cheapest hex.
    const paths = last || isHeld ? [] : (state.menu?.openers.filter((choice) => choice.kind === "path") ?? []);
    feature(
      paths
        .toSorted((one, other) => amount(one.cost) - amount(other.cost))
        .slice(0, 1)
        .map((choice) => choice.word),
    );
  });

  store.watch(["planned", "fought"], ({ scene, planned, fought }) => {
    const battle = planned ?? fought?.battle;
    const attackers = battle?.sides.filter((force) => force.attacks).flatMap((force) => force.pieces) ?? [];
    const from = attackers.map((name) => placeOf(scene, name));
    board.fight(battle?.places ?? [], battle?.over ? [] : from);
    // The map must not move under a player who is still picking attackers.
    if (battle && !battle.over) (planned ? reveal : feature)(battle.places);
  });

  store.watch(["scene", "log", "supposedLog", "overlays"], ({ scene, log, supposedLog, overlays }) => {
    const { moves, battles } = recent(scene, overlays.includes(RECENT) ? (scene.supposed ? supposedLog : log) : []);
    board.mark(moves, battles);
  });

  store.watch(["scene", "answer", "verdict", "pointed"], ({ scene, answer, verdict, pointed }) => {
    const explanation = answer ? answer.explanations?.[0] : verdict?.legal && verdict;
    const own = answer?.subject && { hexes: [], pieces: [answer.subject], paths: [], isBarred: false };
    const lights = pointed || own || (explanation ? lightsOfVerdict(geometry, explanation) : null);
    board.light(lights && { ...lights, pieces: lights.pieces.map((name) => placeOf(scene, name)) });
  });

  store.watch(["focus"], ({ focus }) => focus && reveal(focus.places));
  store.watch(["cursor"], ({ cursor }) => board.point(cursor));
}

/**
 * @param {Scene} before
 * @param {Scene} scene
 * @returns {Map<string, (string | null)[]>}
 */
function movements(before, scene) {
  const moved = scene.view.pieces.filter(({ name, place }) => placeOf(before, name) !== place);
  return new Map(moved.map(({ name, place }) => [name, [placeOf(before, name), place]]));
}

/**
 * The stacks that lie nearest to another side's; or all of them, if only one side is on the map.
 * @param {Scene} scene
 * @param {Board} board
 */
function front({ view }, { geometry }) {
  const posts = view.pieces.flatMap(({ place, attributes }) =>
    geometry.points(attributes.side ? [place] : []).map((point) => ({ point, side: attributes.side })),
  );
  // Another side's piece in the same hex is a marker, which may lie far behind the front.
  const gaps = posts.map(({ point, side }) =>
    Math.min(...posts.filter((other) => other.side !== side).map((other) => distance(point, other.point) || Infinity)),
  );
  const reach = 2 * Math.min(...gaps);
  return posts.filter((_, index) => gaps[index] <= reach).map((post) => post.point);
}
