// A plain text area. A copy of its lines lies behind it, and bears their numbers and the compiler's marks.

/** @import { Schema } from "../api.js" */
import { fill, h } from "../../dom.js";

export class Editor {
  /** @type {Schema["Diagnostic"][]} */
  #marks = [];
  #lines = h("div.behind", { "aria-hidden": "true" });
  #area = h("textarea", { spellcheck: "false", autocapitalize: "off", "aria-label": "The file's text" });
  element = h("div.editor", h("div.page", this.#lines, this.#area));

  /** @param {() => void} onInput Called when the user types. */
  constructor(onInput) {
    this.#area.addEventListener("input", () => (this.#draw(), onInput()));
    this.#area.addEventListener("keydown", (event) => this.#keepIndent(event));
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    if (text !== this.#area.value) this.#area.value = text;
    this.#draw();
  }

  /** @param {Schema["Diagnostic"][]} marks */
  mark(marks) {
    this.#marks = marks;
    this.#draw();
  }

  /**
   * @param {number} line
   * @param {boolean} takesFocus
   */
  goTo(line, takesFocus) {
    const start = this.text
      .split("\n")
      .slice(0, line - 1)
      .reduce((sum, text) => sum + text.length + 1, 0);
    if (takesFocus) this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(start, start);
    const shown = this.#lines.children[line - 1];
    if (shown instanceof HTMLElement) this.element.scrollTop = shown.offsetTop - 40;
  }

  /**
   * Indents matter in a rule file, and Tab must stay free to move the focus.
   * @param {KeyboardEvent} event
   */
  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const line = this.text.slice(0, this.#area.selectionStart).split("\n").at(-1) ?? "";
    const indent = (/^[ \t]*(?=\S)/.exec(line)?.[0] ?? "") + (/^\s*(replace )?rule .*"$/.test(line) ? "    " : "");
    // Unlike setting the value, this keeps the browser's undo.
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  #draw() {
    const marks = new Map(this.#marks.toReversed().map((mark) => [mark.line, mark]));
    const lines = this.text.split("\n").map((text, at) => {
      const mark = marks.get(at + 1);
      if (!mark) return h("div", text);
      const [start, end] = [mark.column - 1, Math.max(mark.column, mark.end_column - 1)];
      const parts = [text.slice(0, start), h("u", text.slice(start, end)), text.slice(end)];
      return h("div", { "data-severity": mark.severity }, parts, h("em", mark.message));
    });
    fill(this.#lines, lines);
  }
}
