// A tab that names the project's files.

/** @import { Bench, Tab } from "./bench.js" */
import { fill, h } from "../dom.js";

/**
 * @param {Bench} bench
 * @returns {Tab}
 */
export function tab(bench) {
  const element = h("p.empty");
  const load = async () => fill(element, `Edit these files by hand: ${Object.keys(bench.project.stamps).join(", ")}.`);
  return { element, load };
}
