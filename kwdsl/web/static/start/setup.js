// The form that starts one game.

/** @import { Schema } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @import { Entrances } from "../workshop/entrances.js" */
import { call, refusal, site } from "../api.js";
import { button, fill, h, spaced } from "../dom.js";
import { go } from "../framing.js";
import { linkTo, ownSeat, remember } from "./links.js";
import { BOT_PLAYS, STRENGTHS, about, attempt, choice, listed, oneAtATime, problemBox, titled } from "./parts.js";
import { Picture } from "./pictures.js";
import { showSeatsOf } from "./seats.js";

/** @typedef {Schema["Description"]} Book */
/** @typedef {Schema["Seats"]["players"][string]} Player */

/** The value of "You play" for a game between bots. No side can have this name. */
const WATCH = "(watch)";
/** @type {[string, string, string]} */
const BY_LINK = ["link", "A friend, by link", "You get a link to send."];
const COMPONENTS = { map: "the map", counters: "counter values", tables: "some tables", rules: "some rules" };

export class Setup {
  /**
   * What the user has chosen, by the name of its control. A choice outlasts a variant under which it does not apply,
   * and what was never chosen follows the defaults of the variants that are ticked.
   * @type {Map<string, string | boolean>}
   */
  #chosen = new Map();
  /** @type {Book | null} The rules under the variants that are ticked. It is null while they are being read. */
  #book = null;
  #readings = 0;
  #picture = new Picture();
  #sources = h("p.sources");
  #players = h("div.players");
  #scenarios = h("fieldset");
  #options = h("div.options");
  #optionsTitle = h("summary", "Options");
  #problem = problemBox();
  #plan = h("p.plan", { role: "status" });
  #play = h("button.primary", { type: "submit" }, "Play");
  #analyse = button(
    "Set up a position",
    oneAtATime(() => attempt(this.#problem, () => this.#startBare())),
    {
      title: "Place pieces on a bare map, and try moves and attacks",
    },
  );
  #retry = button("Try again", () => this.read(), { hidden: true });

  /**
   * @param {string} key
   * @param {Schema["Listed"]} game
   * @param {() => unknown} onSaved Called when a game has been started and the page stays.
   * @param {Entrances | null} entrances
   * @param {string[]} ticked The ids of the variants to start with.
   */
  constructor(key, game, onSaved, entrances, ticked) {
    for (const id of ticked) this.#chosen.set(`variant:${id}`, true);
    this.key = key;
    this.game = game;
    this.onSaved = onSaved;
    const variants = game.variants.map((variant) => {
      const picture = Picture.onceSeen({ key, game: game.id, variants: [variant.id] });
      const input = /** @type {const} */ ({
        type: "checkbox",
        name: `variant:${variant.id}`,
        value: "",
        checked: ticked.includes(variant.id),
      });
      return choice(input, variant.title, [about(variant), entrances?.edit(variant)], picture);
    });
    this.element = h(
      "form.setup",
      {
        "aria-label": game.title,
        onchange: (event) => this.#changed(event.target),
        onsubmit: oneAtATime(() => attempt(this.#problem, () => this.#start())),
      },
      h("div.cover", this.#picture.element, h("h2", game.title), entrances?.forGame(game)),
      h(
        "div.fields",
        this.#sources,
        h("div.pair", this.#players, this.#scenarios),
        variants.length > 0 && h("fieldset", h("legend", "Variants"), h("div.variants", variants)),
        h("details", this.#optionsTitle, this.#options),
      ),
      h("div.launch", this.#problem, this.#play, this.#analyse, this.#retry, this.#plan),
    );
  }

  /** @param {string} scenario It is picked if the rules offer it. */
  prefer(scenario) {
    this.#chosen.set("scenario", scenario);
  }

  get #rules() {
    const variants = this.game.variants.map(({ id }) => id).filter((id) => this.#chosen.get(`variant:${id}`));
    return { key: this.key, game: this.game.id, variants };
  }

  /**
   * @template {string | boolean} Value
   * @param {string} name
   * @param {Value[]} offered The default comes first.
   */
  #value(name, offered) {
    return offered.find((value) => value === this.#chosen.get(name)) ?? offered[0];
  }

  /** @param {Book} book */
  #settings(book) {
    const sides = Object.keys(book.sides);
    const side = this.#value("side", [...sides, WATCH]);
    const opponent = this.#value("opponent", /** @type {Player[]} */ (["bot", "link", "here"]));
    /** @type {(other: string) => Player} */
    const playerOf = (other) => (other === side ? "here" : side === WATCH ? "bot" : opponent);
    const options = Object.entries(book.options).map(
      ([name, { choices }]) => /** @type {const} */ ([name, this.#value(`option:${name}`, choices)]),
    );
    return {
      side,
      opponent,
      players: Object.fromEntries(sides.map((other) => [other, playerOf(other)])),
      scenario: this.#value("scenario", Object.keys(book.scenarios)),
      options: Object.fromEntries(options),
      strength: this.#value("strength", /** @type {(keyof STRENGTHS)[]} */ (["normal", "quick", "strong"])),
      isManual: this.#value("dice", [false, true]),
    };
  }

  /** Asks what the game offers under the variants that are ticked. The latest request wins. */
  async read() {
    const reading = ++this.#readings;
    this.#book = null;
    this.#play.disabled = this.#analyse.disabled = this.#retry.hidden = true;
    fill(this.#problem);
    fill(this.#plan, "Reading the rules…");
    const reply = await call("describe", this.#rules).catch(refusal);
    if (reading !== this.#readings) return;
    if (reply instanceof Error) {
      fill(this.#problem, reply.message);
      fill(this.#plan);
      this.#retry.hidden = false;
      return;
    }
    this.#book = reply;
    this.#play.disabled = this.#analyse.disabled = false;
    this.#showFields(reply);
    this.#showPlan(reply);
  }

  /** @param {HTMLInputElement | HTMLSelectElement} control */
  #changed(control) {
    this.#chosen.set(control.name, control.type === "checkbox" ? control.checked : control.value);
    if (control.name.startsWith("variant:")) this.read();
    else if (this.#book) this.#showPlan(this.#book);
  }

  /** @param {Book} book */
  #showFields(book) {
    const now = this.#settings(book);
    /** @type {(name: string, checked: string, choices: [string, string, Child?][]) => Child} */
    const radios = (name, checked, choices) =>
      choices.map(([value, title, note]) =>
        choice({ type: "radio", name, value, checked: value === checked }, title, note),
      );
    const sides = radios("side", now.side, [...Object.entries(book.sides), [WATCH, "Watch the bots"]]);
    const opponents = radios("opponent", now.opponent, [
      ["bot", "The bot", BOT_PLAYS[book.bot]],
      ...(site ? [] : [BY_LINK]),
      ["here", "Someone at this screen", "Or play every side yourself."],
    ]);
    const scenarios = Object.entries(book.scenarios).map(
      ([name, text]) => /** @type {[string, string, string]} */ ([name, titled(name), text]),
    );
    const dice = /** @type {const} */ ({ type: "checkbox", name: "dice", value: "", checked: now.isManual });

    const focused = document.activeElement;
    fill(this.#sources, sourcesOf(book));
    fill(
      this.#players,
      h("fieldset.sides", h("legend", "You play"), sides),
      h("fieldset.opponents", { hidden: Object.keys(book.sides).length < 2 }, h("legend", "Against"), opponents),
      h(
        "fieldset.sides.strengths",
        h("legend", "The bot's strength"),
        radios("strength", now.strength, Object.entries(STRENGTHS)),
      ),
    );
    fill(this.#scenarios, h("legend", "Scenario"), radios("scenario", now.scenario, scenarios));
    this.#scenarios.hidden = scenarios.length < 2;
    fill(
      this.#options,
      Object.entries(book.options).map(([name, option]) => optionControl(name, option, now.options[name])),
      choice(dice, "Roll real dice", "The players enter each result."),
    );
    if (focused && !focused.isConnected) this.#focusLike(/** @type {HTMLInputElement} */ (focused));
  }

  /** @param {HTMLInputElement} old A control that has just been replaced. */
  #focusLike(old) {
    const controls = /** @type {HTMLInputElement[]} */ ([...this.element.elements]);
    controls.find(({ name, value }) => name === old.name && value === old.value)?.focus({ preventScroll: true });
  }

  /**
   * Says what Play will start, since some of the choices may be out of sight.
   * @param {Book} book
   */
  #showPlan(book) {
    const { side, opponent, players, strength, scenario, options, isManual } = this.#settings(book);
    const bot = strength === "normal" ? "bot" : `${strength} bot`;
    const against = { bot: ` against the ${bot}`, link: " against a friend", here: ", with every side at this screen" };
    const who = `You play ${book.sides[side]}${Object.keys(book.sides).length > 1 ? against[opponent] : ""}.`;
    const variants = this.game.variants.filter(({ id }) => this.#rules.variants.includes(id)).map(({ title }) => title);
    const changed = Object.keys(options).filter((name) => options[name] !== book.options[name].choices[0]);
    const extras = [
      ...variants,
      ...changed.map((name) => titled(name, book.options[name].description)),
      ...(isManual ? ["real dice"] : []),
    ];
    const scenarios = Object.keys(book.scenarios);
    fill(
      this.#plan,
      side === WATCH ? `The ${bot}s play, and you see everything.` : who,
      scenarios.length > 1 && ` ${/^scenario/i.test(scenario) ? "" : "Scenario: "}${titled(scenario)}.`,
      extras.length > 0 && ` With ${listed(extras)}.`,
    );
    fill(this.#optionsTitle, `Options (${Object.keys(options).length + 1})`);
    this.#players.querySelector(".opponents")?.toggleAttribute("disabled", side === WATCH);
    this.#players.querySelector(".strengths")?.toggleAttribute("hidden", !Object.values(players).includes("bot"));
    this.#picture.show({ ...this.#rules, scenario: scenario === scenarios[0] ? null : scenario });
  }

  async #start() {
    if (!this.#book) return;
    const { scenario, options, players, strength, isManual } = this.#settings(this.#book);
    const seats = await call("create", {
      ...this.#rules,
      scenario,
      options,
      players,
      strength,
      dice: isManual ? "manual" : "auto",
    });
    remember(seats);
    const seat = ownSeat(seats);
    if (seat && !Object.values(players).includes("link")) return this.#leaveFor(linkTo(seat));
    await showSeatsOf(seats);
    this.onSaved();
  }

  async #startBare() {
    if (!this.#book) return;
    const { scenario, options } = this.#settings(this.#book);
    const seats = await call("create", { ...this.#rules, scenario, options, dice: "manual", empty: true });
    remember(seats);
    this.#leaveFor(`${linkTo(seats.referee)}&analysis=1`);
  }

  /** @param {string} link */
  #leaveFor(link) {
    this.element.inert = true; // The page stays on show for a moment, and must not start a second game.
    go(link);
  }
}

/** @param {Book} book */
function sourcesOf({ reconstructed }) {
  return (
    reconstructed.length > 0 && [
      h("b", `Reconstructed: ${listed(reconstructed.map((one) => COMPONENTS[one]))}.`),
      " They may differ from the printed game. The referee tells you when an answer rests on one.",
    ]
  );
}

/**
 * @param {string} name
 * @param {Schema["Option"]} option
 * @param {string | boolean} value
 */
function optionControl(name, { description, choices }, value) {
  const title = titled(name, description);
  if (typeof value === "boolean")
    return choice({ type: "checkbox", name: `option:${name}`, value: "", checked: value }, title, description);
  const options = choices.map((one) => h("option", { value: String(one), selected: one === value }, spaced(one)));
  const select = h("select", { name: `option:${name}`, "aria-label": title }, options);
  return h("label.pick", h("span.words", h("b", title), h("small", description)), select);
}
