// The log, and the slider that steps through it.

import { $, button, fill, h, titleOf } from "./dom.js";
import { coded } from "./why.js";

const PAGE = 25;
const isNote = (entry) => entry.actor === "referee" && !entry.edit;
const isPlayed = (entry) => !entry.undone && !isNote(entry);

export class History {
  constructor(table, panel) {
    Object.assign(this, { table, panel, entries: [], since: 0, count: 0 });
    this.slider = h("input", {
      type: "range",
      min: 0,
      "aria-label": "History",
      oninput: () => this.go(Number(this.slider.value)),
    });
    this.label = h("output");
    const step = (by) => () => this.go((table.at ?? table.snapshot.count) + by);
    fill(
      $("history"),
      button("◀", step(-1), { "aria-label": "Previous position" }),
      this.slider,
      button("▶", step(1), { "aria-label": "Next position" }),
      this.label,
    );
  }

  go(at) {
    this.table.at = at === null || at >= this.table.snapshot.count ? null : Math.max(0, at);
    this.table.refresh();
  }

  /** Fetches only what is new, unless the last entry known has been taken back or another side is looking. */
  async update() {
    const { count, view, revision } = this.table.snapshot;
    const at = this.table.at ?? count;
    Object.assign(this.slider, { max: count, value: at });
    this.label.textContent = at === count ? `${count} played` : `After ${at} of ${count}`;
    if (revision !== this.revision || view.side !== this.side) {
      const goesOn = view.side === this.side && count > this.count && count - this.count < PAGE && this.count > 0;
      const fresh = goesOn ? await this.fetch(this.count - 1, count) : [];
      const known = this.entries.findLast(isPlayed);
      const overlap = fresh.findIndex(isPlayed);
      if (goesOn && fresh[overlap]?.action === known?.action) {
        this.entries = [...this.entries.slice(0, this.entries.indexOf(known)), ...fresh.slice(overlap)];
      } else {
        this.entries = await this.fetch((this.since = Math.max(0, count - PAGE)), count);
      }
      Object.assign(this, {
        revision,
        side: view.side,
        count: this.entries.findLast(isPlayed)?.number ?? 0,
      });
    }
    this.show();
  }

  async fetch(since, until) {
    return (await this.table.ask("log", { since, limit: Math.max(1, until - since) })).entries;
  }

  show() {
    const { table } = this;
    const earlier = table.task(async () => {
      const since = Math.max(0, this.since - 4 * PAGE);
      if (since < this.since) this.entries = [...(await this.fetch(since, this.since)), ...this.entries];
      this.since = since;
      this.show();
    });
    const newest = this.entries.toReversed();
    const rows = newest.map((entry, index) => [
      String(entry.phase) !== String(newest[index - 1]?.phase) && h("li.phase", entry.phase.slice(-2).join(" › ")),
      this.row(entry),
    ]);
    fill(
      this.panel,
      rows.length ? h("ol.log", rows) : h("p.note", "Nothing has been played yet."),
      this.since > 0 && button("Earlier", earlier),
    );
  }

  row(entry) {
    const { table } = this;
    const { number, actor, action, effects, undone, by_referee: byReferee } = entry;
    if (entry.edit && undone) return h("li", h("del", `Referee: ${action}`), " taken back");
    if (actor === "referee") return h("li.remark", h("b", "Referee"), " ", coded(action));
    const side = actor === "chance" ? "⚄" : titleOf(table.snapshot.view, actor);
    const who = byReferee ? `Referee, for ${side}:` : side;
    if (undone) return h("li", h("del", `${who} ${action}`), " taken back");
    const lines = effects
      .filter((effect) => !effect.minor)
      .map(({ text, rule, question }) =>
        h(
          "li",
          button(text, () => (question ? table.explain(question, number) : table.rules.open(rule)), {
            class: "effect",
          }),
          h("small", ` [${rule}]`),
        ),
      );
    const open = button(
      [h("small", String(number)), " ", h("b", who), " ", action],
      () => table.explain(action, number - 1),
      { class: "entry" },
    );
    return h("li", { "aria-current": number === table.at && "step" }, open, h("ul", lines));
  }
}
