// The list of saved games.

/** @import { Schema } from "../api.js" */
import { call, download, refusal, site, upload } from "../api.js";
import { button, confirmed, fill, h } from "../dom.js";
import { go, scrollUpTo } from "../framing.js";
import { linkTo, ownSeat, remember, remembered } from "./links.js";
import { attempt, listed, oneAtATime, problemBox, titled } from "./parts.js";
import { showSeats, showSeatsOf } from "./seats.js";

/** @typedef {Schema["Saved"]} Saved */

const PLAYERS = { here: "at this screen", link: "by link", bot: "the bot" };
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** A list that is longer than this has a search box. */
const FEW = 6;

/** @param {Saved} saved */
const nameOf = (saved) => saved.name.replace(/\.json$/, "");

/** @param {Schema["Summary"]} summary */
function standing({ actor, winners, titles }) {
  if (actor === null)
    return winners.length ? `${winners.map((side) => titles[side]).join(" and ")} won` : "Ended in a draw";
  return Object.hasOwn(titles, actor) ? `${titles[actor]} to act` : "A die or a draw is awaited";
}

/** @param {Saved} saved */
function details({ summary, players }) {
  if (!summary) return h("span", "Reading the record…");
  const titles = { ...summary.titles, ...summary.seats };
  const who = Object.entries(players).map(([side, player]) => `${titles[side]}: ${PLAYERS[player]}`);
  const variants = summary.variants.length > 0 && ` with ${listed(summary.variants)}`;
  return [
    h("span", summary.game, variants, summary.scenario && ` · ${titled(summary.scenario)}`),
    h("span", summary.turn && `${summary.turn} · `, h("b", standing(summary))),
    h("span", who.join(" · ")),
  ];
}

