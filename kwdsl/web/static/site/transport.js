// The calls, answered by a web worker in place of a server.

import { Refusal } from "../api.js";

/** @import { Schema } from "../api.js" */
/** @import { Settings } from "./main.js" */
/** @typedef {{ onStatus: (status: Schema["Status"]) => void, onBreak: (error: Refusal) => void }} Watcher */

/** @param {string} text As `Host.call` gives it. */
function resultOf(text) {
  const reply = JSON.parse(text);
  if (reply.error) throw new Refusal(reply.error, reply.message, reply);
  return reply.result;
}

export class WorkerTransport {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, (text: string) => void>} */
  #waiting = new Map();
  /** @type {Map<string, Watcher>} */
  #watchers = new Map();
  #calls = 0;

  /**
   * @param {Settings} settings
   * @param {boolean} isLinked A position from a link is never stored.
   * @param {(loaded: number, total: number) => void} onProgress
   */
  constructor({ downloads, runtime }, isLinked, onProgress) {
    const base = new URL(".", location.href);
    /** @type {Promise<boolean>} Whether games are stored. */
    this.ready = new Promise((resolve, reject) => {
      this.#worker.onerror = (event) => reject(new Error(event.message ?? "The referee's script is missing."));
      this.#worker.onmessage = ({ data }) => {
        if (data.kind === "progress") onProgress(data.loaded, data.total);
        else if (data.kind === "ready") resolve(data.isKept);
        else if (data.kind === "failed") reject(new Error(data.message));
        else if (data.kind === "status") this.#tell(data.seat, data.text);
        else {
          this.#waiting.get(data.id)?.(data.text);
          this.#waiting.delete(data.id);
        }
      };
    });
    // Several sites may share an origin, and each has its own games.
    const shelf = isLinked ? null : `kwdsl ${base.pathname}`;
    this.#worker.postMessage({ kind: "start", base: base.href, downloads, runtime, shelf });
  }

  /**
   * @param {string} name
   * @param {object} request
   */
  async call(name, request) {
    const id = ++this.#calls;
    this.#worker.postMessage({ kind: "call", id, name, request: JSON.stringify(request) });
    return resultOf(await new Promise((resolve) => this.#waiting.set(id, resolve)));
  }

  /**
   * @param {string} seat
   * @param {Watcher["onStatus"]} onStatus
   * @param {Watcher["onBreak"]} onBreak
   */
  watch(seat, onStatus, onBreak) {
    this.#watchers.set(seat, { onStatus, onBreak });
    this.#worker.postMessage({ kind: "watch", seat });
  }

  /**
   * @param {string} seat
   * @param {number} at
   * @returns {Promise<string>}
   */
  async positionAt(seat, at) {
    return (await this.call("link", { seat, at })).position;
  }

  /**
   * Sets out the position of a link, and gives its seat.
   * @param {string} position
   * @returns {Promise<string>}
   */
  async open(position) {
    return (await this.call("open", { position })).seat;
  }

  /**
   * @param {string} seat
   * @param {string} text
   */
  #tell(seat, text) {
    const { result, error, message } = JSON.parse(text);
    if (error) this.#watchers.get(seat)?.onBreak(new Refusal(error, message));
    else this.#watchers.get(seat)?.onStatus(result);
  }
}
