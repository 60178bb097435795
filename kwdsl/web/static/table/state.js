// The shape of the page's state. The store holds one such object, and every part of it is replaced and never changed.

/** @import { Schema } from "../api.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Menu } from "./menu.js" */

/**
 * @typedef {object} Supposition A step taken on the analysis board.
 * @property {string} text
 * @property {boolean} isEdit
 */

/**
 * @typedef {object} Scene The position that is on show.
 * @property {number} at How many actions of the game lead to it.
 * @property {Supposition[] | null} supposed What follows them, or null away from the analysis board.
 * @property {Schema["Snapshot"]} snapshot
 * @property {Schema["View"]} view
 * @property {Schema["Position"]} drawing
 * @property {Map<string, Schema["PieceView"]>} pieces
 * @property {Map<string, string[]>} stacks The pieces in each hex or box, from the top down.
 * @property {boolean} mayAct
 * @property {number} shownAt By `performance.now`.
 */

/**
 * @typedef {object} Answer What the referee has said, in the sheet over the map.
 * @property {string} title
 * @property {Schema["Explanation"][]} [explanations]
 * @property {Schema["Remedies"]} [ways] The reply to "what would it take?".
 * @property {Schema["Odds"]} [odds]
 * @property {string} [problem]
 * @property {string} [remark] What to know before reading it.
 * @property {string} [subject] The piece or place, if this is its card.
 * @property {string} [action] The action that a click on the subject would have added to, if it were allowed.
 * @property {number} [at] The moment that it is about, if that is not the one on show.
 * @property {Answer | null} [previous]
 */

/**
 * @typedef {object} Lights What an explanation is about.
 * @property {string[]} hexes
 * @property {string[]} pieces
 * @property {string[][]} paths
 * @property {boolean} isBarred
 */

/**
 * @typedef {object} State
 * @property {Scene} scene
 * @property {Schema["Status"]} status The latest that the server has pushed.
 * @property {string} trouble Why the server cannot be reached, if it cannot.
 * @property {boolean} isChanging Whether a change of this seat's is on its way, and so will show its own result.
 * @property {boolean} isLookingBack Whether the player chose an earlier position, which then stays on show.
 * @property {boolean} isReplaying
 * @property {boolean} isPaused
 * @property {number} pace Milliseconds for each action of a replay. With 0 there is no replay.
 * @property {Menu | null} menu
 * @property {string[]} joiners Pieces that can be picked before the place that their action names first.
 * @property {Draft} draft
 * @property {Schema["Explanation"] | null} verdict The referee's, on the draft.
 * @property {Map<string, Schema["Battle"]>} forecasts The battle that each answer on offer would bring, by its text.
 * @property {Schema["Battle"] | null} planned The battle that the draft would bring.
 * @property {{ scene: Scene, battle: Schema["Battle"] } | null} fought It stays on show until the next scene's is known.
 * @property {Answer | null} answer
 * @property {Lights | null} pointed What the line under the pointer is about.
 * @property {{ places: string[] } | null} focus Where the player has asked to look.
 * @property {string | null} tray The hex whose stack is spread out.
 * @property {string | null} cursor The hex under the pointer or the keyboard's cursor.
 * @property {boolean} isInspecting Whether a click only opens a card.
 * @property {string | null} carried A piece that the next click puts down, on the analysis board.
 * @property {Schema["Editable"] | null} editable
 * @property {Schema["LogEntry"][]} log
 * @property {Schema["LogEntry"][]} supposedLog
 * @property {string[]} overlays The ids of those that are switched on.
 * @property {string | null} tab
 * @property {string} ruleQuery
 */

/**
 * @param {Schema["Snapshot"]} snapshot
 * @param {number} at
 * @param {Supposition[] | null} supposed
 * @returns {Scene}
 */
export function sceneOf(snapshot, at, supposed) {
  const { view } = snapshot;
  const drawing = /** @type {Schema["Position"]} */ (snapshot.drawing);
  return {
    at,
    supposed,
    snapshot,
    view,
    drawing,
    pieces: new Map(view.pieces.map((piece) => [piece.name, piece])),
    stacks: new Map(Object.entries(drawing.stacks).map(([place, names]) => [place, names.toReversed()])),
    mayAct: supposed ? view.decision !== null : snapshot.may_act,
    shownAt: performance.now(),
  };
}

/**
 * The fields of a request that make it about this position.
 * @param {Pick<Scene, "at" | "supposed">} scene
 */
export function about({ at, supposed }) {
  // An empty supposition changes nothing, but lets the asker choose for any side.
  return supposed ? { at, suppose: ["", ...supposed.map((step) => step.text)], force: true } : { at };
}

/**
 * Where a piece stands. A place is its own place.
 * @param {Scene} scene
 * @param {string} name
 */
export const placeOf = (scene, name) => scene.pieces.get(name)?.place ?? name;

/**
 * How many actions the game has, by the later of the two replies that can say.
 * @param {State} state
 */
export const countOf = ({ scene, status }) => Math.max(scene.at, scene.snapshot.count, status.count);