export class SavedGames {
  /** @type {Row[]} */
  #rows = [];
  #list = h("ul");
  #hint = h("p.aside");
  #problem = problemBox();
  #search = h("input", {
    type: "search",
    placeholder: "Find a game",
    "aria-label": "Find a game",
    oninput: () => this.update(),
  });
  #file = h("input", { type: "file", hidden: true, onchange: () => attempt(this.#problem, () => this.#upload()) });
  #title = h("h2", { tabindex: -1 }, "Saved games");
  /** It takes the page down to the list. */
  shortcut = button("Saved games", () => {
    scrollUpTo(this.element);
    this.#title.focus({ preventScroll: true });
  });
  isHost = false;

  /** @param {string} key */
  constructor(key) {
    this.key = key;
    const head = h(
      "div.head",
      this.#title,
      this.#search,
      button(site ? "Open a record" : "Upload a record", () => this.#file.click()),
      this.#file,
    );
    this.element = h("section.saved", { "aria-label": "Saved games" }, head, this.#problem, this.#list, this.#hint);
  }

  /**
   * Lists the games at once, and then asks in turn for each summary that the server has yet to make.
   * @param {Saved[] | null} saved It is null for anyone but the host.
   */
  async show(saved) {
    this.isHost = saved !== null;
    const known = saved ?? remembered().map((one) => ({ ...one, modified: null, players: {}, summary: null }));
    const rows = (this.#rows = known.map((one) => new Row(this, one)));
    fill(
      this.#list,
      rows.map((row) => row.element),
    );
    this.update();
    for (const row of rows) if (rows === this.#rows && !row.saved.summary) await row.summarize();
  }

  refresh() {
    return attempt(this.#problem, async () => void this.show((await call("catalogue", { key: this.key })).saved));
  }

  /** After a row or the search has changed. */
  update() {
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const kept = this.#rows.filter((row) => row.state === "listed");
    for (const row of this.#rows) {
      const isFound = row.state === "deleted" || words.every((word) => row.text.includes(word));
      row.element.hidden = row.state === "unknown" || !isFound;
    }
    this.#search.hidden = kept.length <= FEW && !this.#search.value;
    fill(this.shortcut, kept.length ? `Saved games (${kept.length})` : "Saved games");
    fill(
      this.#hint,
      !kept.length && "There are none yet. A game is saved after every action. ",
      kept.length > 0 && kept.every((row) => row.element.hidden) && "No saved game has those words. ",
      site?.isKept && "Games are kept only in this browser, and go if its data is cleared. Download any that matter. ",
      !this.isHost && [
        "Only games started in this browser are listed. To see them all, and to rename or delete one, open the link that ",
        h("code", "kwdsl serve"),
        " printed.",
      ],
    );
  }

  async #upload() {
    const [file] = this.#file.files ?? [];
    if (!file) return;
    const seats = await upload(this.key, file).finally(() => (this.#file.value = ""));
    remember(seats);
    await showSeatsOf(seats);
    await this.refresh();
  }
}

class Row {
  element = h("li");
  /** @type {"listed" | "deleted" | "unknown"} A game that this browser remembers may be unknown to the server. */
  state = "listed";
  #heading = h("div.name");
  #details = h("div.details");
  #problem = problemBox();

  /**
   * @param {SavedGames} list
   * @param {Saved} saved
   */
  constructor(list, saved) {
    this.list = list;
    this.saved = saved;
    this.#show();
  }

  /** What a search looks in. */
  get text() {
    return `${this.#heading.textContent} ${this.#details.textContent}`.toLowerCase();
  }

  get #request() {
    return { key: this.list.key, seat: this.saved.referee };
  }

  #show() {
    this.#showWords();
    fill(
      this.element,
      h("div.about", this.#heading, this.#details),
      h(
        "div.buttons",
        this.#button("Open", () => this.#resume(), "resume"),
        this.#button("Seats", () => this.#seats()),
        this.#button("Download", () => download(this.saved.referee)),
        this.list.isHost && [
          this.#button("Rename", async () => this.#rename()),
          this.#button("Delete", () => this.#delete()),
        ],
      ),
      this.#problem,
    );
  }

  #showWords() {
    const { modified } = this.saved;
    fill(
      this.#heading,
      h("h3", nameOf(this.saved)),
      modified && h("time", { datetime: modified }, DATE.format(new Date(modified))),
    );
    fill(this.#details, details(this.saved));
  }

  /**
   * @param {string} label
   * @param {() => Promise<unknown>} work
   * @param {string} [style]
   */
  #button(label, work, style) {
    const attributes = { "aria-label": `${label}: ${nameOf(this.saved)}`, "data-does": label, class: style };
    return button(
      label,
      oneAtATime(() => attempt(this.#problem, work)),
      attributes,
    );
  }

  /** @param {string} label */
  #focus(label) {
    /** @type {HTMLElement | null} */ (this.element.querySelector(`[data-does="${label}"]`))?.focus();
  }

  async summarize() {
    const reply = await call("summarize", { seat: this.saved.referee }).catch(refusal);
    if (reply instanceof Error) {
      if (reply.code === "denied" && this.state === "listed") this.state = "unknown";
      fill(this.#details, h("span.unreadable", `Cannot be read. ${reply.message}`));
    } else {
      // The name is the row's own, since the game may have been renamed while its record was being read.
      this.saved = { ...reply, name: this.list.isHost ? this.saved.name : reply.name };
      this.#showWords();
    }
    this.list.update();
  }

  async #resume() {
    const seats = await call("seats", { seat: this.saved.referee });
    const seat = ownSeat(seats);
    if (seat) go(linkTo(seat));
    else await this.#seats();
  }

  async #seats() {
    const referee = await showSeats(this.saved.referee);
    this.saved = { ...this.saved, referee };
    this.summarize(); // Not awaited, or the button would be deaf until the server had answered.
  }

  #rename() {
    const input = h("input", { value: nameOf(this.saved), "aria-label": "New name", autocomplete: "off" });
    const dialog = h("dialog.renaming", { "aria-label": "Rename the game" });
    const problem = problemBox();
    const rename = async () => {
      const { name } = await call("rename", { ...this.#request, name: input.value });
      this.saved = { ...this.saved, name };
      dialog.close();
      this.#show();
      this.#focus("Rename");
    };
    const form = h(
      "form",
      { onsubmit: oneAtATime(() => attempt(problem, rename)) },
      h("h2", "Rename the game"),
      input,
      !site && h("small", "Its file takes the new name. Its links go on working."),
      problem,
      h(
        "p.buttons",
        h("button.primary", { type: "submit" }, "Rename"),
        button("Cancel", () => dialog.close()),
      ),
    );
    dialog.append(form);
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
    input.select();
  }

  async #delete() {
    const name = nameOf(this.saved);
    const body = [
      h("div.doomed", this.saved.summary && details(this.saved)),
      h(
        "p",
        "Any table that is open on it closes. ",
        site
          ? "Once you leave this page, it cannot be brought back."
          : ["Its files are moved to ", h("code", ".kwdsl/deleted"), " in the folder of games."],
      ),
    ];
    if (!(await confirmed(`Delete “${name}”?`, body, "Delete the game", "Keep it"))) return;
    await call("delete", this.#request);
    this.state = "deleted";
    const undo = this.#button("Undo", () => this.#restore());
    fill(
      this.element,
      h("p.about", { role: "status" }, `“${name}” was deleted.`),
      h("div.buttons", undo),
      this.#problem,
    );
    this.list.update();
    undo.focus();
  }

  async #restore() {
    const { name } = await call("restore", this.#request);
    this.saved = { ...this.saved, name };
    this.state = "listed";
    this.#show();
    this.#focus("Open");
    await this.summarize();
  }
}
