// A seat's calls, and the running of the work that makes them.

import { call, refusal } from "../api.js";
import { SUPERSEDED } from "./store.js";

/** @import { CallName, Reply, Request } from "../api.js" */
/** @import { Store } from "./store.js" */

export class Link {
  #running = 0;

  /**
   * @param {string} seat
   * @param {Store} store
   */
  constructor(seat, store) {
    this.seat = seat;
    this.store = store;
  }

  /**
   * @template {CallName} Name
   * @param {Name} name
   * @param {Request<Name>} request
   * @returns {Promise<Reply<Name>>}
   */
  call(name, request) {
    return call(name, { seat: this.seat, ...request });
  }

  /**
   * Marks the page as busy until `work` ends, and shows any refusal that it meets.
   * @param {() => unknown} work
   */
  async run(work) {
    document.body.ariaBusy = String(++this.#running > 0);
    try {
      await work();
    } catch (thrown) {
      if (thrown !== SUPERSEDED) this.#show(thrown);
    } finally {
      document.body.ariaBusy = String(--this.#running > 0);
    }
  }

  /**
   * For work that the player did not ask for. If the referee refuses it, what it would have added is left out.
   * @param {() => Promise<unknown>} work
   */
  background(work) {
    return this.run(() => work().catch((thrown) => thrown === SUPERSEDED || refusal(thrown)));
  }

  /** @param {unknown} thrown */
  #show(thrown) {
    const { code, message, failure } = refusal(thrown);
    if (code === "offline") this.store.set({ trouble: message });
    else if (failure.explanation) this.store.set({ answer: { title: "", explanations: [failure.explanation] } });
    else this.store.set({ answer: { title: "That could not be done", problem: message } });
  }
}
