// Plays the first side of any game for one turn against the bot, and animates what happens.
// A game that has no state named `turn` is played to its end.
// Usage: node build/client.js ADDRESS GAME

import { Referee } from "./api.js";
import { Screen, show } from "./screen.js";

const ACTIONS_PER_PHASE = 2;

const [address, game] = process.argv.slice(2);
const referee = new Referee(address);

/** Builds an action from the last choice at each step. It stops the phase if it is `tired` and may do so. */
async function pick(seat: string, tired: boolean): Promise<string> {
  for (let text = ""; ;) {
    const { choices } = await referee.call("choices", { seat, text });
    const wanted = choices.filter((choice) => choice.proven && (tired ? choice.word === "done" : !choice.free));
    const choice = wanted.filter((one) => one.word !== "done").at(-1) ?? wanted[0] ?? choices[0];
    if (choice.complete) return choice.text;
    text = choice.text;
  }
}

const [side, ...others] = Object.keys((await referee.call("describe", { game })).sides);
const players = Object.fromEntries(others.map((other) => [other, "bot" as const]));
const seats = await referee.call("create", { game, players, seed: 1 });
const seat = seats.sides[side];
const start = (await referee.call("view", { seat, at: 0 })).view;
const screen = new Screen(start.hexes);
const taken = new Map<string, number>();
let shown = 0;

for await (const status of referee.watch({ seat })) {
  if (status.halted) throw new Error(status.halted);
  // The bot may have moved on since this status, so one snapshot says how far to animate and whether to act.
  const { count, may_act, revision, view } = await referee.call("view", { seat, hexes: false });
  if (count > shown) screen.setUp((await referee.call("view", { seat, at: shown, hexes: false })).view);
  const { entries } = await referee.call("log", { seat, since: shown, at: count });
  for (const event of entries.flatMap((entry) => entry.events)) await screen.animate(event);
  shown = count;
  if (view.outcome || (may_act && view.tracks.turn !== start.tracks.turn)) break;
  if (may_act) {
    const phase = view.phase.join();
    taken.set(phase, (taken.get(phase) ?? 0) + 1);
    const action = await pick(seat, (taken.get(phase) ?? 0) > ACTIONS_PER_PHASE);
    await referee.call("act", { seat, revision, action });
  }
}
show(`${screen.map()}\nThe game is saved as ${seats.name}, after ${shown} actions.`);
