// The one store of page state. Commands `set` it and panels `watch` it; no panel keeps a copy of its own.

/** Thrown in place of a reply that a later request has made obsolete. */
export const SUPERSEDED = Symbol("superseded");

/** @template [State=import("./state.js").State] */
export class Store {
  /** @type {{ keys: (keyof State)[], seen: unknown[], react: (state: State) => void }[]} */
  #watchers = [];
  /** @type {Map<string, Promise<unknown>>} */
  #requests = new Map();

  /** @param {State} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {Partial<State>} changes */
  set(changes) {
    this.state = { ...this.state, ...changes };
    for (const watcher of this.#watchers) {
      const now = watcher.keys.map((key) => this.state[key]);
      if (now.every((value, index) => value === watcher.seen[index])) continue;
      watcher.seen = now;
      watcher.react(this.state);
    }
  }

  /**
   * Calls `react` now, and whenever one of these parts of the state is replaced.
   * @param {(keyof State)[]} keys
   * @param {(state: State) => void} react
   */
  watch(keys, react) {
    this.#watchers.push({ keys, seen: keys.map((key) => this.state[key]), react });
    react(this.state);
  }

  /**
   * The latest request of a channel wins. An earlier one throws `SUPERSEDED`, whether it succeeded or failed.
   * @template Result
   * @param {string} channel
   * @param {Promise<Result>} request
   */
  async latest(channel, request) {
    this.#requests.set(channel, request);
    await Promise.allSettled([request]);
    if (this.#requests.get(channel) !== request) throw SUPERSEDED;
    return request;
  }

  /** @param {string[]} channels */
  cancel(...channels) {
    for (const channel of channels) this.#requests.delete(channel);
  }
}
