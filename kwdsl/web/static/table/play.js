// Answering the decision that is on show.

import { capital, confirmed, h, spaced } from "../dom.js";
import { meaningOf } from "./clicks.js";
import * as drafts from "./draft.js";
import { isPiece, Menu } from "./menu.js";
import { about, placeOf } from "./state.js";
import { SUPERSEDED } from "./store.js";

/** @import { Schema } from "../api.js" */
/** @import { Draft, Step } from "./draft.js" */
/** @import { Link } from "./link.js" */
/** @import { Geometry } from "./map/geometry.js" */
/** @import { Choice } from "./menu.js" */
/** @import { Questions } from "./questions.js" */
/** @import { Scene } from "./state.js" */
/** @import { Store } from "./store.js" */

/** A decision takes no answer until it has been on show this long, so the second click of a pair cannot give one. */
export const ARMING_MS = 450;

/**
 * @param {Schema["Decision"] | null} decision
 * @param {Choice} choice
 */
export const offerOf = (decision, choice) => decision?.offers.find((offer) => offer.name === choice.action);

export class Play {
  #queue = Promise.resolve();
  /** When the gesture that is being handled was made. */
  #madeAt = 0;
  /** When the player last answered a dialog. */
  #askedAt = 0;

  /**
   * @param {Store} store
   * @param {Link} link
   * @param {Geometry} geometry
   * @param {Questions} questions
   * @param {(action: string) => Promise<unknown>} act
   */
  constructor(store, link, geometry, questions, act) {
    this.store = store;
    this.link = link;
    this.geometry = geometry;
    this.questions = questions;
    this.act = act;
    store.watch(["scene"], ({ scene }) => {
      // Gestures made on the last scene are dropped, so none of this scene's need wait for them.
      this.#queue = Promise.resolve();
      if (scene.mayAct) this.gesture(() => this.#begin(scene));
    });
  }

  /**
   * Gestures are handled in order, and one is dropped if the position that it was made on is no longer on show.
   * @param {() => unknown} work
   */
  gesture(work) {
    const [{ scene }, madeAt, earlier] = [this.store.state, performance.now(), this.#queue];
    this.#queue = this.link.run(async () => {
      await earlier;
      if (this.store.state.scene !== scene || madeAt < this.#askedAt) return;
      this.#madeAt = madeAt;
      await work();
    });
  }

  /**
   * A click on a hex or box, or on one counter in it.
   * @param {string} place
   * @param {string} [counter]
   */
  async click(place, counter) {
    const { scene, menu, draft, isInspecting, forecasts } = this.store.state;
    const stack = scene.stacks.get(place) ?? [];
    const pieces = counter ? [counter] : stack;
    if (!counter) this.store.set({ tray: stack.length > 1 ? place : null });
    if (!menu || isInspecting) return this.questions.card(pieces[0] ?? place);
    if (draft.route && !counter && drafts.lastChoice(draft)?.word !== place) return this.#steerTo(place);
    const meaning = await this.#current(
      meaningOf(menu, draft, {
        place,
        pieces,
        isCounter: Boolean(counter),
        isOwn: pieces.some((name) => scene.pieces.get(name)?.attributes.side === scene.view.decision?.actor),
        touches: (other) => this.geometry.isChain([place, other]),
      }),
    );
    if ("confirm" in meaning) return this.confirm();
    if ("draft" in meaning) return this.#show(meaning.draft, drafts.pickedPlaces(meaning.draft).includes(place));
    if ("refuse" in meaning) return this.whyNot(meaning.refuse);
    // An attack that names no hex can still be begun by a click on the enemy, if its odds say where it falls.
    const aimed = menu.openers
      .concat(menu.verbs)
      .filter((choice) => forecasts.get(choice.text)?.places.includes(place));
    if (aimed.length && !counter && !this.#isFighting)
      return this.#show(await this.#current(drafts.take(menu, [], aimed)));
    return this.questions.card(meaning.card, meaning.action);
  }

  /**
   * A choice made by its button. One that needs nothing more is taken at once, unless it would start a battle.
   * @param {Choice[]} choices The one to take, and what else it could have meant.
   * @param {Step[]} steps
   * @param {boolean} [isListed] Whether it came from a drop-down list, whose first entry is easily chosen by mistake.
   */
  async choose(choices, steps, isListed = false) {
    const { menu } = this.store.state;
    if (!menu) return;
    const [choice] = choices;
    const isPlain = !isListed && choice.kind === "word" && choice.complete && (!choice.odds || this.#isFighting);
    const draft = await this.#current(drafts.take(menu, steps, choices));
    if (isPlain && !draft.steps.at(-1)?.next.length && !choices[1]) return this.commit(choice.text, choice.action);
    this.#show(draft);
  }

  /** @param {string[]} pieces They are picked in place of the draft. */
  async pickInstead(pieces) {
    const { menu } = this.store.state;
    const found = menu && (await this.#current(drafts.takeStack(menu, [], pieces)));
    if (found) this.#show(found);
  }

  /** @param {Choice} choice Another meaning of the draft's first click. */
  async readAs(choice) {
    const { menu, draft } = this.store.state;
    const found = menu && (await this.#current(drafts.readAs(menu, draft, (one) => one === choice)));
    if (found) this.#show(found);
  }

  /**
   * Drafts a whole action that the referee has suggested.
   * @param {string} text
   */
  adopt(text) {
    const verbs = this.store.state.menu?.verbs ?? [];
    const verb = verbs.findLast((one) => `${text} `.startsWith(`${one.text} `));
    if (!verb) return this.questions.ask([text]);
    const choice = { ...verb, text, word: "", complete: true };
    this.#show({ ...drafts.NO_DRAFT, steps: [{ choice, others: [], next: [] }] });
  }

  /** @param {string} word A piece or place that is not among the choices. */
  async whyNot(word) {
    const { scene, draft } = this.store.state;
    const text = drafts.standing(draft).at(-1)?.choice.text ?? "";
    const explanation = await this.#current(this.link.call("why_not", { ...about(scene), text, word }));
    if (explanation.legal) return this.adopt(explanation.question);
    this.store.set({ draft: { ...draft, steps: drafts.standing(draft), route: null } });
    this.questions.show({ title: "", explanations: [explanation] });
  }

  /** @param {string} [dropped] */
  steer(dropped) {
    this.store.set({ draft: drafts.steered(this.store.state.draft, dropped) });
  }

  back() {
    this.#show({ ...drafts.NO_DRAFT, steps: this.store.state.draft.steps.slice(0, -1) });
  }

  cancel() {
    this.#show(drafts.NO_DRAFT, true);
  }

  confirm() {
    const choice = drafts.lastChoice(this.store.state.draft);
    return choice?.complete && this.commit(choice.text, choice.action);
  }

  async decline() {
    const { scene, draft } = this.store.state;
    const choice = drafts.lastChoice(draft);
    const label = scene.view.decision?.decline ?? "Done";
    const begun = h("b", choice?.text ?? draft.held.join(", "), !choice?.complete && " …");
    const body = h(
      "p",
      `You have not ${choice?.complete ? "confirmed" : "finished"} `,
      begun,
      ". It will not be done.",
    );
    const isDropping = choice?.complete || drafts.isPlayers(draft);
    if (!isDropping || (await this.#confirmed(`${label}?`, body, label, "Go back"))) await this.commit("done", "");
  }

  /**
   * @param {string} text
   * @param {string} action The name of its offer.
   */
  async commit(text, action) {
    const { scene } = this.store.state;
    if (this.#madeAt - scene.shownAt < ARMING_MS) return;
    const offer = scene.view.decision?.offers.find((one) => one.name === action);
    if (offer?.grave && !scene.supposed) {
      const body = [h("p", h("b", capital(spaced(text)))), h("p", offer.grave)];
      if (!(await this.#confirmed(`${offer.title}?`, body, offer.title))) return;
    }
    if (this.store.state.scene === scene) await this.act(text);
  }

  /** @param {Parameters<typeof confirmed>} question A click that was made before it appeared does not ask it again. */
  async #confirmed(...question) {
    const isAccepted = await confirmed(...question);
    this.#askedAt = performance.now();
    return isAccepted;
  }

  get #isFighting() {
    const { fought, scene } = this.store.state;
    return fought?.scene === scene && !fought.battle.over;
  }

  /**
   * @template Result
   * @param {Promise<Result>} request
   */
  #current(request) {
    return this.store.latest("draft", request);
  }

  /** @param {Scene} scene */
  async #begin(scene) {
    const ask = async (/** @type {string} */ text) => {
      const { revision, choices } = await this.link.call("choices", { ...about(scene), text });
      if (revision !== scene.snapshot.revision && !scene.supposed) throw SUPERSEDED;
      return choices;
    };
    const menu = await this.store.latest("menu", new Menu(ask).load());
    const draft = await this.#current(obviousStart(menu, scene));
    this.store.set({ menu, draft: { ...draft, isObvious: true } });
    this.link.background(() => this.#findJoiners(menu));
  }

  /** @param {Menu} menu The calls are made one at a time, so that they do not hold up a click. */
  async #findJoiners(menu) {
    const lists = [];
    for (const target of menu.targets.filter((choice) => choice.odds)) {
      lists.push(await menu.next(target.text));
      if (this.store.state.menu !== menu) return;
    }
    const joiners = lists.flatMap((list) => list.filter(isPiece).map((choice) => choice.word));
    if (joiners.length) this.store.set({ joiners });
  }

  /**
   * @param {Draft} draft
   * @param {boolean} [closesTray]
   */
  #show(draft, closesTray = false) {
    this.store.cancel("answer");
    this.store.set({ draft, verdict: null, answer: null, pointed: null, ...(closesTray && { tray: null }) });
  }

  /** @param {string} place */
  async #steerTo(place) {
    const { scene, draft } = this.store.state;
    const routed = drafts.routedTo(draft, place);
    const question = drafts.lastChoice(routed)?.text;
    const explanation = await this.#current(this.link.call("why", { ...about(scene), question }));
    if (explanation.legal) this.#show(routed, true);
    else this.questions.show({ title: "", explanations: [explanation] });
  }
}

/**
 * Picks the pieces, where the decision can only be about one piece, or about one stack that must act; or the word that
 * every answer begins with.
 * @param {Menu} menu
 * @param {Scene} scene
 */
async function obviousStart(menu, scene) {
  const { openers, verbs } = menu;
  const names = [...new Set(openers.map((choice) => choice.word))];
  const places = new Set(names.map((name) => placeOf(scene, name)));
  const isOneStack = names.length === 1 || (places.size === 1 && !scene.view.boxes.some((box) => places.has(box)));
  const isForced = scene.view.decision?.decline === null && isOneStack;
  const isOneAction = verbs.filter((verb) => !verb.free && verb.text !== "done").length === 1;
  const isOneWord = openers.length === 1 && openers[0].kind === "word" && !openers[0].complete;
  if (isOneAction && isOneWord && !scene.supposed) return drafts.take(menu, [], openers);
  // A draft that is already whole is offered only if there is no other answer.
  const isWhole = openers.some((choice) => choice.complete);
  const isSingle = names.length === 1;
  const isObvious = isOneAction && openers.every(isPiece) && (isWhole ? isSingle && isForced : isSingle || isForced);
  return (isObvious && !scene.supposed && (await drafts.takeStack(menu, [], names))) || drafts.NO_DRAFT;
}
