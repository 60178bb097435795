// An action as it is built from clicks. Every choice comes from the server; nothing here knows what is legal.

const isPlace = (choice) => choice.kind === "place" || choice.kind === "path";

export class Draft {
  /** `ask(name, request)` makes a call for this seat. */
  constructor(ask) {
    this.ask = ask;
    this.verbs = [];
    this.openers = [];
    /** Each has the `choice` made, the `others` that the same click could have meant, and what may come `next`. */
    this.steps = [];
    /** A path's waypoints and the pieces left on the way, once the player steers it. */
    this.route = null;
  }

  async next(text) {
    return (await this.ask("choices", { text })).choices;
  }

  /** Looks one choice past each verb, so that a click on the map can start an action. A free one starts from its button. */
  async load() {
    this.verbs = (await this.next("")).toSorted((one, other) => one.free - other.free);
    const open = this.verbs.filter((verb) => !verb.complete && !verb.free);
    const following = await Promise.all(open.map((verb) => this.next(verb.text)));
    this.openers = following
      .flatMap((choices, index) => choices.map((choice) => ({ ...choice, verb: open[index].text })))
      .filter((choice) => !this.verbs.some((verb) => verb.text === choice.text));
    return this;
  }

  get last() {
    return this.steps.at(-1)?.choice;
  }

  /** How many steps stand. A last one that ends the action is replaced by the next click. */
  get depth() {
    return this.steps.length - (this.steps.at(-1)?.next.length === 0 ? 1 : 0);
  }

  get stem() {
    return this.steps[this.depth - 1]?.choice.text ?? "";
  }

  get options() {
    return this.steps[this.depth - 1]?.next ?? this.openers;
  }

  chosen(kinds) {
    return this.steps.filter((step) => kinds.includes(step.choice.kind)).map((step) => step.choice.word);
  }

  forPiece(name, among = this.options) {
    return among.filter((choice) => choice.kind === "piece" && choice.word === name);
  }

  forPlace(name) {
    return this.options.filter((choice) => isPlace(choice) && choice.word === name);
  }

  get costs() {
    return new Map(
      this.options
        .filter(isPlace)
        .toReversed()
        .map((choice) => [choice.word, choice.cost]),
    );
  }

  /** Takes the first of these choices, keeping `depth` steps before it. */
  async take([choice, ...others], depth = this.depth) {
    const next = choice.kind === "path" && choice.complete ? [] : await this.next(choice.text);
    this.steps = [...this.steps.slice(0, depth), { choice, others, next }];
    this.route = null;
  }

  /** Takes a whole action that the server suggested. */
  adopt(text, word, kind) {
    const odds = this.verbs.some((verb) => verb.odds && text.startsWith(`${verb.text} `));
    return this.take([{ text, word, kind, odds, complete: true }]);
  }

  back(depth = this.steps.length - 1) {
    this.steps = this.steps.slice(0, Math.max(0, depth));
    this.route = null;
  }

  /** Makes the present end of the path a waypoint, and may leave a piece there. */
  steer(dropped) {
    this.route ??= {
      head: this.last.text.slice(0, this.last.text.lastIndexOf(` ${this.last.word}`)),
      via: [],
      drops: [],
    };
    if (this.route.via.at(-1) !== this.last.word) this.route.via.push(this.last.word);
    if (dropped) this.route.drops.push(`${dropped} at ${this.last.word}`);
  }

  routedTo(place) {
    const { head, via, drops } = this.route;
    return `${head} ${place} via ${via.join(", ")}${drops.length ? ` dropping ${drops.join(", ")}` : ""}`;
  }

  endAt(place) {
    const choice = { ...this.last, word: place, text: this.routedTo(place) };
    this.steps = [...this.steps.slice(0, -1), { choice, others: [], next: [] }];
  }
}
