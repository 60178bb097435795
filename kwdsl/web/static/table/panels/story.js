// Under the map: what has just happened, and the controls that move through the game's history.

import { button, coded, fill, h } from "../../dom.js";
import { isPlayed } from "../journal.js";
import { PACES, startOfOthers } from "../replay.js";
import { countOf } from "../state.js";
import { askable } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Link } from "../link.js" */
/** @import { Questions } from "../questions.js" */
/** @import { Replay } from "../replay.js" */
/** @import { Session } from "../session.js" */
/** @import { State } from "../state.js" */
/** @import { Store } from "../store.js" */

const ENTRIES_SHOWN = 12;

/**
 * The latest entries up to the position on show that tell anything.
 * @param {State} state
 */
function latest({ scene, log, supposedLog }) {
  const real = log.filter((entry) => (isPlayed(entry) || entry.actor === "referee") && entry.number <= scene.at);
  return [...real, ...supposedLog].filter((entry) => !entry.undone && sentencesOf(entry).length).slice(-ENTRIES_SHOWN);
}

/**
 * A note of the referee's has no story, but is always told.
 * @param {Schema["LogEntry"]} entry
 * @returns {Pick<Schema["Sentence"], "text" | "news" | "questions" | "turn" | "phase">[]}
 */
export function sentencesOf({ actor, action, story, turn, phase }) {
  return story.length || actor !== "referee"
    ? story
    : [{ text: `Referee: ${action}`, news: true, questions: [], turn, phase }];
}

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {{ link: Link, session: Session, replay: Replay, questions: Questions }} tools
 */
export function showStory(element, store, { link, session, replay, questions }) {
  const lines = h("ol.told", { "aria-label": "What has just happened", tabindex: 0 });
  const spoken = h("p.unseen", { "aria-live": "polite" });
  const go = (/** @type {number} */ at) => link.run(() => session.lookBack(at));
  const slider = h("input", { type: "range", min: 0, "aria-label": "History" });
  slider.oninput = () => go(slider.valueAsNumber);
  const label = h("output");
  const step = (/** @type {number} */ by) => () => {
    slider.valueAsNumber += by;
    go(slider.valueAsNumber);
  };
  const paces = Object.entries(PACES).map(([name, value]) =>
    h("option", { value, selected: value === store.state.pace }, name),
  );
  const pace = h("select", { "aria-label": "Speed of replays", title: "Speed of replays" }, paces);
  pace.onchange = () => replay.setPace(Number(pace.value));
  const player = h("span.row");
  const controls = h(
    "div.row.controls",
    button("◀", step(-1), { "aria-label": "Previous position" }),
    slider,
    button("▶", step(1), { "aria-label": "Next position" }),
    label,
    player,
    pace,
  );
  fill(element, lines, spoken, controls);

  store.watch(["scene", "log", "supposedLog"], (state) => {
    const entries = latest(state);
    const start = entries.findLastIndex((entry) => entry.actor !== "chance");
    const items = entries.flatMap((entry, index) => {
      const at = state.supposedLog.includes(entry) ? undefined : entry.number;
      const ask = (/** @type {string[]} */ texts) => questions.ask(texts, { at });
      const classes = (/** @type {boolean} */ news) =>
        [index >= start && "now", news && "news"].filter(Boolean).join(" ");
      return sentencesOf(entry).map((one) =>
        h("li", { class: classes(one.news) }, askable(coded(one.text), one.questions, ask)),
      );
    });
    fill(lines, items.length ? items : h("li.note", state.scene.at ? "" : "Nothing has been played yet."));
    lines.scrollTop = lines.scrollHeight;
    spoken.textContent = entries
      .slice(start)
      .flatMap((entry) => sentencesOf(entry).map((one) => one.text))
      .join(" ");
  });

  store.watch(["scene", "status"], (state) => {
    const [{ at, supposed }, count] = [state.scene, countOf(state)];
    controls.hidden = supposed !== null;
    slider.max = String(count);
    // While the slider is in the player's hand, a reply to an earlier drag must not pull it back.
    if (!slider.matches(":active")) slider.valueAsNumber = at;
    label.textContent = at === count ? `${count} played` : `After ${at} of ${count}`;
  });

  store.watch(["tab"], ({ tab }) => controls.classList.toggle("wanted", tab === "Log"));
  store.watch(["scene", "log", "isReplaying", "isPaused", "isLookingBack"], (state) => {
    const { scene, isReplaying, isPaused, isLookingBack } = state;
    const isWatching = isReplaying || (!scene.mayAct && !isLookingBack && scene.view.decision !== null);
    controls.classList.toggle("idle", !isWatching && !isLookingBack);
    const from = isLookingBack ? scene.at : startOfOthers(state);
    const labels = isWatching
      ? [isPaused ? "Resume" : "Pause", isReplaying && "Skip"]
      : [from !== null && (isLookingBack ? "Play from here" : "Replay")];
    // A button is not replaced while it may be under the pointer.
    if (player.textContent === labels.filter(Boolean).join("")) return;
    const again = () => {
      const at = store.state.isLookingBack ? store.state.scene.at : startOfOthers(store.state);
      if (at !== null) link.run(() => replay.from(at));
    };
    const [first, second] = labels;
    fill(
      player,
      first && button(first, isWatching ? () => store.set({ isPaused: !store.state.isPaused }) : again),
      second && button(second, () => link.run(() => replay.skip())),
    );
  });
}
