// The log, by turn and phase. A line takes the map to its place and time.

import { button, coded, fill, h, titleOf } from "../../dom.js";
import { placesOf } from "../map/subjects.js";
import { sentencesOf } from "./story.js";

/** @import { Schema } from "../../api.js" */
/** @import { Journal } from "../journal.js" */
/** @import { Link } from "../link.js" */
/** @import { Questions } from "../questions.js" */
/** @import { Session } from "../session.js" */
/** @import { State } from "../state.js" */
/** @import { Store } from "../store.js" */

/**
 * Sentences are in the order of play, and so are the phases, with the latest at the foot.
 * @param {Store} store
 * @param {{ link: Link, session: Session, journal: Journal, questions: Questions }} tools
 * @returns {(state: State) => import("../../dom.js").Child}
 */
export function logPanel(store, { link, session, journal, questions }) {
  /** @param {Schema["LogEntry"]} entry */
  async function visit(entry) {
    await session.lookBack(entry.number);
    store.set({ focus: { places: placesOf(store.state.scene, entry) } });
  }

  /**
   * @param {State} state
   * @param {Schema["LogEntry"]} entry
   * @param {ReturnType<typeof sentencesOf>[number]} sentence
   * @param {boolean} isFirst
   */
  function line({ scene, isLookingBack }, entry, sentence, isFirst) {
    const { number, actor, action } = entry;
    if (entry.undone) return h("li", h("del", coded(sentence.text)), " (taken back)");
    const isMove = isFirst && !["chance", "referee"].includes(actor);
    const why = () => {
      if (isMove && !sentence.news) questions.ask([action], { at: number - 1 });
      else questions.ask([...sentence.questions], { at: number });
    };
    return h(
      "li",
      { class: sentence.news && "news", "aria-current": isLookingBack && number === scene.at && "step" },
      isMove && entry.by_referee && h("i.mark", `Referee, for ${titleOf(scene.view, actor)}: `),
      button(coded(sentence.text), () => link.run(() => visit(entry)), {
        class: "entry",
        disabled: scene.supposed !== null,
      }),
      ((isMove && !sentence.news) || sentence.questions.length > 0) &&
        button("why?", why, { class: "further", "aria-label": `Why: ${sentence.text}` }),
    );
  }

  /** @param {State} state */
  function draw(state) {
    /** @type {HTMLElement[]} */
    const parts = [];
    let [turn, phase, list] = ["", "", h("ol")];
    // A replay must not be given away by the lines that are still to come.
    for (const entry of state.log.filter(({ number }) => !state.isReplaying || number <= state.scene.at)) {
      const plain = { text: entry.action, news: false, questions: [], turn: entry.turn, phase: entry.phase };
      const sentences = sentencesOf(entry);
      for (const sentence of entry.undone && !sentences.length ? [plain] : sentences) {
        const title = sentence.phase.slice(-2).join(" › ");
        if (sentence.turn && sentence.turn !== turn) parts.push(h("h3", sentence.turn));
        if (!parts.includes(list) || sentence.turn !== turn || title !== phase)
          parts.push(h("h4", title), (list = h("ol")));
        [turn, phase] = [sentence.turn, title];
        list.append(line(state, entry, sentence, sentence === sentences[0]));
      }
    }
    const log = h("div.log");
    fill(log, journal.since > 0 && button("Earlier", () => link.run(() => journal.earlier())), parts);
    return parts.length ? log : h("p.note", "Nothing has been played yet.");
  }

  // A new position changes the log only while the player looks back or watches a replay.
  let last = { basis: /** @type {unknown[]} */ ([]), element: h("div") };
  return (state) => {
    const { log, scene, isLookingBack, isReplaying } = state;
    const basis = [log, scene.supposed === null, isLookingBack && scene.at, isReplaying && scene.at];
    if (basis.some((part, index) => part !== last.basis[index])) last = { basis, element: draw(state) };
    return last.element;
  };
}
