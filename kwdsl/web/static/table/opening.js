// What the table shows first, if its link names a moment, suppositions or a question.

import { Refusal, refusal, site } from "../api.js";
import { isFramed, tellHost } from "../framing.js";
import { SUPERSEDED } from "./store.js";

/** @import { Analysis } from "./analysis.js" */
/** @import { Geometry } from "./map/geometry.js" */
/** @import { Questions } from "./questions.js" */
/** @import { Session } from "./session.js" */
/** @import { Store } from "./store.js" */
/** @typedef {{ store: Store, session: Session, analysis: Analysis, questions: Questions, geometry: Geometry }} Tools */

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
async function follow(fragment, { store, session, analysis, questions, geometry }) {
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
  if (!question) return;
  /** @type {HTMLInputElement} */ (document.querySelector("#asking input")).value = question;
  const isName = store.state.scene.pieces.has(question) || geometry.has(question);
  questions.ask([question], { subject: isName ? question : undefined });
}
