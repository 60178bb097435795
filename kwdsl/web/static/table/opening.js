// What the table shows first, if its link names a moment, suppositions or a question.

import { Refusal, refusal, site } from "../api.js";
import { isFramed, tellHost } from "../framing.js";
import { lightsOfVerdict } from "./map/subjects.js";
import { about, placeOf } from "./state.js";
import { SUPERSEDED } from "./store.js";

/** @import { Analysis } from "./analysis.js" */
/** @import { Link } from "./link.js" */
/** @import { Camera } from "./map/camera.js" */
/** @import { Geometry } from "./map/geometry.js" */
/** @import { Questions } from "./questions.js" */
/** @import { Session } from "./session.js" */
/** @import { Store } from "./store.js" */
/**
 * @typedef {object} Tools
 * @property {Store} store
 * @property {Link} link
 * @property {Session} session
 * @property {Analysis} analysis
 * @property {Questions} questions
 * @property {Geometry} geometry
 * @property {Camera} camera
 */

/** How many pixels of the map's width the answer covers. */
const COVERED = 480;

/**
 * From then on, a page around the table is told of each position.
 * @param {URLSearchParams} fragment
 * @param {Tools} tools
 */
export async function showFirst(fragment, tools) {
  try {
    await follow(fragment, tools);
  } catch (thrown) {
    if (thrown !== SUPERSEDED) tellHost("error", { message: refusal(thrown).message });
    throw thrown;
  } finally {
    tools.store.watch(["scene"], ({ scene }) =>
      tellHost("position", { at: scene.at, actor: scene.view.decision?.actor ?? null }),
    );
  }
}

/**
 * @param {URLSearchParams} fragment
 * @param {Tools} tools
 */
async function follow(fragment, tools) {
  const { store, session, analysis } = tools;
  const [at, supposed, question] = [fragment.get("at"), fragment.getAll("suppose"), fragment.get("question")?.trim()];
  // Frames of one page share their storage, and one must not take up the board of another.
  if (!isFramed && at === null && !supposed.length && !question && (await analysis.resume())) return;
  if (at !== null) {
    const { count } = store.state.scene.snapshot;
    if (!/^\d+$/.test(at) || Number(at) > count)
      throw new Refusal("usage", `There is no position “${at}”: the game has ${count} actions.`);
    await session.lookBack(Number(at));
    // Even the latest position must stay on show while others play on. Nobody else plays on a site.
    if (!site) store.set({ isLookingBack: true });
  }
  if (supposed.length) await analysis.open(supposed);
  else if (fragment.has("analysis")) await analysis.enter();
  if (question) await ask(question, tools);
}

/**
 * The reader has clicked nothing, so the map is moved to have the place in question beside the answer.
 * @param {string} question
 * @param {Tools} tools
 */
async function ask(question, { store, link, questions, geometry, camera }) {
  const { scene } = store.state;
  /** @type {HTMLInputElement} */ (document.querySelector("#asking input")).value = question;
  const subject = scene.pieces.has(question) || geometry.has(question) ? question : undefined;
  const explanation = await store.latest("answer", link.call("why", { ...about(scene), question }));
  const { pieces, paths, hexes } = lightsOfVerdict(geometry, explanation);
  const names = subject ? [subject] : [...pieces, ...paths.flat(), ...hexes];
  const place = names.map((name) => placeOf(scene, name)).findLast((name) => geometry.has(name));
  if (place) {
    const [point] = geometry.points([place]);
    camera.visit([point]);
    if (camera.size[0] > COVERED) camera.visit([[point[0] - COVERED / 2 / camera.scale, point[1]]]);
    store.set({ cursor: place }); // The answer keeps to the other side.
  }
  questions.show({ title: "", explanations: [explanation], subject });
}
