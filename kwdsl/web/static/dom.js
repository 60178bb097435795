// Building elements. A string always becomes text; only `drawn` takes markup, and only the server's escaped SVG.

import { isAside } from "./framing.js";

/** @import { Schema } from "./api.js" */
/** @typedef {Node | string | number | false | null | undefined | Children} Child Falsy ones but 0 are left out. */
/** @typedef {Array<Child>} Children */
/** @typedef {{ [name: string]: string | number | boolean | null | undefined | ((event: any) => unknown) }} Attributes */

/** @param {unknown} value */
const isShown = (value) => value !== null && value !== undefined && value !== false && value !== "";

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return isShown(child) ? [String(child)] : [];
}

/**
 * @template {HTMLElement | SVGElement} Made
 * @param {Made} element
 * @param {string[]} classes
 * @param {(Attributes | Child)[]} parts
 */
function build(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? /** @type {Attributes} */ (parts.shift()) : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice("on".length), value);
    else if (key === "style")
      element.style.cssText = String(value); // The page's security policy bars the attribute.
    else if (isShown(value)) element.setAttribute(key, value === true ? "" : String(value));
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(/** @type {Children} */ (parts)));
  return element;
}

/**
 * An HTML element, as in `h("p.note", { title }, "text", child)`. The attributes may be left out.
 * @template {string} Name
 * @param {Name} name
 * @param {...(Attributes | Child)} parts
 * @returns {(Name extends `${infer Tag}.${string}` ? Tag : Name) extends infer Tag extends keyof HTMLElementTagNameMap
 *   ? HTMLElementTagNameMap[Tag] : HTMLElement}
 */
export function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  return /** @type {never} */ (build(document.createElement(tag), classes, parts));
}

/**
 * The same for SVG.
 * @param {string} name
 * @param {...(Attributes | Child)} parts
 */
export function s(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/**
 * @param {string} markup
 * @param {Attributes} [attributes]
 */
export function drawn(markup, attributes = {}) {
  const group = s("g.drawn", attributes);
  group.innerHTML = markup;
  return group;
}

/**
 * Replaces an element's children, and keeps the keyboard's focus on the same control or near it.
 * @param {Element} element
 * @param {Children} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  element.replaceChildren(...nodes(children));
  if (!focused || focused.isConnected || isAside()) return;
  const label = (/** @type {Element} */ control) => control.ariaLabel ?? control.textContent;
  const controls = [...element.querySelectorAll("button, select, input, summary")];
  const same = controls.find((control) => control.tagName === focused.tagName && label(control) === label(focused));
  const next = element.querySelector(".primary") ?? same ?? element.closest("[tabindex]");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/**
 * Asks in a modal dialog whether to go on. Declining has the focus, so that a stray Enter does no harm.
 * @param {string} title
 * @param {Child} body
 * @param {string} accept The label of the button that goes on.
 * @param {string} [decline]
 * @returns {Promise<boolean>}
 */
export function confirmed(title, body, accept, decline = "Cancel") {
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), body);
  const declining = button(decline, () => dialog.close(), { autofocus: true });
  // The second click of a double click may land where the dialog has just appeared.
  const accepting = button(accept, (event) => event.detail > 1 || dialog.close("yes"), { class: "grave" });
  dialog.append(h("p.row", declining, accepting));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

/** @param {unknown} name */
export const spaced = (name) => String(name).replaceAll("_", " ");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * The referee's text, with what it puts in backticks in bold.
 * @param {string} text
 */
export const coded = (text) => text.split("`").map((part, index) => (index % 2 ? h("b", part) : part));

/** @param {Schema["Rule"]} rule */
export const ruleLabel = (rule) => `${rule.number} ${spaced(rule.name)}`.trim();

/**
 * @param {Schema["View"]} view
 * @param {string} word
 */
export const titleOf = (view, word) => (Object.hasOwn(view.titles, word) ? view.titles[word] : spaced(word));

/**
 * @param {Schema["View"]} view
 * @param {unknown} value
 * @returns {string}
 */
export function shown(view, value) {
  if (Array.isArray(value)) return value.map((one) => shown(view, one)).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return value === null ? "–" : titleOf(view, String(value));
}

/**
 * A name in `localStorage`. Under a prefix, the page shares that with another application, and perhaps other tables.
 * @param {string} name
 */
export function storageKey(name) {
  const prefix = new URL(".", location.href).pathname;
  return prefix === "/" ? name : `kwdsl${prefix}${name}`;
}

/**
 * Copies a link, and says how that went.
 * @param {HTMLInputElement} input It selects its text when it is focused.
 * @param {HTMLElement} status
 */
export async function copyLink(input, status) {
  try {
    await navigator.clipboard.writeText(input.value);
    fill(status, "Copied.");
  } catch {
    input.focus(); // A page that is not served over HTTPS has no clipboard.
    fill(status, "The link is selected. Copy it from there.");
  }
}
