// One seat at one game: keeps the page in step with the server.

import { call, download, watch } from "./api.js";
import { Board } from "./board.js";
import { $, button, drawn, fill, h, s, titleOf } from "./dom.js";
import { History } from "./history.js";
import { Overlays } from "./overlays.js";
import { describe, showBoxes, showInspector, showKey, showTracks } from "./panels.js";
import { Play } from "./play.js";
import { Rules } from "./rules.js";
import { coded, Why } from "./why.js";

const TABS = ["Log", "Turn", "Boxes", "Overlays", "Rules", "Key"];
const DIFFERENCES_SHOWN = 12;

export class Table {
  constructor(seat) {
    this.seat = seat;
    this.ask = (name, request) => call(name, { seat, ...request });
    /** The position on show, as a count of actions; null is the present. */
    this.at = null;
    this.queue = Promise.resolve();
    this.waiting = 0;
  }

  get isPast() {
    return this.at !== null;
  }

  async open() {
    const layers = await this.ask("board");
    document.body.replaceChildren($("table").content.cloneNode(true));
    const onPick = (place, piece) =>
      this.task(() => (piece ? this.play.pickPiece(piece) : this.play.pickPlace(place)))();
    this.board = new Board(layers, onPick, (place) => this.snapshot && showInspector(this, place));
    this.makeTabs();
    this.why = new Why(this);
    this.rules = new Rules(this, this.panel.Rules);
    this.overlays = new Overlays(this, this.panel.Overlays);
    this.history = new History(this, this.panel.Log);
    this.play = new Play(this);
    addEventListener("keydown", (event) => event.key === "Escape" && this.task(() => this.play.back(0))());
    await this.task(async () => {
      await this.load();
      const wanted = this.board.points(this.play.wanted());
      this.board.camera.visit(
        wanted.length && wanted.length < 200 ? wanted : this.board.points([...this.board.stacks.keys()]),
      );
    })();
    if (sessionStorage.getItem("new rules") === this.seat) this.select("Log");
    sessionStorage.removeItem("new rules");
    // Once the link is withdrawn, loading the page again shows why, and nothing of the game.
    watch(
      this.seat,
      (status) => this.onStatus(status),
      (error) => (error.error === "denied" ? location.reload() : fill($("banner"), h("p", error.message))),
    );
  }

  /** Other rules may have another map, so the page is built again. It opens at the log, which tells of the change. */
  restart() {
    sessionStorage.setItem("new rules", this.seat);
    location.reload();
    return new Promise(() => {});
  }

  /** Work runs in order. A click that was made on an older position is dropped, so a double click acts once. */
  task(work, { always = false } = {}) {
    return () => {
      const made = this.snapshot?.revision;
      document.body.setAttribute("aria-busy", ++this.waiting > 0);
      return (this.queue = this.queue
        .then(() => (always || made === this.snapshot?.revision) && work())
        .catch((error) => (error.explanation ? this.why.show(error.explanation) : this.why.problem(error)))
        .finally(() => document.body.setAttribute("aria-busy", --this.waiting > 0)));
    };
  }

  /** However often it is called, one reload is queued. */
  refresh() {
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    this.task(() => ((this.isRefreshing = false), this.load()), { always: true })();
  }

  onStatus(status) {
    this.showBanner(status);
    this.task(
      () => {
        if (this.at >= status.count) this.at = null;
        if (status.revision !== this.snapshot?.revision && status.revision !== this.lastSeen) this.refresh();
        this.lastSeen = status.revision;
      },
      { always: true },
    )();
  }

  async load() {
    const before = this.snapshot;
    const snapshot = await this.ask("view", { at: this.at, hexes: !this.hexes, drawing: true });
    if (before && before.rules_digest !== snapshot.rules_digest) return this.restart();
    if (before && before.revision === snapshot.revision && this.shownAt === this.at) return;
    const { view, drawing } = (this.snapshot = snapshot);
    this.shownAt = this.at;
    // Only what is printed on the map is kept. What changes there is drawn, and listed in the key.
    const printed = (hex) => Object.entries(hex.attributes).filter(([name]) => !view.states.includes(`hex.${name}`));
    this.hexes ??= new Map(view.hexes.map((hex) => [hex.name, Object.fromEntries(printed(hex))]));
    this.board.show(drawing);
    // One who is waiting may read on while the other side plays.
    if (before?.may_act || snapshot.may_act || before?.revision === snapshot.revision) this.why.clear();
    this.showHeader();
    this.showBanner(snapshot);
    showTracks(this.panel.Turn, snapshot);
    showBoxes(this.panel.Boxes, this);
    showKey(this.panel.Key, drawing);
    showInspector(this, this.board.cursor);
    await this.play.begin();
    await this.history.update();
    await this.overlays.update();
  }

