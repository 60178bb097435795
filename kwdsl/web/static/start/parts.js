// Words and controls that the start page and the Seats dialog share.

/** @import { Schema } from "../api.js" */
/** @import { Child } from "../dom.js" */
import { refusal } from "../api.js";
import { capital, fill, h } from "../dom.js";

/** @type {Record<Schema["Seats"]["bot"], string>} */
export const BOT_PLAYS = {
  doctrine: "It follows this game's doctrine, the rulebook's own advice on good play.",
  search: "It searches ahead, since this rulebook gives it no doctrine. That suits short games.",
};

/** @type {Record<NonNullable<Schema["Seats"]["strength"]>, string>} */
export const STRENGTHS = { quick: "Quick", normal: "Normal", strong: "Strong" };

/** @param {string[]} words */
export const listed = (words) => new Intl.ListFormat("en-GB").format(words);

/**
 * The name of a scenario or an option, as a title. A word that its description writes in capitals is written so too.
 * @param {string} name
 */
export function titled(name, description = "") {
  const initialisms = new Set(description.match(/\b[A-Z]{2,}\b/g));
  const words = name.split(/[-_]/).map((word) => (initialisms.has(word.toUpperCase()) ? word.toUpperCase() : word));
  return capital(words.join(" "));
}

/** A place for a refusal's message. It takes no room while it is empty. */
export const problemBox = () => h("p.problem", { role: "alert" });

/**
 * Does some work. If a call in it is refused, `box` says why.
 * @param {HTMLElement} box
 * @param {() => Promise<unknown>} work
 */
export async function attempt(box, work) {
  fill(box);
  try {
    await work();
  } catch (thrown) {
    fill(box, refusal(thrown).message);
    box.scrollIntoView({ block: "nearest" });
  }
}

/**
 * A handler that ignores an event while it is still busy with the last, so that a double click acts once.
 * @param {(event: Event) => Promise<unknown>} work
 */
export function oneAtATime(work) {
  let isBusy = false;
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await work(event).finally(() => (isBusy = false));
  };
}

let notes = 0;

/**
 * A radio button or a check box, named by its title and described by its note.
 * @param {{ type: "radio" | "checkbox", name: string, value: string, checked: boolean }} attributes
 * @param {string} title
 * @param {Child} [note]
 * @param {Child} [picture]
 */
export function choice(attributes, title, note, picture) {
  const id = `note-${++notes}`;
  const input = h("input", { ...attributes, "aria-label": title, "aria-describedby": id });
  return h("label.pick", input, h("span.words", h("b", title), h("small", { id }, note)), picture);
}

/**
 * What a game or a variant says of itself; or its first fault, if it cannot be read.
 * @param {Schema["Listed"]} entry
 */
export function about({ description, diagnostics, id }) {
  const [fault] = diagnostics;
  if (!fault) return description || id;
  return h(
    "span.unreadable",
    `Cannot be read. ${fault.file}:${fault.line}:${fault.column}: ${fault.message} ${fault.help}`,
  );
}
