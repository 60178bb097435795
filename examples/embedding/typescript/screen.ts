// Animates the events of the log on a map of text. It knows no game.

import { setTimeout as sleep } from "node:timers/promises";
import type { Schema } from "./api.js";

type Event = Schema["LogEntry"]["events"][number];

const FRAME_MS = 150;
const CELL = 3;

export class Screen {
  private places = new Map<string, string | null>();

  constructor(private readonly hexes: Schema["HexView"][]) {}

  setUp(view: Schema["View"]): void {
    this.places = new Map(view.pieces.map((piece) => [piece.name, piece.place]));
  }

  /** A move takes a frame for each step. The compiler checks that no kind of event is forgotten. */
  async animate(event: Event): Promise<void> {
    switch (event.kind) {
      case "moved":
        for (const place of event.path.slice(1)) {
          for (const piece of event.pieces) this.places.set(piece, place);
          await this.frame(`${event.pieces.join(", ")} -> ${place ?? "out of sight"}`);
        }
        return;
      case "changed":
        return this.frame(`${event.subject ?? "The game"}: ${event.name} is now ${JSON.stringify(event.new)}`);
      case "rolled":
        return this.frame(`${event.name} (${event.dice ?? "a draw"}): ${JSON.stringify(event.value)}`);
      case "fought":
        return this.frame(`A battle for ${event.places.join(", ")}`);
      case "began":
        return this.frame(`== ${event.phase.join(" > ")}`);
      case "ended":
        return this.frame(event.winners.length ? `Won by ${event.winners.join(" and ")}` : "A draw");
      default:
        return event satisfies never;
    }
  }

  /** Each hex shows the start of one piece's name. */
  map(): string {
    const names = new Map([...this.places].map(([piece, place]) => [place, piece]));
    const ranks = (axis: "x" | "y") => [...new Set(this.hexes.map((hex) => hex[axis]))].sort((a, b) => a - b);
    const [columns, rows] = [ranks("x"), ranks("y")];
    const cells = rows.map(() => columns.map(() => ""));
    for (const { name, x, y } of this.hexes) cells[rows.indexOf(y)][columns.indexOf(x)] = names.get(name) ?? ".";
    return cells.map((row) => row.map((cell) => cell.slice(0, CELL).padEnd(CELL + 1)).join("")).join("\n");
  }

  /** In a pipe there is only the caption, and no pause. */
  private async frame(caption: string): Promise<void> {
    if (!process.stdout.isTTY) return show(caption);
    console.clear();
    show(`${this.map()}\n${caption}`);
    await sleep(FRAME_MS);
  }
}

/** A rulebook's text is the designer's, so no control code in it may reach the terminal. */
export function show(text: string): void {
  console.log(text.replace(/[^\n\P{Cc}]/gu, "?"));
}
