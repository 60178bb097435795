// The analysis board. It is a list of suppositions that goes with each call, so the game is never touched.

import { save } from "../api.js";
import { confirmed, h } from "../dom.js";
import { about } from "./state.js";

/** @import { Link } from "./link.js" */
/** @import { Questions } from "./questions.js" */
/** @import { Session } from "./session.js" */
/** @import { Supposition } from "./state.js" */
/** @import { Store } from "./store.js" */

export const EDITOR = "Set up";

export class Analysis {
  #queue = Promise.resolve();

  /**
   * @param {Store} store
   * @param {Link} link
   * @param {Session} session
   * @param {Questions} questions
   */
  constructor(store, link, session, questions) {
    this.store = store;
    this.link = link;
    this.session = session;
    this.questions = questions;
    this.key = `kwdsl.analysis.${link.seat}`;
  }

  /** Goes back to the board that this tab had before it was reloaded, if it had one. */
  async resume() {
    const kept = JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    sessionStorage.removeItem(this.key);
    if (kept) await this.#show(kept.at, kept.supposed);
    return Boolean(kept);
  }

  async enter() {
    await this.#show(this.store.state.scene.at, []);
    this.store.set({ tab: EDITOR });
  }

  /** @param {string[]} texts The edits and actions that a link supposes. */
  open(texts) {
    return this.#show(
      this.store.state.scene.at,
      texts.map((text) => ({ text, isEdit: false })),
    );
  }

  async leave() {
    const { supposed } = this.store.state.scene;
    const body = h("p", "What you have tried here will be forgotten. The game is as you left it.");
    if (supposed?.length && !(await confirmed("Leave the analysis board?", body, "Leave", "Stay"))) return;
    await this.#close();
  }

  /** @param {string} text */
  act(text) {
    return this.#change((steps) => [...steps, { text, isEdit: false }]);
  }

  /** @param {string} text */
  edit(text) {
    const { answer } = this.store.state;
    return this.link.run(async () => {
      await this.#change((steps) => [...steps, { text, isEdit: true }]);
      // The card from which a piece or hex was changed stays open, to show what came of it.
      if (answer?.subject && text.includes(answer.subject)) this.questions.card(answer.subject);
    });
  }

  undo() {
    return this.#change((steps) => steps.slice(0, -1));
  }

  /**
   * Opens the board with these changes made, and asks about the action that they were for.
   * @param {string[]} texts
   * @param {string} action
   * @param {number} [at] The moment that they start from, if it is not the one on show.
   */
  try(texts, action, at) {
    const { scene } = this.store.state;
    const earlier = at === undefined ? (scene.supposed ?? []) : [];
    return this.link.run(async () => {
      await this.#show(at ?? scene.at, [...earlier, ...texts.map((text) => ({ text, isEdit: false }))]);
      if (action) this.questions.ask([action]);
    });
  }

  /** Whether the board holds only edits of the present position, so that they could be made in the game. */
  get isKeepable() {
    const { supposed, at, snapshot } = this.store.state.scene;
    return (
      snapshot.may_edit && at === snapshot.count && Boolean(supposed?.length && supposed.every((step) => step.isEdit))
    );
  }

  async keep() {
    const steps = this.store.state.scene.supposed ?? [];
    const body = h(
      "p",
      "They go into the record as the referee's edits. The log shows them, and Undo takes them back.",
    );
    if (!(await confirmed("Make these changes in the game?", body, "Change the game"))) return;
    await this.session.change(async (revision) => {
      let status = this.store.state.status;
      for (const { text } of steps) {
        status = await this.link.call("edit", { revision, edits: [text], force: true });
        revision = status.revision;
      }
      return status;
    });
    await this.#close();
  }

  /**
   * @param {"scenario" | "example" | "page"} kind
   * @param {string} [question]
   * @param {number} [at]
   */
  export(kind, question, at) {
    const where = at === undefined ? about(this.store.state.scene) : { at };
    return this.link.run(async () => save(await this.link.call("export", { ...where, kind, question })));
  }

  async #close() {
    sessionStorage.removeItem(this.key);
    await this.session.lookBack(null);
    if (this.store.state.tab === EDITOR) this.store.set({ tab: "Log" });
  }

  /** @param {(steps: Supposition[]) => Supposition[]} changed Changes are made in order, each on the last one's board. */
  #change(changed) {
    const done = this.#queue.then(() => {
      const { at, supposed } = this.store.state.scene;
      return supposed ? this.#show(at, changed(supposed)) : undefined;
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * @param {number} at
   * @param {Supposition[]} supposed
   */
  async #show(at, supposed) {
    this.store.set({ isLookingBack: false, isReplaying: false, isPaused: false });
    await this.session.show(at, supposed);
    sessionStorage.setItem(this.key, JSON.stringify({ at, supposed }));
  }
}
