// "Play this": the start page, with the project picked, and the scenario that is on show.

/** @import { Bench } from "./bench.js" */
import { button } from "../dom.js";
import { oneAtATime } from "../start/parts.js";

/**
 * @param {Bench} bench
 * @param {() => Promise<unknown>} flush
 */
export function playButton(bench, flush) {
  const play = oneAtATime(async () => {
    bench.store.set({ failure: null });
    await flush();
    const { failure, tab } = bench.store.state;
    const link = new URLSearchParams({ play: bench.project.id });
    if (tab === "scenarios") link.set("scenario", bench.link.get("scenario") ?? "");
    if (!failure) location.assign(`#${link}`);
  });
  return button("Play this", play, { class: "primary" });
}