  /** Acts or undoes, on the position that is on show. */
  async change(name, request) {
    try {
      await this.ask(name, { revision: this.snapshot.revision, ...request });
    } catch (error) {
      if (error.error === "stale") await this.load();
      throw error;
    }
    this.at = null;
    await this.load();
    this.select("Log");
  }

  async undo() {
    try {
      await this.change("undo", {});
    } catch (error) {
      if (error.error !== "undo" || !error.message.includes("force")) throw error;
      if (confirm(`${error.message} Force it? The log will say so.`)) await this.change("undo", { force: true });
    }
  }

  /** Asks first, if the game would come out differently. */
  async takeNewRules() {
    try {
      await this.change("reload", {});
    } catch (error) {
      if (error.error !== "differs") throw error;
      const more = error.differences.length - DIFFERENCES_SHOWN;
      const accept = this.task(() => this.change("reload", { force: true }));
      const dialog = h(
        "dialog",
        { "aria-label": "New rules", onclose: () => dialog.remove() },
        h("h2", "The new rules change what has been played"),
        h(
          "ul.differences",
          error.differences.slice(0, DIFFERENCES_SHOWN).map((line) => h("li", coded(line))),
          more > 0 && h("li", `… and ${more} more.`),
        ),
        h("p.note", "If you accept, the old record is kept as a backup, and every side is told."),
        h(
          "p.row",
          button("Keep the old rules", () => dialog.close(), { class: "primary" }),
          button("Accept the changes", () => (dialog.close(), accept())),
        ),
      );
      document.body.append(dialog);
      dialog.showModal();
    }
  }

  explain(question, at) {
    this.task(async () => this.why.show(await this.ask("why", { question, at })), { always: true })();
  }

  showHeader() {
    const { view, variants, count, may_download: mayDownload, name, may_act: mayAct } = this.snapshot;
    document.title = `${mayAct ? "● " : ""}${view.game}`;
    fill($("title"), [view.game, ...variants].join(" + "));
    fill($("seat"), view.side === "referee" ? "Referee" : `Seen by ${titleOf(view, view.side)}`);
    fill(
      $("tools"),
      button(
        "Undo",
        this.task(() => this.undo()),
        { disabled: count === 0 || this.isPast },
      ),
      mayDownload &&
        button(
          "Download",
          this.task(() => download(this.seat)),
          { title: name },
        ),
    );
  }

  showBanner({ rules, diagnostics, halted }) {
    const faults = diagnostics.map(({ file, line, column, message, excerpt, help }) =>
      [`${file}:${line}:${column}: ${message}`, excerpt, help].filter(Boolean).join("\n    "),
    );
    const reload = button(
      "Play on under the new rules",
      this.task(() => this.takeNewRules()),
      { class: "primary" },
    );
    fill(
      $("banner"),
      rules === "changed" && h("p.row", "The rule files have changed.", reload),
      rules === "broken" && [
        h("p", "The rule files now have faults. The game goes on under its old rules."),
        h("pre", faults.join("\n")),
      ],
      halted && [h("p", "The bot cannot move."), h("pre", halted)],
    );
  }

  counterButton(name, onclick = this.task(() => this.play.pickPiece(name)), attributes = {}) {
    const [markup, about] = [this.board.counters.get(name), describe(this.snapshot, name)];
    if (!markup) return button(name, onclick, attributes);
    const picture = s("svg", { viewBox: "-26 -24 54 49", "aria-hidden": "true" }, drawn(markup));
    const light = () => this.board.light({ pieces: [name] });
    const unlight = () => this.board.light(this.why.lit);
    const events = { onmouseenter: light, onfocus: light, onmouseleave: unlight, onblur: unlight };
    return button(picture, onclick, { class: "counter", "aria-label": about, title: about, ...events, ...attributes });
  }

  makeTabs() {
    this.panel = Object.fromEntries(TABS.map((name) => [name, h("div", { role: "tabpanel", "aria-label": name })]));
    fill($("panels"), Object.values(this.panel));
    fill(
      $("tabs"),
      TABS.map((name) => button(name, () => this.select(name), { role: "tab" })),
    );
    this.select("Turn");
  }

  select(name) {
    for (const tab of $("tabs").children) tab.setAttribute("aria-selected", tab.textContent === name);
    for (const [own, panel] of Object.entries(this.panel)) panel.hidden = own !== name;
    return $("tabs");
  }
}
