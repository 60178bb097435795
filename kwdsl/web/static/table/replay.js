// Follows the game as others play it, and replays their actions one by one.

import { isPlayed } from "./journal.js";
import { SUPERSEDED } from "./store.js";

/** @import { Schema } from "../api.js" */
/** @import { Journal } from "./journal.js" */
/** @import { Link } from "./link.js" */
/** @import { Session } from "./session.js" */
/** @import { State } from "./state.js" */
/** @import { Store } from "./store.js" */

export const PACES = { Slow: 2000, Normal: 900, Fast: 300, Instant: 0 };
const PACE_KEY = "kwdsl.pace";
/** A die or a piece of news is left on show this many times longer than a move. */
const LINGER = 2;

export const savedPace = () => Number(localStorage.getItem(PACE_KEY) ?? PACES.Normal);

/** @param {Schema["LogEntry"]} entry */
const isWorthShowing = (entry) => isPlayed(entry) && entry.story.length > 0;

/**
 * The count before the latest run of actions that the viewing side did not take, or null if there is none.
 * Answers that it gave inside another side's phase, such as its losses, do not end the run.
 * @param {State} state
 */
export function startOfOthers({ log, scene }) {
  const played = log.filter((entry) => isPlayed(entry) && entry.number <= scene.at && entry.actor !== "chance");
  const last = played.findLastIndex((entry) => entry.actor !== scene.view.side);
  const isOwnMove = (/** @type {Schema["LogEntry"]} */ entry, /** @type {number} */ index) =>
    entry.actor === scene.view.side && String(entry.phase) !== String(played[index + 1].phase);
  return last < 0 ? null : played[played.slice(0, last).findLastIndex(isOwnMove) + 1].number - 1;
}

export class Replay {
  #wake = () => {};
  /** @type {object | null} */
  #run = null;

  /**
   * @param {Store} store
   * @param {Link} link
   * @param {Session} session
   * @param {Journal} journal
   */
  constructor(store, link, session, journal) {
    this.store = store;
    this.link = link;
    this.session = session;
    this.journal = journal;
    store.watch(["status", "isChanging"], () => this.#follow());
    store.watch(["isPaused", "isReplaying"], () => this.#wake());
  }

  /** @param {number} pace */
  setPace(pace) {
    localStorage.setItem(PACE_KEY, String(pace));
    this.store.set({ pace });
    if (pace === 0 && this.store.state.isReplaying) this.link.run(() => this.skip());
  }

  skip() {
    return this.session.lookBack(null);
  }

  /** @param {number} at Plays the game again from this count to the present. */
  async from(at) {
    await this.journal.earlier(at);
    await this.session.lookBack(at);
    this.store.set({ isLookingBack: false });
    this.#start(true);
  }

  #follow() {
    const { status, scene, isChanging, isLookingBack, isReplaying, isPaused, pace } = this.store.state;
    if (isChanging || status.revision === this.session.replaced || scene.supposed || isReplaying) return;
    if (status.revision === scene.snapshot.revision && (isLookingBack || status.count === scene.at)) return;
    if (isLookingBack) this.link.run(() => this.session.lookBack(scene.at < status.count ? scene.at : null));
    else if (status.count > scene.at && (pace > 0 || isPaused)) this.#start(false);
    else this.link.run(() => this.session.show(null));
  }

  /** @param {boolean} waitsFirst */
  async #start(waitsFirst) {
    const run = (this.#run = {});
    this.store.set({ isReplaying: true });
    const isOn = () => this.#run === run && this.store.state.isReplaying;
    let isFinished = false;
    let isFailed = false;
    let lingers = waitsFirst ? 1 : 0.3;
    while (!isFinished && !isFailed) {
      await this.#wait(lingers, isOn);
      if (!isOn()) return;
      isFailed = true;
      await this.link.run(async () => {
        await this.journal.update();
        if (!isOn()) throw SUPERSEDED;
        const { log, scene } = this.store.state;
        const later = log.filter((entry) => isPlayed(entry) && entry.number > scene.at);
        const next = later.find(isWorthShowing);
        isFinished = !later.some((entry) => isWorthShowing(entry) && entry !== next);
        await this.session.show(isFinished ? (later.at(-1)?.number ?? null) : (next?.number ?? null));
        lingers = next?.actor === "chance" || next?.story.some((sentence) => sentence.news) ? LINGER : 1;
        isFailed = false;
      });
    }
    if (!isOn()) return;
    // The last action stays on show for its time too, unless the player may now act.
    if (!isFailed && !this.store.state.scene.mayAct) await this.#wait(lingers * 0.7, isOn);
    if (!isOn()) return;
    this.store.set({ isReplaying: false });
    if (isFailed) this.link.run(() => this.session.show(null));
    else this.#follow();
  }

  /**
   * @param {number} share Of the pace.
   * @param {() => boolean} isOn
   */
  async #wait(share, isOn) {
    const sleep = (/** @type {number | null} */ time) =>
      new Promise((resolve) => {
        this.#wake = () => resolve(null);
        if (time !== null) setTimeout(resolve, time);
      });
    await sleep(share * (this.store.state.pace || PACES.Fast));
    while (isOn() && this.store.state.isPaused) await sleep(null);
  }
}
