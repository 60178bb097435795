// "Play this": the start page, with the project picked.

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
    if (!bench.store.state.failure) location.assign(`#${new URLSearchParams({ play: bench.project.id })}`);
  });
  return button("Play this", play, { class: "primary" });
}
