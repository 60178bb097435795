// What a browser tab remembers as it goes between a table and the workshop.

/** @import { Schema } from "./api.js" */
import { storageKey } from "../dom.js";

/** @template Value */
class Memory {
  /** @param {string} name */
  constructor(name) {
    this.prefix = storageKey(`kwdsl.${name}.`);
  }

  /**
   * @param {string} key
   * @returns {Value | null}
   */
  get(key) {
    return JSON.parse(sessionStorage.getItem(this.prefix + key) ?? "null");
  }

  /**
   * @param {string} key
   * @param {Value | null} value
   */
  set(key, value) {
    sessionStorage.setItem(this.prefix + key, JSON.stringify(value));
  }
}

/** @type {Memory<{ moment: Schema["Moment"], question: string }>} By project: where a change was asked for. */
export const origins = new Memory("origin");
/** @type {Memory<{ project: string, label?: string, question: string, notes: string[] }>} By seat: a trial game. */
export const trials = new Memory("trial");
/** @type {Memory<{ project: string, scenario?: string }>} By seat: a board that was opened to set up a scenario. */
export const boards = new Memory("board");
/** @type {Memory<{ name: string, notes: string[] }>} By project: the scenario that has just been saved. */
export const arrivals = new Memory("scenario");
