// Asking the referee about the position on show.

import { about } from "./state.js";

/** @import { Link } from "./link.js" */
/** @import { Answer } from "./state.js" */
/** @import { Store } from "./store.js" */

const MOST_AT_ONCE = 5;

export class Questions {
  /**
   * @param {Store} store
   * @param {Link} link
   */
  constructor(store, link) {
    this.store = store;
    this.link = link;
  }

  /** @param {Answer | null} answer */
  show(answer) {
    this.store.cancel("answer");
    this.store.set({ answer, pointed: null });
  }

  /**
   * Nobody waits for the reply, so the next click is not held up by it.
   * @param {string[]} questions
   * @param {{ at?: number, isFurther?: boolean } & Partial<Answer>} [more] `at` asks about another moment of the game.
   */
  ask(questions, { at, isFurther, ...more } = {}) {
    const { scene, answer } = this.store.state;
    const where = at === undefined ? about(scene) : { at };
    const requests = questions.slice(0, MOST_AT_ONCE).map((question) => this.link.call("why", { ...where, question }));
    this.link.run(async () => {
      const explanations = await this.store.latest("answer", Promise.all(requests));
      this.show({ title: "", explanations, at, previous: isFurther ? answer : null, ...more });
    });
  }

  /**
   * A question that arises from the answer on show, and is about the same moment.
   * @param {string[]} questions
   */
  further(questions) {
    const { answer, scene } = this.store.state;
    const isCard = questions.length === 1 && scene.pieces.has(questions[0]);
    this.ask(questions, { at: answer?.at, isFurther: true, subject: isCard ? questions[0] : undefined });
  }

  /**
   * @param {string} subject A piece, hex or box.
   * @param {string} [action]
   */
  card(subject, action) {
    this.ask([subject], { subject, action });
  }

  /** @param {string} question */
  how(question) {
    const { answer } = this.store.state;
    const where = this.#moment;
    this.link.run(async () => {
      const ways = await this.store.latest("answer", this.link.call("how", { ...where, question }));
      this.show({ title: "What would it take?", ways, at: answer?.at, previous: answer });
    });
  }

  /** @param {string} action It may be one of a later phase. */
  odds(action) {
    const { answer } = this.store.state;
    const where = this.#moment;
    this.link.run(async () => {
      const odds = await this.store.latest("answer", this.link.call("odds", { ...where, action }));
      this.show({ title: `Odds of ${odds.action}`, odds, at: answer?.at, previous: answer });
    });
  }

  /** That of the answer on show. */
  get #moment() {
    const { scene, answer } = this.store.state;
    return answer?.at === undefined ? about(scene) : { at: answer.at };
  }

  /** @param {string} query */
  openRule(query) {
    this.store.set({ ruleQuery: query, tab: "Rules" });
  }
}
