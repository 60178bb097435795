// The ways into the workshop from the start page.

/** @import { Schema } from "../api.js" */
/** @import { Child } from "../dom.js" */
import { button, h } from "../dom.js";
import { attempt, oneAtATime, problemBox } from "../start/parts.js";
import { call } from "./api.js";
import { numberingFields } from "./numbering.js";

const MOST_ON_COVER = 3;

/** @typedef {Awaited<ReturnType<typeof editLinks>>} Entrances */

/**
 * @param {string} project
 * @param {Record<string, string>} [more]
 */
export const workshopLink = (project, more) => `#${new URLSearchParams({ workshop: project, ...more })}`;

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", label, control);

/** @param {string} value */
export const nameInput = (value) => h("input", { type: "text", value, required: true, maxlength: 80, autofocus: true });

/**
 * A form in a modal dialog. It closes once `submit` has succeeded, and shows a refusal otherwise.
 * @param {string} title
 * @param {Child} about
 * @param {Child} fields
 * @param {string} accept
 * @param {() => Promise<unknown>} submit
 */
export function formDialog(title, about, fields, accept, submit) {
  const problem = problemBox();
  problem.classList.add("error");
  const onsubmit = oneAtATime(() => attempt(problem, () => submit().then(() => dialog.close())));
  const cancel = button("Cancel", () => dialog.close());
  const buttons = h("p.row", h("button.primary", { type: "submit" }, accept), cancel);
  const form = h("form", { onsubmit }, h("p.note", about), h("div.entries", fields), problem, buttons);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", title), form);
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
}

/** @param {Schema["Listed"]} game */
function makeVariant(game) {
  const name = nameInput("My copy");
  const bases = [game, ...game.variants].map(({ id, title }) => h("option", { value: id }, title));
  const base = h("select", bases);
  const about = `Correct the map, counters and tables from your printed copy, change rules, or add scenarios.
    The variant holds only your changes, and the game itself stays as it is.`;
  formDialog("Make a variant", about, [field("Name", name), field("Start from", base)], "Make it", async () => {
    const made = await call("new_variant", { title: name.value, base: base.value });
    location.assign(workshopLink(made.id));
  });
}

function makeGame() {
  const name = nameInput("My game");
  const [columns, rows] = [20, 15].map((value) =>
    h("input", { type: "number", value, min: 4, max: 99, required: true }),
  );
  const numbering = numberingFields(rows);
  const size = h("div.row", field("Columns of hexes", columns), field("Rows", rows));
  const fields = [field("Name", name), size, numbering.element];
  const about = "It starts with a clear map, one counter a side and plain rules for moving and fighting.";
  formDialog("Design a game", about, fields, "Make it", async () => {
    const made = await call("new_game", {
      title: name.value,
      columns: columns.valueAsNumber,
      rows: rows.valueAsNumber,
      numbering: numbering.value(),
    });
    location.assign(workshopLink(made.id));
  });
}

export const newGameButton = () =>
  button("Design a game", makeGame, { title: "Start a game of your own in the workshop" });

/** Throws a `Refusal` unless this browser has the host's key. */
export async function editLinks() {
  const own = new Set((await call("projects", {})).ids);
  return {
    /** @param {Schema["Listed"]} variant */
    edit: ({ id, title }) =>
      own.has(id) && h("a.edit", { href: workshopLink(id), title: `Open ${title} in the workshop` }, "Edit"),
    /** @param {Schema["Listed"]} game */
    forGame: (game) =>
      h(
        "div.entrances",
        own.has(game.id) && button("Edit", () => location.assign(workshopLink(game.id))),
        // The rest have their links in the list of variants, which may be out of sight.
        game.variants
          .filter(({ id }) => own.has(id))
          .slice(0, MOST_ON_COVER)
          .map(({ id, title }) => button(`Edit “${title}”`, () => location.assign(workshopLink(id)))),
        button("Make a variant", () => makeVariant(game)),
      ),
  };
}
