// What is always in sight: whether the work is saved, and what the compiler makes of it.

/** @import { Schema } from "./api.js" */
/** @import { Bench } from "./bench.js" */
import { refusal } from "../api.js";
import { button, coded, fill, h } from "../dom.js";

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Bench} bench */
export function savingState({ store }) {
  const element = h("p.saving", { role: "status" });
  store.watch(["saving", "isTyping", "failure"], ({ saving, isTyping, failure, project }) => {
    element.textContent = saving || isTyping ? "Saving…" : failure ? "Not saved" : "Saved";
    element.title = `Every change is saved at once, as ordinary files in ${project.id} in the served folder.`;
    element.classList.toggle("failed", !saving && failure !== null);
  });
  return element;
}

/** @param {Bench} bench */
export function notices(bench) {
  const { store } = bench;
  const element = h("div.trouble", { role: "alert" });
  const reload = () => bench.reopen().catch((thrown) => store.set({ failure: refusal(thrown) }));
  store.watch(["failure", "isStale"], ({ failure, isStale }) => {
    const message = failure?.message ?? (isStale && "Another program has changed these files.");
    const dismiss = failure && button("Dismiss", () => store.set({ failure: null }));
    fill(element, message && h("p", coded(message)), isStale ? button("Read the files again", reload) : dismiss);
  });
  return element;
}

/** @param {Bench} bench */
export function problems(bench) {
  const [summary, list] = [h("summary", { role: "status" }), h("ul")];
  const element = h("details.problems", { open: true, "aria-label": "Problems" }, summary, list);
  bench.store.watch(["findings", "isChecking"], ({ findings, isChecking }) => {
    const errors = (findings ?? []).filter((one) => one.diagnostic.severity === "error").length;
    const warnings = (findings ?? []).length - errors;
    const counts = [errors && counted(errors, "error"), warnings && counted(warnings, "warning")].filter(Boolean);
    const verdict = errors ? "The game cannot be played until every error is mended." : "The game can be played.";
    element.dataset.state = isChecking ? "checking" : errors ? "error" : warnings ? "warning" : "sound";
    fill(summary, isChecking ? "Checking…" : [h("b", counts.join(", ") || "No problems", "."), " ", verdict]);
    fill(
      list,
      findings?.map((one) => finding(bench, one)),
    );
  });
  return element;
}

/**
 * @param {Bench} bench
 * @param {Schema["Finding"]} finding
 */
function finding({ store }, { diagnostic, own_file: file, hexes }) {
  const { severity, line, message, help } = diagnostic;
  if (hexes.length) {
    const show = button("Show on the map", () => store.set({ tab: "map", place: { message, hexes } }));
    return h("li", { "data-severity": severity }, show, h("span", message));
  }
  const where = `${file || diagnostic.file}, line ${line}`;
  const place = file ? button(where, () => store.set({ tab: "rules", spot: { file, line } })) : h("span", where);
  return h("li", { "data-severity": severity }, place, h("span", coded(message), " ", h("small", coded(help))));
}
