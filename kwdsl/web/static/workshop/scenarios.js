// The Scenarios tab: each scenario's set-up, with its title, its last turn and its reinforcements.

/** @import { Schema } from "./api.js" */
/** @import { Bench, Tab } from "./bench.js" */
import { Refusal, refusal } from "../api.js";
import { button, coded, confirmed, drawn, fill, h } from "../dom.js";
import { oneAtATime, titled } from "../start/parts.js";
import { field, formDialog } from "./entrances.js";
import { arrivals, boards } from "./visits.js";

/** @param {Bench} bench */
export const tab = (bench) => new Scenarios(bench);

/** @implements {Tab} */
class Scenarios {
  /** @type {Schema["Scenarios"]} */
  #all = { own: [], others: {}, has_turns: false, has_last_turn: false };
  #name = "";
  /** @type {string[]} What was said of the scenario on show when it was saved from the board. */
  #notes = [];
  #saving = Promise.resolve();
  #list = h("nav.list");
  #form = h("section");
  element = h("div.scenarios", this.#list, this.#form);

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const arrival = arrivals.get(bench.project.id);
    arrivals.set(bench.project.id, null);
    if (arrival) [this.#name, this.#notes] = [arrival.name, arrival.notes];
  }

  async load() {
    this.#all = await this.bench.ask("scenarios");
    const scenario = this.#all.own.find(({ name }) => name === this.#name) ?? this.#all.own[0];
    this.#name = scenario?.name ?? "";
    this.#showList();
    if (scenario) return this.#show(scenario, await this.bench.ask("outset", { name: scenario.name }));
    const about = "A scenario starts from a position that you set up on the analysis board.";
    const more =
      "It has a title, and may have a last turn and reinforcements. The start page offers it to the players.";
    fill(this.#form, h("div.empty", h("p", about), h("p", more), h("p", this.#newButton("primary"))));
  }

  async flush() {
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    await this.#saving;
  }

  /** @param {() => Promise<unknown>} work */
  #attempt(work) {
    return work().catch((thrown) => this.bench.store.set({ failure: refusal(thrown) }));
  }

  #showList() {
    const open = (/** @type {string} */ name) => () => {
      [this.#name, this.#notes] = [name, []];
      this.#attempt(() => this.load());
    };
    this.bench.link.set("scenario", this.#name);
    this.#list.hidden = !this.#all.own.length;
    fill(
      this.#list,
      this.#all.own.map(({ name }) =>
        button(titled(name), open(name), { "aria-current": name === this.#name && "true" }),
      ),
      this.#newButton("new"),
    );
  }

  /** @param {string} look */
  #newButton(look) {
    const ask = () => {
      const names = [...Object.keys(this.#all.others), ...this.#all.own.map(({ name }) => name)];
      const options = names.map((value) => h("option", { value }, `The set-up of ${titled(value)}`));
      const from = h("select", options, new Option("A bare map", ""));
      const about =
        "Place the counters and pick the turn on the board that opens. Then press Save as a scenario there.";
      formDialog("New scenario", about, field("Start from", from), "Open the board", () => this.#openBoard(from.value));
    };
    return button("New scenario…", ask, { class: look });
  }

  /**
   * @param {string} from A scenario's name, or nothing for a bare map.
   * @param {string} [scenario] One whose set-up is to be replaced.
   */
  async #openBoard(from, scenario) {
    const { seat } = await this.bench.ask("open_board", { name: from || null, empty: !from });
    boards.set(seat, { project: this.bench.project.id, scenario });
    location.assign(`#seat=${seat}&analysis=1`);
  }

  /**
   * @param {Schema["Scenario"]} scenario
   * @param {Schema["Outset"]} outset
   */
  #show(scenario, outset) {
    const first = outset.turn ?? 0;
    const title = h("input", {
      type: "text",
      value: scenario.name.replaceAll("-", " "),
      required: true,
      maxlength: 60,
    });
    const about = h("input", { type: "text", value: scenario.about });
    const usual =
      scenario.last_turn === null && outset.last_turn !== null ? `${outset.last_turn}, as usual` : "As usual";
    const last = h("input", { type: "number", min: first, value: scenario.last_turn, placeholder: usual });
    const [rows, unfinished] = [h("tbody"), h("div", { role: "status" })];
    const picture = h("div.picture", drawn(outset.svg).firstElementChild);
    // A save may rename the scenario, so each waits for the last. A refused form stays as it was typed, to be mended.
    const save = () => (this.#saving = this.#saving.then(send));
    const send = async () => {
      const due = [...rows.rows].map((row) => [...row.querySelectorAll("input")].map((input) => input.value.trim()));
      const lacking = due.filter((row) => row[0] && !row.every(Boolean));
      fill(
        unfinished,
        lacking.map(([piece, turn]) => h("p.remark", `${piece} is not saved until it has a ${turn ? "hex" : "turn"}.`)),
      );
      const request = {
        name: scenario.name,
        title: title.value.trim(),
        about: about.value,
        last_turn: last.value ? last.valueAsNumber : null,
        arrivals: due
          .filter((row) => row.every(Boolean))
          .map(([piece, turn, place]) => ({ piece, turn: +turn, place })),
      };
      const reply = await this.bench.save("edit_scenario", request);
      if (reply instanceof Refusal) return;
      if (this.#name === scenario.name) this.#name = reply.name;
      scenario.name = reply.name;
      this.#showList();
      const drawing = this.bench.ask("outset", { name: reply.name });
      drawing.then(({ svg }) => fill(picture, drawn(svg).firstElementChild), refusal);
    };
    /** @param {Schema["Arrival"]} arrival */
    const addRow = ({ piece, turn, place }) => {
      const counter = h("input", { type: "text", list: "counter-ids", value: piece, "aria-label": "Counter" });
      const when = h("input", { type: "number", min: first + 1, value: turn, "aria-label": "Turn" });
      const where = h("input", { type: "text", value: place, placeholder: "Number or name", "aria-label": "Hex" });
      // A counter that was set up on the map arrives where it was put, unless another hex is typed.
      counter.onchange = () =>
        (where.value ||= outset.on_map.includes(counter.value) ? outset.places[counter.value] : "");
      const remove = button("Remove", () => (row.remove(), save()), { class: "quiet" });
      const row = h(
        "tr",
        [counter, when, where, remove].map((control) => h("td", control)),
      );
      rows.append(row);
      return counter;
    };
    scenario.arrivals.forEach(addRow);
    const ids = Object.entries(outset.places).map(([value, place]) => h("option", { value }, place));
    const reinforcements = [
      h("h3", "Reinforcements"),
      h("p.note", "Each is held off the map until its turn begins. If the enemy holds its hex then, it waits a turn."),
      h(
        "table",
        h(
          "thead",
          h(
            "tr",
            ["Counter", "Turn", "Hex"].map((text) => h("th", text)),
          ),
        ),
        rows,
      ),
      unfinished,
      h("datalist", { id: "counter-ids" }, ids),
      h(
        "p",
        button("Add a reinforcement", () => addRow({ piece: "", turn: first + 1, place: "" }).focus()),
      ),
    ];
    const fields = h(
      "div.entries",
      { onchange: save },
      this.#notes.map((note) => h("p.remark", coded(note))),
      field("Title", title),
      field("Description, for the start page", about),
      this.#all.has_last_turn
        ? field("Last turn", last)
        : h("p.note", "These rules have no last_turn, so only a rule of your own can end the scenario sooner."),
      this.#all.has_turns ? reinforcements : h("p.note", "These rules count no turn for reinforcements to arrive on."),
    );
    const starts = `It starts at: ${[outset.turn !== null && `Turn ${outset.turn}`, outset.when].filter(Boolean).join(", ")}.`;
    fill(this.#form, fields, h("div.outset", picture, h("p.note", starts), this.#buttons(scenario)));
  }

  /** @param {Schema["Scenario"]} scenario */
  #buttons(scenario) {
    const { bench } = this;
    const setUp = async () => (await this.flush(), this.#openBoard(scenario.name, scenario.name));
    const remove = async () => {
      const body = h(
        "p",
        "Its set-up and its rules are deleted from the files. Games of it that are saved still open.",
      );
      if (!(await confirmed(`Delete ${titled(scenario.name)}?`, body, "Delete it"))) return;
      this.#notes = [];
      if (!((await bench.save("delete_scenario", { name: scenario.name })) instanceof Refusal)) await this.load();
    };
    const asText = () => bench.store.set({ spot: { file: scenario.file, line: scenario.line }, tab: "rules" });
    return h(
      "p.row",
      button(
        "Change the set-up",
        oneAtATime(() => this.#attempt(setUp)),
      ),
      button("Edit as text", asText, { title: "To give it rules of its own, such as how it is won" }),
      button("Delete", () => this.#attempt(remove)),
    );
  }
}
