// Which position is on show, and the calls that change the game.

import { refusal } from "../api.js";
import { coded, confirmed, h } from "../dom.js";
import { isFramed } from "../framing.js";
import { NO_DRAFT } from "./draft.js";
import { about, countOf, sceneOf } from "./state.js";

/** @import { Link } from "./link.js" */
/** @import { Schema } from "../api.js" */
/** @import { Scene, Supposition } from "./state.js" */
/** @import { Store } from "./store.js" */

const DIFFERENCES_SHOWN = 12;
const ABOUT_A_SCENE = ["menu", "draft", "verdict", "forecasts", "planned", "fought", "answer"];

/**
 * @param {Scene} one
 * @param {Scene} other
 */
const isSame = (one, other) =>
  one.at === other.at &&
  one.supposed === other.supposed &&
  one.mayAct === other.mayAct &&
  one.snapshot.revision === other.snapshot.revision;

export class Session {
  /** The revision that this seat last changed. A status that still has it is out of date. */
  replaced = "";

  /**
   * @param {Store} store
   * @param {Link} link
   */
  constructor(store, link) {
    this.store = store;
    this.link = link;
  }

  /**
   * Shows a position. If several are asked for, only the last is shown.
   * @param {number | null} at Null is the present.
   * @param {Supposition[] | null} [supposed]
   */
  async show(at, supposed = null) {
    const where = at === null ? {} : about({ at, supposed });
    const request = this.link.call("view", { ...where, hexes: false, drawing: true });
    const snapshot = await this.store.latest("scene", request);
    const { scene: before, answer } = this.store.state;
    if (snapshot.rules_digest !== before.snapshot.rules_digest) return this.#restart();
    const scene = sceneOf(snapshot, at ?? snapshot.count, supposed);
    if (isSame(before, scene)) return this.store.set({ trouble: "" });
    this.store.cancel(...ABOUT_A_SCENE);
    // A player who is only watching may read on while the other side plays.
    const isWatching = !before.mayAct && !scene.mayAct && scene.at > before.at && !this.store.state.isLookingBack;
    // In another page, a position keeps its answer while the game goes on.
    const isPinned = isFramed && this.store.state.isLookingBack && scene.at === before.at && !supposed;
    this.store.set({
      scene,
      trouble: "",
      menu: null,
      joiners: [],
      draft: NO_DRAFT,
      verdict: null,
      forecasts: new Map(),
      planned: null,
      answer: isWatching || isPinned ? answer : null,
      pointed: null,
      tray: null,
      carried: null,
    });
  }

  /**
   * Shows an earlier position until the player leaves it. Null, or the last count, returns to the present.
   * @param {number | null} at
   */
  lookBack(at) {
    const isPast = at !== null && at < countOf(this.store.state);
    this.store.set({ isLookingBack: isPast, isReplaying: false, isPaused: false });
    return this.show(isPast ? Math.max(0, at) : null);
  }

  /** @param {string} action */
  act(action) {
    return this.change((revision) => this.link.call("act", { revision, action }));
  }

  async undo() {
    try {
      await this.change((revision) => this.link.call("undo", { revision }));
    } catch (thrown) {
      const { failure, message } = refusal(thrown);
      if (!failure.forcible) throw thrown;
      const body = h("p", `${message} The log will say that the undo was forced.`);
      if (await confirmed("Force the undo?", body, "Force it")) {
        await this.change((revision) => this.link.call("undo", { revision, force: true }));
      }
    }
  }

  /** Asks first, if the game would come out differently. */
  async takeNewRules() {
    await this.lookBack(null);
    try {
      await this.change((revision) => this.link.call("reload", { revision }));
    } catch (thrown) {
      const { code, failure } = refusal(thrown);
      if (code !== "differs") throw thrown;
      const differences = failure.differences ?? [];
      const lines = differences.slice(0, DIFFERENCES_SHOWN).map((line) => h("li", coded(line)));
      const more = differences.length - lines.length;
      const body = [
        h("ul.differences", lines, more > 0 && h("li", `… and ${more} more.`)),
        h("p.note", "If you accept, the old record is kept as a backup, and every side is told."),
      ];
      if (
        await confirmed("The new rules change what has been played", body, "Accept the changes", "Keep the old rules")
      ) {
        await this.change((revision) => this.link.call("reload", { revision, force: true }));
      }
    }
  }

  /**
   * Changes the game at the revision that is on show, and shows the result before any answer by a bot.
   * @param {(revision: string) => Promise<Schema["Status"]>} request
   */
  async change(request) {
    const { revision } = this.store.state.scene.snapshot;
    this.store.set({ isChanging: true });
    try {
      const { count } = await request(revision);
      this.replaced = revision;
      await this.show(count);
    } catch (thrown) {
      if (refusal(thrown).code === "stale") await this.show(null);
      throw thrown;
    } finally {
      this.store.set({ isChanging: false });
    }
  }

  /** Other rules may have another map, so the page is built again. */
  #restart() {
    location.reload();
    return new Promise(() => {});
  }
}
