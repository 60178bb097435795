// Taking a map from a VASSAL module: as a new game, or as the picture under a project's map.

/** @import { Child } from "../dom.js" */
/** @import { Bench } from "./bench.js" */
import { Refusal, refusal } from "../api.js";
import { button, fill, h } from "../dom.js";
import { call } from "./api.js";
import { field, formDialog, nameInput, workshopLink } from "./entrances.js";

const UPLOAD_LIMIT = 300_000_000;

/**
 * @param {string} title
 * @param {Child} body
 * @returns {HTMLDialogElement}
 */
function notice(title, body) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), body);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Says what was taken, and goes on once that has been read.
 * @param {string[]} notes
 * @param {() => unknown} then
 */
function report(notes, then) {
  const onward = button("Go to the map", () => dialog.close(), { class: "primary" });
  const dialog = notice("Imported", [notes.map((note) => h("p", note)), h("p.row", onward)]);
  dialog.addEventListener("close", then);
}

/**
 * What the module offers, with a menu of its boards. It is null if the module was refused, or the wait was cancelled.
 * @param {File} file
 * @param {string} [project]
 */
async function inspect(file, project) {
  const [state, close] = [h("p", { role: "status" }, "Reading the module…"), button("Close", () => dialog.close())];
  const dialog = notice(file.name, [state, h("p.row", close)]);
  const contents =
    file.size > UPLOAD_LIMIT
      ? new Refusal("too_large", "This module is over 300 MB. Import it in a terminal, with kwdsl import.")
      : await call("inspect_module", { project }, file).catch(refusal);
  if (contents instanceof Refusal) fill(state, contents.message);
  if (contents instanceof Refusal || !dialog.open) return null;
  dialog.close();
  const option = (/** @type {string} */ title, /** @type {number} */ index) =>
    h("option", { value: index + 1, selected: index + 1 === contents.best }, title);
  /** @type {HTMLSelectElement} */
  const boards = h("select", contents.boards.map(option));
  return { title: contents.title, about: contents.notes.join(" "), boards };
}

/** @param {File} file */
async function importGame(file) {
  const found = await inspect(file);
  if (!found) return;
  const name = nameInput(found.title || file.name.replace(/\.vmod$/i, ""));
  const about = `This makes a blank game on the module's grid, with its picture underneath to trace. ${found.about}`;
  formDialog("Import a module", about, [field("Name", name), field("Board", found.boards)], "Import", async () => {
    const made = await call("import_game", { title: name.value, board: Number(found.boards.value) }, file);
    report(made.notes, () => location.assign(workshopLink(made.id)));
  });
}

/**
 * @param {Bench} bench
 * @param {File} file
 */
export async function importPicture(bench, file) {
  const found = await inspect(file, bench.project.id);
  if (!found) return;
  const about = `This lays a board's picture under your map, and fits the grid by its hex numbers. ${found.about}`;
  formDialog("Take a module's picture", about, field("Board", found.boards), "Import", async () => {
    const saved = await bench.save("import_picture", { board: Number(found.boards.value) }, file);
    if (saved instanceof Refusal) throw saved;
    report(saved.notes, () => bench.reopen());
  });
}

export function importButton() {
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "file", hidden: true, accept: ".vmod" });
  input.onchange = () => {
    const [file] = input.files ?? [];
    if (file) importGame(file);
    input.value = "";
  };
  const title = "Start a game of your own on the map of a VASSAL module";
  return [input, button("Import VASSAL", () => input.click(), { title })];
}
