// What will come of it: the battle on the table, the referee's verdict on the draft, and the odds of each answer.

import { lastChoice } from "./draft.js";
import { isPiece } from "./menu.js";
import { about } from "./state.js";

/** @import { Link } from "./link.js" */
/** @import { State } from "./state.js" */
/** @import { Store } from "./store.js" */

const MOST_FORECASTS = 8;

/**
 * @param {Store} store
 * @param {Link} link
 */
export function keepForecasts(store, link) {
  /** @param {State} state The odds are slower to work out than the rest, so they are fetched second. */
  async function battle({ scene }) {
    for (const odds of [false, true]) {
      const reply = await store.latest("fought", link.call("battle", { ...about(scene), odds }));
      store.set({ fought: reply.battle && { scene, battle: reply.battle } });
      if (!reply.battle || reply.battle.decided || store.state.isReplaying) return;
    }
  }

  /** @param {State} state A party that is not yet whole is judged too, to say what it lacks. */
  async function verdict({ scene, draft }) {
    store.cancel("verdict");
    const last = draft.steps.at(-1);
    const needsMore = last?.next.every((one) => isPiece(one) && one.parameter === last.choice.parameter);
    if (!last || !(last.choice.complete || (isPiece(last.choice) && needsMore))) return;
    const request = link.call("why", { ...about(scene), question: last.choice.text });
    store.set({ verdict: await store.latest("verdict", request) });
  }

  /** @param {State} state */
  async function planned({ scene, draft }) {
    store.cancel("planned");
    const choice = lastChoice(draft);
    if (!choice?.complete || !choice.odds) return store.set({ planned: null });
    // The last plan's odds must not stand beside this draft while its own are worked out.
    store.set({
      planned: store.state.planned && { ...store.state.planned, heading: [], modifiers: [], table: null, odds: null },
    });
    for (const odds of [false, true]) {
      const request = link.call("battle", { ...about(scene), action: choice.text, odds });
      store.set({ planned: (await store.latest("planned", request)).battle });
    }
  }

  /** @param {State} state */
  async function answers({ scene, menu, draft }) {
    store.cancel("forecasts");
    const last = draft.steps.at(-1);
    const offered = last
      ? last.next.filter((one) => one.kind === "word")
      : [...(menu?.verbs ?? []), ...(menu?.openers ?? [])];
    const wanted = offered.filter((choice) => choice.complete && choice.odds);
    for (const { text } of wanted.length > MOST_FORECASTS ? wanted.filter((one) => one.kind === "word") : wanted) {
      if (store.state.forecasts.has(text)) continue;
      const reply = await store.latest("forecasts", link.call("battle", { ...about(scene), action: text }));
      if (reply.battle) store.set({ forecasts: new Map(store.state.forecasts).set(text, reply.battle) });
    }
  }

  store.watch(["scene"], (state) => link.background(() => battle(state)));
  store.watch(["draft"], (state) => link.background(() => verdict(state)));
  store.watch(["draft"], (state) => link.background(() => planned(state)));
  store.watch(["menu", "draft"], (state) => link.background(() => answers(state)));
}
