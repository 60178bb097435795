// Keeps the latest pages of the log in the store.

import { about } from "./state.js";

/** @import { Schema } from "../api.js" */
/** @import { Link } from "./link.js" */
/** @import { Store } from "./store.js" */

const PAGE = 80;

/**
 * Whether an entry is one of the game's actions, and not a note or one that was taken back.
 * @param {Schema["LogEntry"]} entry
 */
export const isPlayed = (entry) => !entry.undone && (entry.actor !== "referee" || entry.edit);

export class Journal {
  /** The log in the store begins after this many actions. */
  since = 0;
  #key = "";
  #side = "";
  /** How many actions the game has, by the latest reply that says. */
  #count = 0;
  #queue = Promise.resolve();

  /**
   * @param {Store} store
   * @param {Link} link
   */
  constructor(store, link) {
    this.store = store;
    this.link = link;
    store.watch(["status"], ({ status }) => (this.#count = status.count));
    store.watch(["scene"], ({ scene }) => (this.#count = scene.snapshot.count));
    // The log waits for a change to be shown, since the two calls would slow each other.
    store.watch(
      ["scene", "status", "isChanging"],
      ({ isChanging }) => isChanging || link.background(() => this.update()),
    );
    store.watch(["scene"], () => link.background(() => this.#tellSupposed()));
  }

  /** Resolves when the log is as new as the status and the scene. */
  update() {
    return this.#inTurn(async () => {
      const { status, scene } = this.store.state;
      const key = [status.revision, scene.snapshot.revision, scene.view.side].join();
      if (key === this.#key) return;
      const log = (scene.view.side === this.#side && (await this.#extended())) || (await this.#lastPage());
      [this.#key, this.#side] = [key, scene.view.side];
      this.store.set({ log });
    });
  }

  /** @param {number} [from] The count from which the log is wanted. The default is one more page. */
  earlier(from = this.since - PAGE) {
    return this.#inTurn(async () => {
      const since = Math.max(0, from);
      if (since >= this.since) return;
      const { entries } = await this.link.call("log", { since, limit: this.since - since });
      this.since = since;
      this.store.set({ log: [...entries, ...this.store.state.log] });
    });
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** The log with what is new, or null if its last action no longer stands. */
  async #extended() {
    const { log } = this.store.state;
    const known = log.findLast(isPlayed);
    if (!known || known.number > this.#count) return null;
    const { entries } = await this.link.call("log", { since: known.number - 1 });
    const same = entries.find(isPlayed);
    if (same?.number !== known.number || same.action !== known.action) return null;
    return [
      ...log.filter((entry) => entry.number < known.number),
      ...entries.filter((one) => one.number >= same.number),
    ];
  }

  async #lastPage() {
    const since = Math.max(0, this.#count - PAGE);
    const { entries } = await this.link.call("log", { since });
    this.since = since;
    return entries;
  }

  async #tellSupposed() {
    const { scene, supposedLog } = this.store.state;
    this.store.cancel("supposed log");
    if (!scene.supposed?.length) return supposedLog.length && this.store.set({ supposedLog: [] });
    const request = this.link.call("log", { ...about(scene), since: scene.at });
    this.store.set({ supposedLog: (await this.store.latest("supposed log", request)).entries });
  }
}
