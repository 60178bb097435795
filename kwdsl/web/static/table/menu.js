// The choices of one decision. Every one comes from the server; nothing in the page knows what is legal.

/** @import { Schema } from "../api.js" */
/** @typedef {Schema["Choice"]} Choice */

/** The most choices that are each looked past, at the cost of a call. */
const FEW_WORDS = 4;
const FEW_PLACES = 60;

/** @param {Choice} choice */
export const isPlace = (choice) => choice.kind === "place" || choice.kind === "path";

/** @param {Choice} choice */
export const isPiece = (choice) => choice.kind === "piece";

export class Menu {
  /** @type {Choice[]} The first words of each action. */
  verbs = [];
  /** @type {Choice[]} What a first click can mean, in the order of the verbs. A free action starts from its button. */
  openers = [];
  /** @type {Map<string, Choice[]>} What follows each verb that is not free, by the verb's text. */
  following = new Map();
  /** @type {Map<string, Promise<Choice[]>>} */
  #replies = new Map();
  #ask;

  /** @param {(text: string) => Promise<Choice[]>} ask */
  constructor(ask) {
    this.#ask = ask;
  }

  /** @param {string} text */
  next(text) {
    const reply = this.#replies.get(text) ?? this.#ask(text);
    this.#replies.set(text, reply);
    reply.catch(() => this.#replies.delete(text));
    return reply;
  }

  async load() {
    this.verbs = await this.next("");
    const open = this.verbs.filter((verb) => !verb.complete && !verb.free);
    const isVerb = (/** @type {Choice} */ choice) => this.verbs.some((verb) => verb.text === choice.text);
    const lists = await Promise.all(
      open.map(async (verb) => (await this.next(verb.text)).filter((one) => !isVerb(one))),
    );
    this.following = new Map(open.map((verb, index) => [verb.text, lists[index]]));
    this.openers = (await Promise.all(lists.map((list) => this.#withPaths(list)))).flat();
    return this;
  }

  /**
   * Where a word such as a pace comes before a path, its hexes can be clicked at once. The word that reaches fewest
   * comes first, so that a click means the least that will do.
   * @param {Choice[]} choices
   */
  async #withPaths(choices) {
    const words = choices.filter((choice) => choice.kind === "word" && !choice.complete);
    if (words.length > FEW_WORDS) return choices;
    const lists = await Promise.all(words.map((word) => this.next(word.text)));
    const paths = lists.toSorted((one, other) => one.length - other.length).flat();
    return [...choices, ...paths.filter((choice) => choice.kind === "path")];
  }

  /** The first choices that need pieces after them, as the hex or unit that is attacked needs attackers. */
  get targets() {
    const actions = Map.groupBy(
      this.openers.filter(
        (choice) => (choice.kind === "place" || (isPiece(choice) && choice.odds)) && !choice.complete,
      ),
      (choice) => choice.action,
    );
    return [...actions.values()].filter((targets) => targets.length <= FEW_PLACES).flat();
  }

  /**
   * The targets that can be followed by every one of these pieces.
   * @param {string[]} pieces
   */
  async targetsOf(pieces) {
    const { targets } = this;
    const lists = await Promise.all(targets.map((target) => this.next(target.text)));
    const takes = (/** @type {Choice[]} */ list) =>
      pieces.every((name) => list.some((choice) => isPiece(choice) && choice.word === name));
    return targets.filter((_, index) => takes(lists[index]));
  }
}
