// What a click means: a choice if it is one, and otherwise a question about why it is not.

import { Draft } from "./draft.js";
import { showPrompt } from "./prompt.js";

export class Play {
  constructor(table) {
    Object.assign(this, { table, board: table.board, draft: new Draft(table.ask) });
  }

  async begin() {
    this.draft = new Draft(this.table.ask);
    if (this.table.snapshot.may_act) await this.draft.load();
    this.show();
    this.board.reveal(this.board.points(this.wanted()).length ? this.wanted() : this.board.arrivals);
  }

  /** The places where something can be chosen. */
  wanted() {
    return this.draft.options.map((choice) =>
      choice.kind === "piece" ? this.board.places.get(choice.word) : choice.word,
    );
  }

  show() {
    const { draft } = this;
    const pieces = draft.options.filter((choice) => choice.kind === "piece").map((choice) => choice.word);
    this.board.offer(pieces, draft.costs, draft.chosen(["piece"]), draft.chosen(["place", "path"]));
    showPrompt(this);
  }

  /** Shows the draft; and, if it is whole, what it would do. */
  async changed() {
    const { last } = this.draft;
    this.table.why.clear();
    this.show();
    if (last?.kind === "piece") this.board.reveal([this.board.places.get(last.word)]);
    if (!last?.complete) return last && this.board.reveal(this.wanted());
    const action = last.text;
    const [explanation, odds] = await Promise.all([
      this.table.ask("why", { question: action }),
      last.odds && this.table.ask("odds", { action }).catch((error) => ({ problem: error.message })),
    ]);
    this.table.why.show(explanation, odds);
  }

  async choose(choices, depth) {
    await this.draft.take(choices, depth);
    const { choice, next } = this.draft.steps.at(-1);
    if (
      this.draft.costs.size ||
      !this.board.stacks.get(this.board.fanned)?.some((name) => this.draft.forPiece(name).length)
    ) {
      this.board.fanOut(null);
    }
    const isPlain = choice.kind === "word" && choice.complete && !choice.odds && !next.length;
    await (isPlain ? this.confirm() : this.changed());
  }

  confirm() {
    return this.table.change("act", { action: this.draft.last.text });
  }

  back(depth) {
    this.draft.back(depth);
    this.board.fanOut(null);
    return this.changed();
  }

  /** A second click on the last choice confirms it, unless dice would follow or more could be added. */
  isRepeat(word) {
    const { last, depth, steps, route } = this.draft;
    return last?.word === word && last.complete && !last.odds && depth < steps.length && route?.via.at(-1) !== word;
  }

  async pickPlace(place) {
    const { draft, board } = this;
    const stack = (board.stacks.get(place) ?? []).toReversed();
    if (this.isRepeat(place)) return this.confirm();
    if (draft.route) return this.steerTo(place);
    const offered = stack.filter((name) => draft.forPiece(name).length);
    const isChosen = stack.some((name) => draft.chosen(["piece"]).includes(name));
    if (draft.forPlace(place).length && !offered.length) return this.choose(draft.forPlace(place));
    if (stack.length === 1) return this.pickPiece(stack[0]);
    const wasFanned = board.fanned === place;
    board.fanOut(stack.length && !wasFanned ? place : null);
    if (wasFanned) return draft.forPlace(place).length && this.choose(draft.forPlace(place));
    if (offered.length === 1 && !isChosen) return this.choose(draft.forPiece(offered[0]));
    if (offered.length || isChosen) return;
    const isIdle =
      !stack.length && !draft.depth && !draft.costs.size && draft.options.some((choice) => choice.kind === "piece");
    if (
      isIdle ||
      (draft.depth < 2 && stack.some((name) => draft.forPiece(name, draft.openers).length) && !draft.costs.size)
    )
      return;
    if (draft.depth) board.fanOut(null);
    await this.refuse(stack.length && !draft.costs.size ? stack[0] : place);
  }

  async pickPiece(name) {
    const { draft } = this;
    const place = this.board.places.get(name);
    const index = draft.steps.findIndex(({ choice }) => choice.kind === "piece" && choice.word === name);
    if (this.isRepeat(name)) return this.confirm();
    if (index >= 0) return this.back(index);
    const matches = [
      ...draft.forPiece(name),
      ...(draft.forPiece(name).length && this.board.fanned ? [] : draft.forPlace(place)),
    ];
    if (matches.length) return this.choose(matches);
    const isFresh =
      draft.steps.length === 1 && draft.last.kind === "piece" && draft.forPiece(name, draft.openers).length;
    await (isFresh ? this.choose(draft.forPiece(name, draft.openers), 0) : this.refuse(name));
  }

  async steerTo(place) {
    const explanation = await this.table.ask("why", { question: this.draft.routedTo(place) });
    if (explanation.legal) this.draft.endAt(place);
    this.show();
    this.table.why.show(explanation);
  }

  async refuse(word) {
    if (this.table.isPast || this.table.snapshot.view.outcome) return;
    if (this.draft.depth < this.draft.steps.length) this.draft.back();
    const explanation = await this.table.ask("why_not", { text: this.draft.stem, word });
    if (explanation.legal && this.table.snapshot.may_act) {
      await this.draft.adopt(explanation.question, word, this.board.places.has(word) ? "piece" : "place");
      return this.changed();
    }
    this.show();
    this.table.why.show(explanation);
  }
}
