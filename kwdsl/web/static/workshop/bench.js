// What every tab shares: the project, its store of page state, and the queue of saves.

/** @import { CallName, Reply, Request, Schema } from "./api.js" */
import { Refusal, refusal } from "../api.js";
import { Store } from "../table/store.js";
import { call } from "./api.js";

/**
 * @typedef {object} State
 * @property {Schema["Overview"]} project Its `stamps` are those of the files as this page last read or wrote them.
 * @property {string} tab
 * @property {number} version It rises with every save, and when the files are read again.
 * @property {number} saving How many saves are waiting or under way.
 * @property {boolean} isTyping Whether a tab has a change that it will save in a moment.
 * @property {Refusal | null} failure Why the last save was refused, if it was.
 * @property {Schema["Finding"][] | null} findings The compiler's problems. It is null until the first check.
 * @property {boolean} isChecking Whether the files have changed since `findings` were made.
 * @property {boolean} isStale Whether another program has changed the files.
 * @property {{ file: string, line: number } | null} spot A line that the Rules tab is asked to show.
 * @property {{ message: string, hexes: string[] } | null} place A warning that the Map tab is asked to show.
 */
/**
 * What a tab's module gives from `export function tab(bench)`, which is called when the tab is first opened.
 * @typedef {object} Tab
 * @property {HTMLElement} element It fills the page under the header.
 * @property {() => Promise<unknown>} load Reads the project. It is called when the tab is shown, if the files have
 *   changed since it was last on show. If it throws a `Refusal`, the page shows that in the tab's place.
 * @property {() => void} [resume] Called in place of `load` if the files have not changed.
 * @property {() => Promise<unknown>} [flush] Saves what is not yet saved, before the tab is left or a game is started.
 * @property {() => boolean} [isDirty] Whether `flush` has anything to save.
 */

const CHECK_DELAY_MS = 700;

export class Bench {
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #checkTimer = 0;
  #checking = Promise.resolve();
  /** @type {() => Promise<void> | void} Set by the page, which loads the tab on show again. */
  onReopened = () => {};

  /**
   * @param {Schema["Overview"]} project
   * @param {URLSearchParams} link What the page was opened with.
   */
  constructor(project, link) {
    this.link = link;
    /** @type {Store<State>} */
    this.store = new Store(
      /** @type {State} */ ({
        project,
        tab: "",
        version: 0,
        saving: 0,
        isTyping: false,
        failure: null,
        findings: null,
        isChecking: true,
        isStale: false,
        spot: null,
        place: null,
      }),
    );
  }

  get project() {
    return this.store.state.project;
  }

  /**
   * Makes a call that only reads the project, after the saves that are waiting. Throws a `Refusal`.
   * @template {CallName} Name
   * @param {Name} name
   * @param {Request<Name>} [request] Without `project`.
   * @param {Blob} [upload]
   * @returns {Promise<Reply<Name>>}
   */
  async ask(name, request, upload) {
    await this.#queue;
    return call(name, /** @type {never} */ ({ project: this.project.id, ...request }), upload);
  }

  /**
   * Makes a call whose request is a `Change` and whose reply is a `Saved`. Saves are made one at a time, in order.
   * The header shows its progress and any refusal, and the files are checked afterwards.
   * @template {CallName} Name
   * @param {Name} name
   * @param {Request<Name>} request Without `project` and `seen`.
   * @param {Blob} [upload]
   * @returns {Promise<Reply<Name> | Refusal>}
   */
  save(name, request, upload) {
    const { store } = this;
    store.set({ saving: store.state.saving + 1 });
    const saved = this.#queue.then(async () => {
      const whole = /** @type {never} */ ({ project: this.project.id, seen: this.project.stamps, ...request });
      const reply = await call(name, whole, upload).catch(refusal);
      const saving = store.state.saving - 1;
      if (reply instanceof Refusal) {
        store.set({ saving, failure: reply, isStale: store.state.isStale || reply.code === "stale" });
      } else {
        const stamps = { ...this.project.stamps, .../** @type {Schema["Saved"]} */ (reply).stamps };
        store.set({ saving, failure: null, project: { ...this.project, stamps }, version: store.state.version + 1 });
        this.check(CHECK_DELAY_MS);
      }
      return reply;
    });
    this.#queue = saved.catch(() => {});
    return saved;
  }

  /** Resolves once every save so far has been answered. */
  async settled() {
    await this.#queue;
  }

  /** Takes the files as they now are on disk. */
  async reopen() {
    const project = await this.ask("open_project");
    this.store.set({ project, failure: null, isStale: false, version: this.store.state.version + 1 });
    await this.onReopened();
    this.check();
  }

  /** Notices whether another program has changed the files. */
  async look() {
    const { version } = this.store.state;
    const now = await this.ask("open_project").catch(refusal);
    if (now instanceof Refusal || version !== this.store.state.version || this.store.state.saving) return;
    const names = Object.keys({ ...now.stamps, ...this.project.stamps });
    this.store.set({ isStale: names.some((name) => (now.stamps[name] ?? "") !== (this.project.stamps[name] ?? "")) });
  }

  /** Has the files checked. A check is a compilation, so only one runs at a time, and only the latest is shown. */
  check(delay = 0) {
    this.store.set({ isChecking: true });
    clearTimeout(this.#checkTimer);
    const run = async () => {
      if (timer !== this.#checkTimer) return;
      const reply = await this.ask("check").catch(refusal);
      if (timer !== this.#checkTimer) return;
      if (reply instanceof Refusal) this.store.set({ isChecking: false, failure: reply });
      else this.store.set({ isChecking: false, findings: reply.findings });
    };
    const timer = setTimeout(() => (this.#checking = this.#checking.then(run)), delay);
    this.#checkTimer = timer;
  }
}
