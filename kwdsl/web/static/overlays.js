// The rulebook's own sets of hexes and lines, drawn over the map.

import { capital, fill, h, s, titleOf } from "./dom.js";
import { walk } from "./why.js";

const TONES = 4;

export class Overlays {
  constructor(table, panel) {
    Object.assign(this, { table, panel, on: new Map() });
  }

  /** Those that need a side or a piece are offered once for each side. */
  offered() {
    const { view } = this.table.snapshot;
    return view.overlays.flatMap(({ name, reads, about }) => {
      const isLine = about !== "" && about !== "side";
      return (about ? view.sides : [null]).map((side) => {
        const subject = isLine ? `each ${titleOf(view, side)} ${about}` : side && titleOf(view, side);
        const caption = capital(reads.replace(/\{\w+\}/g, () => subject).replace(/^the /, ""));
        return { id: `${name} ${side}`, name, about, side, isLine, caption };
      });
    });
  }

  async update() {
    const offered = this.offered();
    const ticks = (isLine) =>
      offered.filter((overlay) => overlay.isLine === isLine).map((overlay) => this.tick(overlay));
    const list = (title, items) => items.length > 0 && [h("h3", title), items];
    const shown = [];
    for (const overlay of offered.filter(({ id }) => this.on.has(id))) {
      const state = this.on.get(overlay.id);
      try {
        shown.push(await (overlay.isLine ? this.lines(overlay, state) : this.area(overlay, state)));
      } catch (error) {
        state.note = error.message;
      }
    }
    fill(this.table.board.layer.overlay, shown);
    const focused = this.panel.contains(document.activeElement) && document.activeElement.value;
    fill(
      this.panel,
      list("Lines", ticks(true)),
      list("Areas", ticks(false)),
      !offered.length && h("p.note", "This rulebook names none."),
    );
    [...this.panel.querySelectorAll("input")].find((input) => input.value === focused)?.focus();
  }

  tick({ id, caption, isLine }) {
    const state = this.on.get(id);
    const onchange = this.table.task(
      () => {
        const used = [...this.on.values()].map(({ tone }) => tone);
        const tone = [...Array(TONES).keys()].find((one) => !used.includes(one)) ?? this.on.size % TONES;
        if (!this.on.delete(id)) this.on.set(id, { tone });
        return this.update();
      },
      { always: true },
    );
    const sample =
      state &&
      !isLine &&
      s("svg.sample", { viewBox: "0 0 36 24" }, s(`rect.area.tone${state.tone}`, { width: 36, height: 24 }));
    return h(
      "label.tick",
      h("input", { type: "checkbox", value: id, checked: Boolean(state), onchange }),
      sample,
      h("span", caption, state?.note && h("small", state.note)),
    );
  }

  ask(question) {
    return this.table.ask("why", { question, at: this.table.at });
  }

  async area({ name, side }, state) {
    const { value, verdict } = await this.ask(side ? `${name}(${side})` : name);
    state.note = verdict === "unknown" ? "Unknown: it rests on a secret." : `${value?.length ?? 0} hexes`;
    return s(`path.area.tone${state.tone}`, { d: this.table.board.outline(value ?? []) });
  }

  async lines({ name, about, side }, state) {
    const { board, snapshot } = this.table;
    const isWanted = (piece) =>
      piece.type === about && piece.attributes.side === side && !piece.hidden && board.centres.has(piece.place);
    const pieces = snapshot.view.pieces.filter(isWanted);
    const answers = await Promise.all(pieces.map((piece) => this.ask(`${name}(${piece.name})`)));
    const count = (value) => answers.filter((answer) => answer.value === value).length;
    state.note = `${count(true)} yes (solid), ${count(false)} no (dashed, ringed)${count(null) ? `, ${count(null)} unknown` : ""}`;
    return answers.map(({ value, reasons }, index) => {
      const ways = walk(reasons)
        .map((reason) => reason.hexes)
        .filter((hexes) => board.isChain(hexes));
      const [way] = ways.toSorted((one, other) => other.length - one.length);
      const [cx, cy] = board.centres.get(pieces[index].place);
      return [
        way && board.line(way, value ? "traced" : "barred"),
        value === false && s("g.barred", s("circle.ring", { cx, cy, r: 35 })),
      ];
    });
  }
}
